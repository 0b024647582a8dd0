// The dialogs that edit, merge and forget a person.

import { call, get } from "../core/api.js";
import { ask, pickPerson, waitFor } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { field } from "../core/parts.js";
import { sameName } from "../core/words.js";
import { tellErased } from "../search/requests.js";

async function acceptsNamesake(name, person_id) {
  const others = (await get("people", { search: name })).filter((one) => one.person_id !== person_id);
  if (!others.some((one) => sameName(one.person, name))) return true;
  const hint = h("p", "Two people would have this name. If they are one person, cancel and use Merge.");
  return ask(`${name} is enrolled already`, hint, "Keep both");
}

export function edit(person) {
  const fields = [
    field("Name", { name: "person", value: person.person, required: true }),
    field("Ref, such as a badge number", { name: "ref", value: person.ref }),
    field("Groups, with commas between them", { name: "groups", value: person.groups.join(", ") }),
    field("Note of consent", { name: "consent", value: person.consent }),
    field("Forget them after this day", { name: "expires", type: "date", value: person.last_day }),
  ];
  // Only what was changed is sent, so that a colleague's change to another field stays.
  async function save(_, form) {
    const changed = [...form.querySelectorAll("input")].filter((input) => input.value !== input.defaultValue);
    const values = Object.fromEntries(changed.map(({ name, value }) => [name, value || null]));
    if ("groups" in values) values.groups = (values.groups ?? "").split(",").filter((group) => group.trim());
    if (values.person && !(await acceptsNamesake(values.person, person.person_id)))
      throw new Error("Nothing was saved.");
    await call("PATCH", `people/${person.person_id}`, values);
  }
  return ask("Edit person", fields, "Save", save);
}

export async function merge({ person, person_id }) {
  const other = await pickPerson(`Merge ${person} into whom?`, { except: person_id });
  if (!other) return;
  const warning = h("p", `The cases and visits of ${person} will belong to ${other.person}. This cannot be undone.`);
  const join = () => call("POST", `people/${person_id}/merge`, { into: other.person_id });
  if (await ask("Merge these two?", warning, "Merge", join, "danger")) location.replace(`#/people/${other.person_id}`);
}

export async function forget({ person, person_id }) {
  const warning = h("p", "Their photos, visits and reviews will be erased. This cannot be undone.");
  if (!(await ask(`Forget ${person}?`, warning, "Forget", undefined, "danger"))) return;
  const work = call("DELETE", `people/${person_id}`, undefined, { seconds: 1800 });
  const result = await waitFor("Forgetting", "facecase is erasing every trace.", work);
  await tellErased(result);
  location.replace("#/people");
}
