// One camera: its picture and zones, its settings, and what its visits say of where it is mounted.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { badge, heading } from "../core/parts.js";
import { addScreen } from "../core/screens.js";
import { capital, facts, lasting, sentence } from "../core/words.js";
import { followPreviews } from "../live/previews.js";
import { change, editCamera, removeCamera } from "./editing.js";
import { drawTrial } from "./trial.js";
import { turned, zoneList, zoneOverlay } from "./zones.js";

/** Judging takes a moment, so it runs beside the screen's load, once. */
function judge(view) {
  return get(`cameras/${view.id}/advice`, {}, { seconds: 60 })
    .then(
      (findings) => (view.state.advice = { findings }),
      (error) => (view.state.advice = { problem: error.message }),
    )
    .then(() => view.redraw());
}

function load(view) {
  view.state.previews ??= followPreviews(
    view.signal,
    () => view.redraw(),
    () => view.id,
  );
  view.state.judging ??= judge(view);
  return get(`cameras/${view.id}`);
}

function picture(now, settings, view) {
  if (now.stale) return h("section.card.stack", h("p.problem", `No new picture for ${lasting(now.age)}`));
  if (now.up && now.picture) {
    const image = h("img", { alt: `What ${now.camera} sees`, src: `data:image/jpeg;base64,${now.picture}` });
    return h(".framed", image, zoneOverlay(settings.zones, view));
  }
  if (now.up || !now.reason) return h("section.card.stack", h("p.muted", "Waiting for a picture"));
  const fingerprint = settings.editable && now.reason.match(/sha256:[0-9a-f]{64}/)?.[0];
  const trust = () => change(now.camera, { fingerprint });
  return h("section.card.stack", drawTrial({ problem: now.reason, fingerprint }, trust));
}

function advice(view) {
  const { findings, problem } = view.state.advice ?? {};
  const row = ({ check, status, detail }) =>
    h(
      ".row",
      { key: check },
      h(".grow", h("strong", capital(check)), h("p.muted", sentence(detail))),
      status === "ok" ? badge("known", "good") : badge("unknown", "change"),
    );
  return h(
    "section.card.stack.advice",
    h("h2", "Faces at this camera"),
    !view.state.advice && h("p.muted", "Judging the recent visits"),
    problem && h("p.problem", sentence(problem)),
    findings?.length === 0 && h("p.muted", "This needs the faces of five visits. Walk past the camera a few times."),
    findings?.map(row),
    view.state.advice && h(".row", h("button", { onclick: () => judge(view) }, "Judge again")),
  );
}

function draw(settings, view) {
  const { camera, editable, zones, orientation } = settings;
  const now = view.state.previews({ camera });
  const rotate = settings.rotate ?? orientation?.rotate;
  const turn = () => change(camera, { rotate: ((rotate ?? 0) + 90) % 360, zones: turned(zones), ...shapeTurned() });
  const shapeTurned = () => settings.aspect && { aspect: settings.aspect.split(":").reverse().join(":") };
  // Zones belong to the picture as it is now, so saving them also fixes its rotation.
  const saveZones = (zones) => change(camera, { zones, rotate });
  const corrected = facts(
    orientation?.rotate && `turned ${orientation.rotate}°`,
    orientation?.stretch > 1 && "widened",
  );
  return [
    heading(
      camera,
      editable && [
        h("button.changes", { onclick: turn }, "Rotate"),
        h("button.changes", { onclick: () => editCamera(settings) }, "Edit"),
        h("button.changes", { onclick: () => removeCamera(camera) }, "Remove"),
      ],
    ),
    h(
      ".setup",
      h(
        ".stack",
        picture(now, settings, view),
        h("p.muted.reason", facts(settings.address, now.up && now.size?.join("×"), corrected)),
        !editable && h("p.muted", "It comes from the config file or the command line, so change it there."),
      ),
      h(".stack", zoneList(zones, view, editable && now.up && saveZones), advice(view)),
    ),
  ];
}

addScreen({ path: "cameras/:id", title: "Camera", every: 2, load, draw });
