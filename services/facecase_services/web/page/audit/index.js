// Who changed what.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { empty, heading, loadPages } from "../core/parts.js";
import { addScreen } from "../core/screens.js";
import { capital, count, facts, moment } from "../core/words.js";

const NAMED = 3;

const ACTIONS = {
  not: "Not that person",
  confirm: "Confirm a visit",
  discard: "Discard a visit",
  undo: "Undo a review",
};

/** The log holds ids only. People who are still enrolled get their present name and a link. */
function whom(people, names) {
  const one = (id) =>
    names[id] ? h("a", { href: `#/people/${id}` }, h("bdi", names[id])) : "someone no longer enrolled";
  const rest = people.length > NAMED && ` and ${count(people.length - NAMED, "other")}`;
  return [people.slice(0, NAMED).map((id, index) => [index && ", ", one(id)]), rest];
}

function row({ change_id, time, by, action, people = [], cases = [], names, subject }) {
  return h(
    ".entry",
    { key: change_id },
    h(
      ".grow",
      h("strong", facts(ACTIONS[action] ?? capital(action.replaceAll("-", " ")), by)),
      h(
        "small",
        subject,
        whom(action === "merge" ? people.slice(-1) : people, names), // both ids now lead to one person
        people.length && cases.length && " · ",
        cases.length && count(cases.length, "case"),
      ),
    ),
    h("time", moment(time)),
  );
}

const load = (view) =>
  loadPages(view, async (cursor) => {
    const { changes, names, next } = await get("audit", { cursor });
    return [changes.map((change) => ({ ...change, names })), next];
  });

const draw = ({ items, more }) => [
  heading("Audit log"),
  h(".card.entries", items.length ? items.map(row) : empty("Nothing has been changed yet")),
  more,
];

addScreen({
  path: "audit",
  title: "Audit log",
  nav: { order: 90, icon: "M6 3.5h12v17H6zM9.5 8h5M9.5 12h5M9.5 16h3" },
  follows: ["people"],
  load,
  draw,
});
