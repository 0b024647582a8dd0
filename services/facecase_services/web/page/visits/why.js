// The picture of why: a visit's face, the case that it came nearest to, and how their units agree.

import { caseFace, visitFace } from "../core/api.js";
import { h } from "../core/dom.js";
import { badge, thumbnail } from "../core/parts.js";
import { HIDDEN, placement, tiles } from "../core/units.js";
import { NO_FACE, capital, facts, hiddenParts, lasting, listed, moment, percent, who } from "../core/words.js";

const VERDICTS = {
  confirm: "Confirmed",
  not: "Judged not to be the person named",
  stranger: "Judged a stranger",
  discard: "Discarded",
};

function aligned(source, landmarks, handlers, ...over) {
  const image =
    landmarks && h("image", { key: source, href: source, transform: placement(landmarks).inverse(), ...handlers });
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
  return aligned(visitFace(visit), landmarks, {}, units);
}

/** Why the visit has no name. Only hindsight can tell a veto from a face that resembles nobody. */
function unnamed({ reason }, hindsight) {
  if (hindsight?.named)
    return `${reason ? capital(reason) : "Not named at the time"}. It matches ${hindsight.candidates[0].person} now`;
  if (hindsight?.ruled_out.length) return `A review has ruled out ${listed(hindsight.ruled_out)} for this face`;
  if (reason === NO_FACE) return "The person did not show their face, so there is nothing to review";
  if (reason) return capital(reason);
  return hindsight ? "No enrolled face is near enough" : "Not named";
}

function grounds({ visit, state, hindsight }) {
  const { visible_share } = visit.occlusion;
  const whole = visit.method === "eyestrip" ? "eye strip" : "face";
  const seen =
    visible_share && facts(capital(hiddenParts(visit) || ""), `${percent(visible_share)} of the ${whole} seen`);
  if (visit.verdict) return facts(`${VERDICTS[visit.verdict]} by ${state.reviewer ?? "a reviewer"}`, seen);
  const learned = visit.learned && "The name also rests on this person’s recent visits";
  return facts(visit.status === "known" ? learned : unnamed(visit, hindsight), seen);
}

/** `shown` is called once the visit's face is on the screen. */
export function why(details, shown) {
  const { visit, landmarks, nearest } = details;
  const named = visit.status === "known" && !visit.verdict;
  const figure = (picture, ...caption) => h("figure", picture, h("figcaption", caption));
  const key = (kind, text) => h(`span.key.${kind}`, text);
  const seen = landmarks
    ? aligned(visitFace(visit), landmarks, { onload: shown, onerror: shown })
    : thumbnail(visitFace(visit));
  const stored = nearest ? aligned(caseFace(nearest.case), nearest.landmarks) : thumbnail();
  const owner = nearest && h("a", { href: `#/people/${nearest.person_id}` }, h("bdi", nearest.person));
  const where = facts(
    visit.camera,
    visit.zones?.join(", "),
    moment(visit.time),
    visit.duration != null && lasting(visit.duration),
  );
  return h(
    "section.why",
    h(
      "header",
      h(
        ".row",
        h("h2", h("bdi", who(visit))),
        named && badge("known", `score ${visit.score.toFixed(2)}`),
        visit.live === false && badge("down", "held-up photo"),
      ),
      h("p.muted", where),
    ),
    h(
      ".faces",
      figure(seen, visit.has_face ? "This visit" : "The picture is no longer kept"),
      landmarks && figure(stored, nearest ? [named ? "Matched: " : "Nearest: ", owner] : "No case to compare"),
      details.extent &&
        figure(unitMap(details), key("agrees", "agrees"), key("differs", "differs"), key("hidden-unit", "hidden")),
    ),
    h("p.verdict", grounds(details)),
  );
}
