// One camera: its picture, the faces in it, and its health.

import { h } from "../core/dom.js";
import { badge, placeOf } from "../core/parts.js";
import { drawSlot } from "../core/screens.js";
import { HIDDEN, placement, tiles } from "../core/units.js";
import { NO_FACE, facts, hiddenParts, lasting, sentence, who } from "../core/words.js";

/** A held-up photo must not have the colour of someone known. */
const tone = (decision) => (decision?.live === false ? "down" : (decision?.status ?? "unclear"));

function overlay({ size: [width, height], extent, faces }) {
  const shade = ({ decision, landmarks }) => {
    const visible = landmarks.length && decision?.occlusion.visible;
    const hidden = (row, column) => !visible[row][column] && HIDDEN;
    return visible?.length && h("g", { transform: placement(landmarks) }, tiles(visible, extent, hidden));
  };
  const frame = ({ track, box, body, landmarks, decision }) => {
    const shown = (!landmarks.length && body) || box;
    const label = decision && h("bdi", { class: shown[1] < 0.1 * height && "below" }, who(decision));
    return h(`.box.${tone(decision)}`, { key: track, style: placeOf(shown, [width, height]) }, label);
  };
  return [h("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true }, faces.map(shade)), faces.map(frame)];
}

/** Says in words what the boxes show, since a box on a phone is too small to read. */
function inView({ track, decision }) {
  const detail = facts(decision.reason !== NO_FACE && decision.reason, hiddenParts(decision));
  return h(
    "li",
    { key: track },
    h(`strong.${tone(decision)}`, h("bdi", who(decision))),
    detail && h("span.muted", ` · ${detail}`),
  );
}

function notice({ up, stale, age, picture, reason }) {
  if (stale) return `No new picture for ${lasting(age)}`;
  if (up) return !picture && "Waiting for a picture";
  return reason ? sentence(reason) : "Connecting";
}

const toggleFullScreen = ({ target }) =>
  document.fullscreenElement ? document.exitFullscreen() : target.closest(".camera").requestFullscreen();

export function cameraCard(now, view, enlarged) {
  const live = now.up && !now.stale;
  const dropping = now.dropped_fps >= 0.5 && `dropping ${Math.round(now.dropped_fps)} a second`;
  const said = notice(now);
  const target = enlarged ? { href: "#/live" } : { href: `#/live?camera=${encodeURIComponent(now.camera)}` };
  return h(
    "section.card.camera",
    { key: now.camera, class: now.stale && "stale" },
    h(
      "a.screen",
      {
        ...target,
        style: { maxWidth: enlarged && now.size && `${(80 * now.size[0]) / now.size[1]}dvh` },
        "aria-label": `${enlarged ? "Shrink" : "Enlarge"} ${now.camera}`,
      },
      h("img", { alt: "", src: now.picture && `data:image/jpeg;base64,${now.picture}` }),
      h(".overlay", said ? h("p", said) : overlay(now)),
    ),
    h(
      "footer.row",
      h("h2", now.camera),
      live ? badge("known", "live") : now.stale ? badge("unknown", "stale") : badge("down"),
      h("small.grow", live && facts(now.size.join("×"), now.fps && `${Math.round(now.fps)} fps`, dropping)),
      enlarged && document.fullscreenEnabled && h("button.link", { onclick: toggleFullScreen }, "Full screen"),
      drawSlot("camera", now, view),
    ),
    h("ul.in-view", live && now.faces.filter((face) => face.decision).map(inView)),
  );
}
