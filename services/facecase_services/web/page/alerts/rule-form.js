// The dialog that adds or edits a rule.

import { call, get } from "../core/api.js";
import { ask, pickPerson } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { check, field, select } from "../core/parts.js";
import { capital } from "../core/words.js";

export const STATUSES = {
  known: "someone enrolled",
  unknown: "an unknown person",
  faceless: "someone who shows no face",
  unclear: "anyone unclear",
  down: "a camera that stays down",
};
export const LIVENESS = { false: "only photos and screens", true: "never photos or screens" };
export const rulePath = (name) => `rules/${encodeURIComponent(name)}`;

const BLANK = {
  ...Object.fromEntries(["people", "groups", "status", "cameras", "zones", "hours", "days"].map((name) => [name, []])),
  addresses: [],
  cooldown: 300,
  timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
};

const split = (text, separator = ",") =>
  text
    .split(separator)
    .map((part) => part.trim())
    .filter(Boolean);
const seconds = (text) => (text === "" ? null : Number(text));

function boxes(legend, name, options, chosen) {
  const box = ([value, words]) => check(words, { name, value, checked: chosen.includes(value) });
  return h("fieldset", h("legend", legend), h(".rule-boxes", options.map(box)));
}

function peopleField(people, redraw) {
  async function add() {
    const chosen = await pickPerson("Add a person");
    if (chosen) people.set(chosen.person_id, chosen.person);
    redraw();
  }
  function chip([entry, name]) {
    const onclick = () => (people.delete(entry), redraw());
    return h("button", { key: entry, type: "button", "aria-label": `Remove ${name}`, onclick }, h("bdi", name), " ×");
  }
  const adding = h("button", { key: "add", type: "button", onclick: add }, "Add a person");
  return h("fieldset", h("legend", "Only these people"), h(".row", [...people].map(chip), adding));
}

function addressFields({ addresses }) {
  const placeholder = addresses.length ? "Leave empty to keep the saved ones" : "ntfys://ntfy.example.org/door";
  return [
    h(
      "label",
      "Apprise addresses, one a line",
      h("textarea", { name: "notify", rows: 2, placeholder, autocomplete: "off", spellcheck: "false" }),
    ),
    h("small.muted", "Addresses hold passwords, so they are never shown again."),
    addresses.length > 0 && check(`Delete the saved ${addresses.join(", ")}`, { name: "silent" }),
  ];
}

/** Without a `rule`, it makes a new one. */
export function editRule(view, rule = BLANK) {
  const people = new Map(rule.people.map(({ entry, name }) => [entry, name]));
  const own = view.status.versions.cameras.split(" ").filter(Boolean);
  const cameras = [...new Set([...own, ...view.status.seen_cameras, ...rule.cameras])].map((name) => [name, name]);
  const statuses = Object.entries(STATUSES).map(([status, words]) => [status, capital(words)]);
  const liveness = [
    ["", "Only of someone enrolled"],
    ...Object.entries(LIVENESS).map(([is, text]) => [is, capital(text)]),
  ];
  const text = (label, name, placeholder) =>
    field(label, { name, placeholder, value: [rule[name] ?? []].flat().join(", "), autocomplete: "off" });
  const number = (label, name) =>
    field(label, { name, type: "number", min: 0, step: "any", value: rule[name] ?? "" });

  const body = (redraw) => [
    !rule.name && field("Name", { name: "name", required: true, maxlength: 64, autocomplete: "off" }),
    boxes("Who or what (none for any visit)", "status", statuses, rule.status),
    peopleField(people, redraw),
    text("Or these groups", "groups", "barred, contractors"),
    cameras.length > 0 && boxes("Cameras (none for all)", "cameras", cameras, rule.cameras),
    h(
      ".rule-grid",
      text("Hours", "hours", "20:00-06:00"),
      text("Days", "days", "mon-fri, sun"),
      text("Time zone", "timezone", "the server's"),
      text("Zones", "zones", "anywhere"),
      number("Seconds to wait first", "after"),
      number("Cooldown in seconds", "cooldown"),
    ),
    select("Held-up photos", liveness, { name: "live", value: String(rule.live ?? "") }),
    addressFields(rule),
  ];

  async function save(values, form) {
    const name = rule.name ?? values.name.trim();
    if (!rule.name && (await get("rules")).some((other) => other.name === name))
      throw new Error(`There is a rule named ${name} already.`);
    const [ticked, addresses] = [new FormData(form), split(values.notify, "\n")];
    await call("PUT", rulePath(name), {
      people: [...people.keys()],
      ...Object.fromEntries(["status", "cameras"].map((list) => [list, ticked.getAll(list)])),
      ...Object.fromEntries(["groups", "zones", "hours", "days"].map((list) => [list, split(values[list])])),
      live: values.live ? values.live === "true" : null,
      timezone: values.timezone.trim() || null,
      after: seconds(values.after),
      cooldown: seconds(values.cooldown),
      notify: addresses.length || values.silent ? addresses : null,
    });
  }

  return ask(rule.name ? `Edit ${rule.name}` : "Add a rule", body, "Save", save);
}
