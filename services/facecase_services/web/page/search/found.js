// Asking for a face, and showing the visits that were found.

import { call, query } from "../core/api.js";
import { ask } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { thumbnail } from "../core/parts.js";
import { count, facts, moment, who } from "../core/words.js";

const WEEK = 6 * 86_400_000;
const weekday = new Intl.DateTimeFormat("en-GB", { weekday: "long" });

/** `sought` has a `photo`, an `event` or a `person_id`. Where a photo shows several faces, it gains the chosen `face`. */
export async function askFor(path, sought) {
  const { photo, ...values } = sought;
  try {
    return await call("POST", `${path}?${query(values)}`, photo, { reads: true, seconds: 300 });
  } catch (error) {
    if (!error.answer?.faces) throw error;
    const option = (picture, index) =>
      h(
        "label.face-choice",
        h("input", { type: "radio", name: "face", value: index + 1, required: true }),
        h("img", { src: `data:image/jpeg;base64,${picture}`, alt: `Face ${index + 1}` }),
      );
    const chosen = await ask("Which face?", h(".row", error.answer.faces.map(option)), "Search", (values) => values);
    if (!chosen) throw new Error("no face was chosen");
    return askFor(path, Object.assign(sought, chosen));
  }
}

/** "Seen 5 times since Monday". */
export function seenSince(visits) {
  const first = new Date(visits.map((visit) => visit.time).sort()[0]);
  if (first.toDateString() === new Date().toDateString()) return `Seen ${count(visits.length, "time")} today`;
  return `Seen ${count(visits.length, "time")} since ${Date.now() - first < WEEK ? weekday.format(first) : moment(first)}`;
}

const picture = (visit) => thumbnail(`/api/visits/${visit.track}/face`);
const caption = (visit) => [
  h("small", moment(visit.time)),
  h("small", facts(visit.camera, `likeness\u00a0${visit.score.toFixed(2)}`)),
];

export const foundTile = (visit) =>
  h(
    "a.card.tile",
    { key: visit.track, href: `#/visits/${visit.track}` },
    picture(visit),
    h("strong", h("bdi", who(visit))),
    caption(visit),
  );

/** Visits with a tick box each, for a form. `ticked(form)` gives the tracks that were chosen. */
export function tickList(visits, isTicked) {
  const row = (visit) =>
    h(
      "label.entry.check",
      { key: visit.track },
      h("input", {
        type: "checkbox",
        name: "visit",
        value: visit.track,
        created: (box) => (box.checked = isTicked(visit)),
      }),
      picture(visit),
      h("span.found", visit.person && h("bdi", `Named ${visit.person}`), caption(visit)),
    );
  return h(".ticks", visits.map(row));
}

export const ticked = (form) => new FormData(form).getAll("visit");
