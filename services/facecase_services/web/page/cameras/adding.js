// Finds a camera, takes a test picture, and adds it.

import { call } from "../core/api.js";
import { cancel, modal } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { field } from "../core/parts.js";
import { facts, sentence } from "../core/words.js";
import { drawTrial, tryCamera } from "./trial.js";

/** What events, topics and metrics can carry: "Front door" becomes "Front-door". */
const asName = (text) =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[^\w-]+/g, "-")
    .replace(/^-+|-+$/g, "")
    .slice(0, 64);

export function addCamera() {
  const typed = { url: "", username: "", password: "", name: "", fingerprint: "" };
  let [found, trial, busy, problem] = [];
  return modal("Add a camera", (close, redraw) => {
    async function work(words, job) {
      if (busy) return;
      [busy, problem] = [words, undefined];
      redraw();
      await job().catch((error) => (problem = sentence(error.message)));
      busy = undefined;
      redraw();
    }
    function choose({ url, name, model }) {
      Object.assign(typed, { url, name: asName(name ?? model ?? "") || "camera", fingerprint: "" });
      typed.username ||= "admin";
      trial = undefined;
      redraw();
      document.querySelector("dialog [name=password]")?.focus();
    }
    const search = () =>
      work("Searching the local network", async () => {
        found = await call("POST", "cameras/discover", { seconds: 3 }, { reads: true });
        if (found.length === 1) choose(found[0]);
      });
    const test = () =>
      work("Waiting for a picture", async () => {
        const asked = { ...typed, name: undefined };
        trial = undefined;
        const answer = await tryCamera(asked);
        if (["url", "username", "password"].every((name) => asked[name] === typed[name])) trial = answer;
      });
    const add = () => work("Saving", () => call("POST", "cameras", { ...typed, name: asName(typed.name) }).then(close));
    function trust(fingerprint) {
      typed.fingerprint = fingerprint;
      return test();
    }
    function input(label, name, attributes) {
      function oninput({ target }) {
        typed[name] = target.value;
        if (name === "url") typed.fingerprint = "";
        if (name !== "name") trial = undefined;
        redraw();
      }
      return field(label, { name, value: typed[name], autocomplete: "off", oninput, ...attributes });
    }
    const choice = (camera) =>
      h(
        "button.found",
        { key: camera.url, type: "button", "aria-pressed": camera.url === typed.url, onclick: () => choose(camera) },
        h("bdi", facts(camera.name, camera.model) || "Camera"),
        h("small", camera.url),
      );
    const saved = asName(typed.name);
    const rule = "A name has only the letters A to Z, digits, - and _.";
    return h(
      "form.stack",
      { onsubmit: () => (trial?.picture ? add() : test()) },
      h("button", { type: "button", onclick: search }, "Find cameras"),
      found?.map(choice),
      found?.length === 0 && h("p.muted", "No camera answered. Switch ONVIF on in its settings, or type its address."),
      input("Address", "url", { required: true, placeholder: "onvif://192.168.1.20 or rtsp://…" }),
      input("User name, if the camera asks for one", "username"),
      input("Password", "password", { type: "password", autocomplete: "new-password" }),
      input("Name", "name", { required: true, placeholder: "Front door" }),
      saved !== typed.name.trim() && h("p.muted", saved ? `It will be called ${saved}. ${rule}` : rule),
      busy && h(".row", { role: "status" }, h("progress", { "aria-label": busy }), busy),
      drawTrial(trial, trust),
      h("p.problem", { role: "alert" }, problem),
      h(
        ".row.end",
        cancel(close),
        trial?.problem && h("button", { type: "button", onclick: add }, "Add anyway"),
        h("button.primary", trial?.picture ? "Add" : "Test"),
      ),
    );
  });
}
