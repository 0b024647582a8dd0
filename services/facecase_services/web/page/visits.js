// The timeline, and one visit.

import { follow, get, query, visitFace } from "./api.js";
import { pickPerson } from "./dialogs.js";
import { empty, field, fill, h, heading, pages, thumbnail } from "./dom.js";
import { undoButton, verdicts } from "./verdicts.js";
import { why } from "./why.js";
import { badge, capital, day, facts, hiddenParts, lasting, timeOfDay, who } from "./words.js";

export function visitRow(visit) {
  const details = facts(
    visit.camera,
    visit.duration != null && lasting(visit.duration),
    visit.verdict ? "reviewed" : (visit.reason ?? hiddenParts(visit)),
  );
  return h(
    "a.entry",
    { href: `#/visits/${visit.id}` },
    thumbnail(visitFace(visit)),
    h(".grow", h("strong", h("bdi", who(visit))), h("small", details)),
    badge(visit.status),
    h("time", { datetime: visit.time }, timeOfDay(visit.time)),
  );
}

async function filters(chosen, cameras) {
  const choose = (name, value) => (location.hash = `#/visits?${query({ ...chosen, [name]: value })}`);
  const bound = (name) => ({ name, onchange: (event) => choose(name, event.target.value) });
  const option = (name) => (value) => h("option", { value, selected: value === chosen[name] }, value);
  const select = (name, values) =>
    h("label", capital(name), h("select", bound(name), h("option", { value: "" }, "any"), values.map(option(name))));
  // Typing a date changes it at every key, so it is taken when the field is left.
  const time = (label, name) => {
    const onblur = (event) => event.target.value !== (chosen[name] ?? "") && choose(name, event.target.value);
    const onkeydown = (event) => event.key === "Enter" && event.target.blur();
    return field(label, { name, type: "datetime-local", value: chosen[name], onblur, onkeydown });
  };
  const pick = async () => {
    const picked = await pickPerson("Whose visits?");
    if (picked) choose("person_id", picked.person_id);
  };
  const person = chosen.person_id && (await get(`people/${encodeURIComponent(chosen.person_id)}`));
  return h(
    ".filters",
    h("label", "Person", h("button", { onclick: pick }, person ? h("bdi", person.person) : "anyone")),
    select("camera", cameras),
    select("status", ["known", "unknown", "unclear"]),
    time("From", "since"),
    time("Until", "until"),
  );
}

function timeline({ since, until, ...chosen }) {
  const instant = (local) => local && new Date(local).toISOString();
  let lastDay;
  return pages(h(".card.entries"), async (cursor) => {
    const { visits, next } = await get("visits", { ...chosen, since: instant(since), until: instant(until), cursor });
    const rows = visits.flatMap((visit) => {
      const fresh = day(visit.time) !== lastDay;
      lastDay = day(visit.time);
      return fresh ? [h("h3", lastDay), visitRow(visit)] : [visitRow(visit)];
    });
    const none = !lastDay && !next;
    return [none ? [empty("No visits", "A visit appears here when a face passes a camera.")] : rows, next];
  });
}

export async function visits({ chosen, signal, status }) {
  const list = h("", await timeline(chosen));
  const refresh = async () => {
    news.hidden = true;
    fill(list, await timeline(chosen));
  };
  const news = h("button.primary", { hidden: true, onclick: refresh }, "Show new visits");
  follow("events", signal, (event) => event.type === "identity" && (news.hidden = false));
  const clear = Object.keys(chosen).length && h("a.button", { href: "#/visits" }, "Clear filters");
  return h("", heading("Visits", news, clear), await filters(chosen, status.seen_cameras), list);
}

export async function oneVisit({ id, reload }) {
  const details = await get(`visits/${id}`);
  return h(
    "",
    heading("Visit", undoButton(reload), h("a.button", { href: "#/visits" }, "All visits")),
    h(".card.stack", why(details), details.landmarks && verdicts(details.visit, reload)),
  );
}
