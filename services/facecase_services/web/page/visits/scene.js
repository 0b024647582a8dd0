// A visit's whole frame with the visitor marked in it, and its clip.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { placeOf } from "../core/parts.js";
import { extend } from "../core/screens.js";

function draw(visit, _view, { time, size, box, body, has_clip }) {
  const path = `/api/visits/${visit.track}`;
  const scene = size && `${path}/scene?${new URLSearchParams({ time })}`; // a better moment replaces it
  const marked = (visit.occlusion.visible_share === 0 && body) || box;
  const picture = h(
    "a.scene",
    { href: scene, target: "_blank" },
    h("img", { src: scene, alt: "The whole frame, with the visitor marked" }),
    size && marked && h(`.box.${visit.status}`, { style: placeOf(marked, size) }),
  );
  const clip = h("video", {
    src: `${path}/clip`,
    poster: scene,
    controls: true,

    playsinline: true,
    preload: "none",
    "aria-label": "The clip",
  });
  return (
    (size || has_clip) && h("section.card.stack", h("h2", "Scene"), h(".scenes", size && picture, has_clip && clip))
  );
}

extend("visit", { order: 10, load: (visit) => get(`visits/${visit.track}/scene/details`), draw });
