// One person with their cases.

import { call, caseFace, get, query } from "../core/api.js";
import { ask, pickPerson, tell, toast } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { bullets, field, heading, loadPages, thumbnail } from "../core/parts.js";
import { addScreen, drawSlot, loadSlot } from "../core/screens.js";
import { count, facts, moment } from "../core/words.js";
import { dropZone } from "./enrol.js";

const PAGE = 48;

/** The local date, as YYYY-MM-DD, of the last moment before `time`. */
const lastDay = (time) => new Date(new Date(time) - 1).toLocaleDateString("sv");

function edit(person) {
  const fields = [
    field("Name", { name: "person", value: person.person, required: true }),
    field("Note of consent", { name: "consent", value: person.consent }),
    field("Forget them after this day", {
      name: "expires",
      type: "date",
      value: person.expires && lastDay(person.expires),
    }),
  ];
  function save(_, form) {
    const changed = [...form.querySelectorAll("input")].filter((input) => input.value !== input.defaultValue);
    return call(
      "PATCH",
      `people/${person.person_id}`,
      Object.fromEntries(changed.map(({ name, value }) => [name, value || null])),
    );
  }
  return ask("Edit person", fields, "Save", save);
}

async function merge({ person, person_id }) {
  const other = await pickPerson(`Merge ${person} into whom?`, { except: person_id });
  if (!other) return;
  const warning = h("p", `The cases of ${person} will belong to ${other.person}. This cannot be undone.`);
  const join = () => call("POST", `people/${person_id}/merge`, { into: other.person_id });
  if (await ask("Merge these two?", warning, "Merge", join, "danger")) location.hash = `#/people/${other.person_id}`;
}

async function forget({ person, person_id }) {
  const warning = h("p", "Their photos, visits and reviews will be erased. This cannot be undone.");
  const result = await ask(
    `Forget ${person}?`,
    warning,
    "Forget",
    () => call("DELETE", `people/${person_id}`, undefined, { seconds: 1800 }),
    "danger",
  );
  if (!result) return;
  if (result.not_erased.length) {
    const list = bullets(result.not_erased);
    await tell("Forgotten", [h("p", "facecase could not erase these:"), list]);
  } else toast("Forgotten");
  location.hash = "#/people";
}

const action = (label, onclick, style = "plain") => h(`button.changes.${style}`, { onclick }, label);

function tile({ case: key, origin, by, added }) {
  const warning = h("p", "facecase will no longer compare faces with it.");
  const remove = () => ask("Remove this case?", warning, "Remove", () => call("DELETE", `cases/${key}`), "danger");
  const caption = [h("small", moment(added)), h("small", facts(by, origin.split("/").pop()))];
  return h(".card.tile", { key }, thumbnail(caseFace(key)), caption, action("Remove", remove, "link"));
}

async function load(view) {
  const person = await get(`people/${view.id}`);
  const cases = await loadPages(view, async (offset = 0) => [
    await get(`people/${view.id}/cases`, { offset, limit: PAGE }),
    offset + PAGE < person.cases && offset + PAGE,
  ]);
  return { person, cases, sections: await loadSlot("person", person, view) };
}

function draw({ person, cases, sections }, view) {
  const { person_id, consent, expires } = person;
  const about = facts(
    count(person.cases, "case"),
    consent && `consent: ${consent}`,
    expires && `to be forgotten on ${moment(expires)}`,
  );
  return [
    heading(
      h("bdi", person.person),
      h("a.button", { href: `#/visits?person_id=${person_id}` }, "Visits"),
      action("Edit", () => edit(person)),
      action("Merge", () => merge(person)),
      h("a.button.changes", { href: `/api/export?${query({ person_id })}`, download: "" }, "Export"),
      drawSlot("person-actions", person, view),
      action("Forget", () => forget(person), "danger"),
    ),
    h(".stack", h("p.muted", about), h(".tiles", cases.items.map(tile)), cases.more, dropZone(person_id), sections()),
  ];
}

addScreen({ path: "people/:id", title: "Person", follows: ["people"], load, draw });
