// Adds and removes cameras.

import { call } from "../core/api.js";
import { ask } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { field } from "../core/parts.js";
import { extend } from "../core/screens.js";

export function addCamera() {
  const name = { pattern: "[A-Za-z0-9_\\-]+", placeholder: "front-door", title: "Letters, digits, - and _" };
  const fields = [
    field("Name", { name: "name", required: true, ...name }),
    field("Address", { name: "url", required: true, placeholder: "rtsp://192.168.1.20/stream", autocomplete: "off" }),
    field("User name, if the camera asks for one", { name: "username", autocomplete: "off" }),
    field("Password", { name: "password", type: "password", autocomplete: "new-password" }),
  ];
  return ask("Add a camera", fields, "Add", (values) => call("POST", "cameras", values));
}

function removeCamera(name) {
  return ask(
    `Remove ${name}?`,
    h("p", "Its visits stay."),
    "Remove",
    () => call("DELETE", `cameras/${name}`),
    "danger",
  );
}

extend("camera", {
  draw: ({ camera, removable }) =>
    removable && h("button.link.changes", { onclick: () => removeCamera(camera) }, "Remove"),
});
