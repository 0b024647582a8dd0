// A person's request to see what is held of them, or to have it erased.

import { call } from "../core/api.js";
import { ask, tell, toast, waitFor } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { bullets } from "../core/parts.js";
import { count } from "../core/words.js";
import { askFor, ticked, tickList } from "./found.js";

const ERASING = { seconds: 1800 };

/** Shows what is held, lets the user settle the doubtful visits, and resolves with what `submit(selection)` gives. */
async function choose(sought, title, note, action, submit, style) {
  const held = await waitFor(title, "Looking through the kept visits…", askFor("subjects/find", sought));
  const { person, person_id, visits, cases, doubtful_visits } = held;
  const others = held.doubtful_people.map((other) =>
    h("p", "This may be the face of ", h("bdi", other.person), ", who is left out. Look them up under People."),
  );
  if (!person_id && !visits.length && !cases.length && !doubtful_visits.length)
    return tell(title, [h("p", "Nothing that is kept surely shows this face."), others]);
  const body = [
    person &&
      h("p", h("bdi", person), `, with their photos and the ${count(held.named_visits, "visit")} under their name.`),
    cases.length > 0 && h("p", `${count(cases.length, "picture")} of this face that reviews kept.`),
    visits.length > 0 && [h("p", "These visits show the face without a name:"), tickList(visits, () => true)],
    doubtful_visits.length > 0 && [
      h("p", "These may show it. Tick those that do:"),
      tickList(doubtful_visits, () => false),
    ],
    others,
    h("p.muted", note),
  ];
  return ask(title, body, action, (_, form) => submit({ person_id, cases, visits: ticked(form) }), style);
}

export function exportData(sought) {
  async function save(selection) {
    const file = await call("POST", "subjects/export", selection, { seconds: 600 });
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file) });
    link.download = "personal-data.zip";
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
  const note = "The file holds nobody else's name. Look at its pictures before you hand it over.";
  return choose(sought, "Export their data", note, "Download", save);
}

/** Resolves with whether anything was erased. */
export async function eraseData(sought) {
  const erase = (selection) => call("POST", "subjects/erase", selection, ERASING);
  const erased = await choose(sought, "Erase their data?", "This cannot be undone.", "Erase", erase, "danger");
  if (erased) await tellErased(erased);
  return Boolean(erased);
}

/** Says what an erasure took and what it could not reach, and asks about the visits that it left in doubt. */
export async function tellErased(erased) {
  const { doubtful_visits, not_erased } = erased;
  const summary = `${count(erased.visits + erased.other_visits, "visit")} and ${count(erased.cases + erased.vetoes, "photo")} erased`;
  if (not_erased.length)
    await tell("Forgotten", [h("p", `${summary}. facecase could not erase these:`), bullets(not_erased)]);
  else toast(`Forgotten: ${summary}`);
  if (!doubtful_visits.length) return;
  const body = [
    h("p", "These visits may show them, and were kept. Tick those that do."),
    tickList(doubtful_visits, () => false),
  ];
  const erase = (_, form) => ticked(form).length && call("POST", "subjects/erase", { visits: ticked(form) }, ERASING);
  await ask("Erase these too?", body, "Erase", erase, "danger");
}
