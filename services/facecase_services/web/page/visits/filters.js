// What the timeline is narrowed to.

import { pickPerson } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { field, select } from "../core/parts.js";

/** An end of the range: a day, and perhaps a time on it. Both ends take in the whole of the day or minute named. */
function instant(day, time, isEnd) {
  if (!day) return undefined;
  const moment = new Date(`${day}T${time ?? (isEnd ? "23:59" : "00:00")}`);
  if (isEnd) moment.setSeconds(59, 999);
  return moment.getFullYear() >= 1970 ? moment.toISOString() : undefined; // a year is 0002 and 0020 while it is typed
}

/** What is chosen, as the API takes it. A time without a day is one of the other end's day, or else of today. */
export function narrowing({ person_id, group, camera, zone, status, since, since_time, until, until_time }) {
  const today = new Date().toLocaleDateString("sv");
  return {
    person_id,
    group,
    camera,
    zone,
    status,
    since: instant(since ?? (since_time && (until ?? today)), since_time, false),
    until: instant(until ?? (until_time && (since ?? today)), until_time, true),
  };
}

export function filters(view, person) {
  const choose = (values) => view.choose({ ...values, pages: "", newest: "" });
  const bound = (name) => ({
    name,
    value: view.chosen[name],
    onchange: (event) => choose({ [name]: event.target.value }),
  });
  const end = (label, name) =>
    h(
      "fieldset.range",
      h("legend", label),
      h("input", { type: "date", max: "9999-12-31", "aria-label": `${label} day`, ...bound(name) }),
      h("input", { type: "time", "aria-label": `${label} time`, ...bound(`${name}_time`) }),
    );
  async function pick() {
    const picked = await pickPerson("Whose visits?");
    if (picked) await choose({ person_id: picked.person_id });
  }
  const anyone = view.chosen.person_id ? "someone forgotten" : "anyone";
  const fields = h(
    ".filters",
    h("label", "Person", h("button", { onclick: pick }, person ? h("bdi", person.person) : anyone)),
    field("Group", { ...bound("group"), placeholder: "any", size: 8 }),
    select("Camera", [["", "any"], ...view.status.seen_cameras], bound("camera")),
    field("Zone", { ...bound("zone"), placeholder: "any", size: 8 }),
    select("Status", [["", "any"], "known", "unknown", "unclear"], bound("status")),
    h(".ranges", end("From", "since"), end("Until", "until")),
  );
  // On a phone they would fill the screen, so they start folded away unless one is set.
  view.state.unfolded ||= innerWidth > 720 || Object.values(narrowing(view.chosen)).some(Boolean);
  return h("details.narrowing", { open: view.state.unfolded }, h("summary", "Filters"), fields);
}
