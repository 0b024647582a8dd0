// Who changed what.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { empty, heading, loadPages } from "../core/parts.js";
import { addScreen } from "../core/screens.js";
import { capital, count, facts, moment } from "../core/words.js";

function row({ time, by, action, people = [], cases = [], review }) {
  const some = (ids, one, many) => (ids.length === 1 ? `${one} ${ids[0]}` : ids.length && count(ids.length, one, many));
  const ids = [some(people, "person", "people"), some(cases, "case"), review && `review ${review}`];
  return h(
    ".entry",
    h(".grow", h("strong", facts(capital(action), by)), h("small", facts(...ids))),
    h("time", moment(time)),
  );
}

const load = (view) =>
  loadPages(view, async (cursor) => {
    const { changes, next } = await get("audit", { cursor });
    return [changes, next];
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
