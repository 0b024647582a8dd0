// One person with their cases.

import { get, query } from "../core/api.js";
import { h } from "../core/dom.js";
import { heading, loadPages } from "../core/parts.js";
import { addScreen, drawSlot, loadSlot } from "../core/screens.js";
import { calendarDay, count, facts } from "../core/words.js";
import { caseTile, vetoTiles } from "./cases.js";
import { edit, forget, merge } from "./changing.js";
import { dropZone } from "./enrol.js";

const PAGE = 48;

async function load(view) {
  const path = `people/${view.id}`;
  const [person, vetoes] = await Promise.all([get(path), get(`${path}/vetoes`)]);
  const cases = await loadPages(view, async (offset = 0) => [
    await get(`${path}/cases`, { offset, limit: PAGE }),
    offset + PAGE < person.cases && offset + PAGE,
  ]);
  return { person, cases, vetoes, sections: await loadSlot("person", person, view) };
}

function about({ ref, groups, cases, consent, last_day, unlisted }) {
  const group = (name) => h("a.button.chip", { href: `#/people?${query({ group: name })}` }, h("bdi", name));
  const expiry = last_day && `to be forgotten after ${calendarDay(last_day)}`;
  return [
    h("p.muted", facts(ref && `ref ${ref}`, count(cases, "case"), consent && `consent: ${consent}`, expiry)),
    h(".row", groups.map(group)),
    unlisted && h("p.problem", "The roster no longer lists this person, so facecase does not name them."),
  ];
}

function draw({ person, cases, vetoes, sections }, view) {
  const { person_id } = person;
  const action = (label, work, style) => h("button.changes", { onclick: () => work(person), class: style }, label);
  return [
    heading(
      h("bdi", person.person),
      h("a.button", { href: `#/visits?${query({ person_id })}` }, "Visits"),
      action("Edit", edit),
      action("Merge", merge),
      h("a.button.changes", { href: `/api/export?${query({ person_id })}`, download: "" }, "Export cases"),
      drawSlot("person-actions", person, view),
      action("Forget", forget, "danger"),
    ),
    h(
      ".stack",
      about(person),
      h(".tiles.cases", cases.items.map(caseTile)),
      cases.more,
      dropZone(person_id),
      vetoTiles(vetoes, "Reviews said that these faces are not this person, so faces like them do not get this name."),
      sections(),
    ),
  ];
}

addScreen({ path: "people/:id", title: "Person", follows: ["people"], load, draw });
