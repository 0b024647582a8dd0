// Everyone enrolled, and one person with their cases.

import { call, caseFace, get, query } from "./api.js";
import { ask, pickPerson, tell, toast } from "./dialogs.js";
import { empty, field, fill, h, heading, pages, thumbnail } from "./dom.js";
import { dropZone, filePicker } from "./enrol.js";
import { capital, count, facts, moment } from "./words.js";

const PAGE = 48;

const exportLink = (label, person_id) =>
  h("a.button.changes", { href: `/api/export?${query({ person_id })}`, download: "" }, label);

function portrait({ person, person_id, cases, portrait }) {
  const caption = [h("strong", h("bdi", person)), h("small", count(cases, "case"))];
  return h("a.card.tile", { href: `#/people/${person_id}` }, thumbnail(caseFace(portrait)), caption);
}

function gallery(search) {
  return pages(h(".tiles"), async (offset = 0) => {
    const found = await get("people", { search, offset, limit: PAGE });
    if (found.length || offset) return [found.map(portrait), found.length === PAGE && offset + PAGE];
    return [
      [search ? empty("Nobody has that name") : empty("Nobody is enrolled yet", "One photo a person is enough.")],
    ];
  });
}

export async function people({ reload }) {
  const list = h("", await gallery());
  async function oninput({ target }) {
    const typed = target.value;
    const found = await gallery(typed.trim());
    if (typed === target.value) fill(list, found);
  }
  async function restore([archive]) {
    toast(`Importing ${archive.name}…`);
    const { people, cases, refused } = await call("POST", "import", archive);
    toast(`Imported ${count(people, "person", "people")} and ${count(cases, "case")}`);
    if (refused.length)
      await tell(
        "Some were refused",
        h(
          "ul",
          refused.map((line) => h("li", capital(line))),
        ),
      );
    reload();
  }
  const search = h("input", { type: "search", placeholder: "Search", "aria-label": "Search", oninput });
  return h(
    "",
    heading("People", search, filePicker(".button", {}, restore, "Import"), exportLink("Export all")),
    h(".stack", dropZone(reload), list),
  );
}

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
  function save() {
    const changed = fields.map((label) => label.control).filter((input) => input.value !== input.defaultValue);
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
    () => call("DELETE", `people/${person_id}`),
    "danger",
  );
  if (!result) return;
  if (result.not_erased.length) {
    const list = h(
      "ul",
      result.not_erased.map((line) => h("li", capital(line))),
    );
    await tell("Forgotten", [h("p", "facecase could not erase these:"), list]);
  } else toast("Forgotten");
  location.hash = "#/people";
}

export async function onePerson({ id, reload }) {
  const someone = await get(`people/${id}`);
  const action = (label, work, style = "plain") => h(`button.changes.${style}`, { onclick: work }, label);
  function tile({ case: key, origin, by, added }) {
    const remove = async () => {
      const warning = h("p", "facecase will no longer compare faces with it.");
      if (await ask("Remove this case?", warning, "Remove", () => call("DELETE", `cases/${key}`), "danger")) reload();
    };
    const caption = [h("small", moment(added)), h("small", { title: origin }, facts(by, origin.split("/").pop()))];
    return h(".card.tile", thumbnail(caseFace(key)), caption, action("Remove", remove, "link"));
  }
  const cases = await pages(h(".tiles"), async (offset = 0) => {
    const found = await get(`people/${id}/cases`, { offset, limit: PAGE });
    return [found.map(tile), offset + PAGE < someone.cases && offset + PAGE];
  });
  const { consent, expires } = someone;
  return h(
    "",
    heading(
      h("bdi", someone.person),
      h("a.button", { href: `#/visits?person_id=${id}` }, "Visits"),
      action("Edit", async () => (await edit(someone)) && reload()),
      action("Merge", () => merge(someone)),
      exportLink("Export", id),
      action("Forget", () => forget(someone), "danger"),
    ),
    h(
      ".stack",
      h(
        "p.muted",
        facts(
          count(someone.cases, "case"),
          consent && `consent: ${consent}`,
          expires && `to be forgotten on ${moment(expires)}`,
        ),
      ),
      cases,
      dropZone(reload, id),
    ),
  );
}
