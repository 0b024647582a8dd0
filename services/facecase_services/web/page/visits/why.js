// The picture of why: a visit's face, the case that it came nearest to, and how their units agree.

import { caseFace, visitFace } from "../core/api.js";
import { h } from "../core/dom.js";
import { badge, thumbnail } from "../core/parts.js";
import { HIDDEN, placement, tiles } from "../core/units.js";
import { capital, facts, hiddenParts, lasting, moment, percent, who } from "../core/words.js";

const VERDICTS = { confirm: "confirmed", not: "not the person named", stranger: "a stranger", discard: "discarded" };

function aligned(source, landmarks, ...over) {
  const image = landmarks && h("image", { key: source, href: source, transform: placement(landmarks).inverse() });
  return h("svg.aligned", { viewBox: "-6 -6 124 124", "aria-hidden": true }, image, over);
}

function unitMap({ visit, landmarks, agreement, extent }) {
  const { visible } = visit.occlusion;
  const units = tiles(visible, extent, (row, column) => {
    const agrees = agreement?.[row]?.[column];
    if (!visible[row][column] || agrees === null) return HIDDEN;
    if (agrees === undefined) return { class: "unit" };
    return {
      class: `unit ${agrees < 0.5 ? "differs" : "agrees"}`,
      "fill-opacity": 0.15 + 0.9 * Math.abs(agrees - 0.5),
    };
  });
  return aligned(visitFace(visit), landmarks, units);
}

function grounds(visit) {
  const whole = visit.method === "eyestrip" ? "eye strip" : "face";
  const seen = facts(
    capital(hiddenParts(visit) || ""),
    `${percent(visit.occlusion.visible_share)} of the ${whole} seen`,
  );
  if (visit.verdict) return facts(`Reviewed: ${VERDICTS[visit.verdict]}`, seen);
  if (visit.status === "unclear") return facts(capital(visit.reason ?? ""), seen);
  return facts(visit.status === "unknown" && "No enrolled face is near enough", seen);
}

export function why(details) {
  const { visit, landmarks, nearest } = details;
  const named = visit.status === "known" && !visit.verdict;
  const figure = (picture, ...caption) => h("figure", picture, h("figcaption", caption));
  const key = (kind, text) => h(`span.key.${kind}`, text);
  const seen = landmarks ? aligned(visitFace(visit), landmarks) : thumbnail();
  const stored = nearest ? aligned(caseFace(nearest.case), nearest.landmarks) : thumbnail();
  const owner = nearest && h("a", { href: `#/people/${nearest.person_id}` }, h("bdi", nearest.person));
  return h(
    "section.why",
    h(
      "header",
      h(".row", h("h2", h("bdi", who(visit))), named && badge("known", `score ${visit.score.toFixed(2)}`)),
      h("p.muted", facts(visit.camera, moment(visit.time), visit.duration != null && lasting(visit.duration))),
    ),
    h(
      ".faces",
      figure(seen, landmarks ? "This visit" : "The picture is no longer kept"),
      figure(stored, nearest ? [named ? "Matched: " : "Nearest: ", owner] : "No case to compare"),
      details.extent &&
        figure(unitMap(details), key("agrees", "agrees"), key("differs", "differs"), key("hidden-unit", "hidden")),
    ),
    h("p.verdict", grounds(visit)),
  );
}
