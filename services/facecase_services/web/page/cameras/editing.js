// Changes a camera's connection and settings. Only what the user has changed is sent, so nothing is typed twice.

import { call } from "../core/api.js";
import { ask } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { check, field, select } from "../core/parts.js";
import { sentence } from "../core/words.js";
import { drawTrial, tryCamera } from "./trial.js";

const SWITCHES = { bodies: "Report people who show no face", photo_check: "Check for photos", clips: "Keep clips" };
const ROTATIONS = [["", "Automatic"], ...[0, 90, 180, 270].map((degrees) => [`${degrees}`, `${degrees}° clockwise`])];
const TRANSPORTS = [
  ["", "TCP, then UDP"],
  ["tcp", "TCP only"],
  ["udp", "UDP only"],
];

export const change = (camera, changes) => call("PATCH", `cameras/${camera}`, changes);

function changesIn({ elements }, settings) {
  const number = (name) => (elements[name].value === "" ? null : Number(elements[name].value));
  const secrets = ["url", "username", "password", "substream"].filter((name) => elements[name].value);
  const shown = [
    ...["aspect", "size", "transport"].map((name) => [name, elements[name].value.trim() || null]),
    ...["rotate", "min_face"].map((name) => [name, number(name)]),
    ...Object.keys(SWITCHES).map((name) => [name, elements[name].checked]),
  ];
  return Object.fromEntries([
    ...secrets.map((name) => [name, elements[name].value]),
    ...shown.filter(([name, value]) => value !== settings[name]),
    ...(elements.no_substream?.checked ? [["substream", null]] : []),
  ]);
}

export function editCamera(settings) {
  let [trial, trusted] = [undefined, {}];
  const kept = (label, name, placeholder, more) => field(label, { name, placeholder, autocomplete: "off", ...more });
  const plain = (label, name, placeholder, more) => field(label, { name, placeholder, value: settings[name], ...more });
  function body(redraw) {
    async function test(fingerprint) {
      if (fingerprint) trusted = { fingerprint };
      const changes = { ...changesIn(document.querySelector("dialog form"), settings), ...trusted };
      const failed = (error) => ({ problem: sentence(error.message) });
      trial = await tryCamera({ ...changes, name: settings.camera }).catch(failed);
      redraw();
    }
    return [
      h("p.muted", "The address and the password stay as they are unless you type new ones."),
      kept("Address", "url", settings.address),
      kept("User name", "username"),
      kept("Password", "password", settings.has_password && "saved", {
        type: "password",
        autocomplete: "new-password",
      }),
      h(
        "details",
        h("summary.more-settings", "More settings"),
        h(
          ".stack",
          kept("Substream's address", "substream", settings.substream),
          settings.substream && check("Forget this substream", { name: "no_substream" }),
          select("Rotation", ROTATIONS, { name: "rotate", value: `${settings.rotate ?? ""}` }),
          plain("Shape of the picture, such as 16:9", "aspect", "automatic"),
          plain("Narrowest face, in pixels", "min_face", "automatic", { type: "number", min: 10, step: "any" }),
          plain("A webcam's size, such as 1280x720", "size", "automatic"),
          select("Transport", TRANSPORTS, { name: "transport", value: settings.transport }),
          Object.entries(SWITCHES).map(([name, label]) => check(label, { name, checked: settings[name] })),
        ),
      ),
      h("button", { type: "button", onclick: () => test() }, "Test"),
      drawTrial(trial, test),
    ];
  }
  const save = (_, form) => change(settings.camera, { ...changesIn(form, settings), ...trusted });
  return ask(`Edit ${settings.camera}`, body, "Save", save);
}

export async function removeCamera(name) {
  const remove = () => call("DELETE", `cameras/${name}`);
  if (await ask(`Remove ${name}?`, h("p", "Its visits stay."), "Remove", remove, "danger")) location.hash = "#/cameras";
}
