// The cameras as they are now, and the first steps of a new installation.

import { addCamera } from "../cameras/adding.js";
import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { heading } from "../core/parts.js";
import { addScreen, drawSlot } from "../core/screens.js";
import { count } from "../core/words.js";
import { dropZone } from "../people/enrol.js";
import { visitRow } from "../visits/row.js";
import { cameraCard } from "./camera.js";
import { followPreviews } from "./previews.js";

function firstSteps(people, cameras) {
  const step = (done, title, text, action) =>
    h("li.card.stack", { class: done && "done" }, h("h2", title), h("p.muted", done || text), !done && action);
  return h(
    "ol.steps.changes",
    step(
      people && `${count(people, "person is", "people are")} enrolled.`,
      "Enrol a first person",
      "One clear photo is enough. facecase then looks for that face, with or without a mask.",
      dropZone(),
    ),
    step(
      cameras && `${count(cameras, "camera is", "cameras are")} set up.`,
      "Add a first camera",
      "facecase can find it on your network, and then needs only its password. Faces show best at head height.",
      h("button.primary", { onclick: addCamera }, "Add a camera"),
    ),
  );
}

async function load(view) {
  view.state.previews ??= followPreviews(
    view.signal,
    () => view.redraw(),
    () => view.chosen.camera,
  );
  const latest = get("visits", { limit: 8, camera: view.chosen.camera }).catch(() => ({ visits: [] }));
  return { cameras: await get("cameras"), visits: (await latest).visits };
}

function draw({ cameras, visits }, view) {
  const { people } = view.status;
  const enlarged = cameras.filter(({ camera }) => camera === view.chosen.camera);
  const card = (camera) => cameraCard(view.state.previews(camera), view, enlarged.length > 0);
  return [
    heading(
      cameras.length || people ? "Live" : "Welcome to facecase",
      enlarged.length && h("a.button", { href: "#/live" }, "All cameras"),
      cameras.length && h("button.changes", { onclick: addCamera }, "Add a camera"),
      drawSlot("live-actions", cameras, view),
    ),
    (people === 0 || !cameras.length) && firstSteps(people, cameras.length),
    h(
      ".live",
      { class: enlarged.length && "enlarged" },
      h(".cameras", (enlarged.length ? enlarged : cameras).map(card)),
      visits.length && h("section.card.entries.latest", h("h2.label", "Latest visits"), visits.map(visitRow)),
    ),
  ];
}

addScreen({
  path: "live",
  title: "Live",
  nav: {
    order: 10,
    icon: "M5.5 6h7a3 3 0 0 1 3 3v6a3 3 0 0 1-3 3h-7a3 3 0 0 1-3-3V9a3 3 0 0 1 3-3zm10 5 6-3.5v9l-6-3.5",
  },
  follows: ["cameras", "visits"],
  load,
  draw,
});
