// The health of every camera: this host's, and those of the hosts that share its Redis.

import { get, repeat } from "../core/api.js";
import { h } from "../core/dom.js";
import { badge, bullets, empty, heading } from "../core/parts.js";
import { addScreen, extend } from "../core/screens.js";
import { sentence } from "../core/words.js";
import { STALE_AFTER } from "../live/previews.js";
import { addCamera } from "./adding.js";

const health = ({ camera, up, stale, reason }) => [
  h(".grow", h("strong", camera), !up && h("small.reason", reason ? sentence(reason) : "Connecting")),
  stale ? badge("unknown", "stale") : up ? badge("known", "live") : badge("down"),
];

const ownRow = (camera) => h("a.entry", { key: camera.camera, href: `#/cameras/${camera.camera}` }, health(camera));

const otherHost = ({ host_id, name, problems, cameras }) =>
  h(
    "section.card.entries.host",
    { key: host_id },
    h("h2.label", `On ${name}`),
    problems.length && h(".problem", bullets(problems)),
    cameras.map((camera) => h(".entry", { key: camera.camera }, health(camera))),
  );

async function load(view) {
  view.state.ticking ??= repeat(0.25, view.signal, async () => view.redraw());
  const [cameras, hosts] = await Promise.all([get("cameras"), get("hosts").catch(() => [])]);
  return { cameras, hosts, answered: performance.now() };
}

function draw({ cameras, hosts, answered }) {
  // While facecase does not answer, no camera is known to be live.
  const silent = performance.now() - answered > 1000 * STALE_AFTER;
  const aged = (camera) => ({ ...camera, stale: camera.stale || (silent && camera.up) });
  return [
    heading("Cameras", h("button.changes", { onclick: addCamera }, "Add a camera")),
    h(
      ".stack",
      h(
        "section.card.entries",
        hosts.length && h("h2.label", "On this host"),
        cameras.length ? cameras.map(aged).map(ownRow) : empty("No camera is set up here"),
      ),
      hosts.map((host) => otherHost({ ...host, cameras: host.cameras.map(aged) })),
    ),
  ];
}

addScreen({
  path: "cameras",
  title: "Cameras",
  nav: { order: 80, icon: "M4 8h4l1.5-2.5h5L16 8h4v11H4zm8 2a3 3 0 1 0 0 6 3 3 0 0 0 0-6z" },
  follows: ["cameras"],
  every: 0.5,
  load,
  draw,
});

extend("camera", { draw: ({ camera }) => h("a.button", { href: `#/cameras/${camera}` }, "Set up") });
