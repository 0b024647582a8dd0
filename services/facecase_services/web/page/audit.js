// Who changed what.

import { get } from "./api.js";
import { empty, h, heading, pages } from "./dom.js";
import { capital, count, facts, moment } from "./words.js";

function row({ time, by, action, people = [], cases = [], review }) {
  const some = (ids, one, many) => (ids.length === 1 ? `${one} ${ids[0]}` : ids.length && count(ids.length, one, many));
  const ids = [some(people, "person", "people"), some(cases, "case"), review && `review ${review}`];
  return h(
    ".entry",
    h(".grow", h("strong", facts(capital(action), by)), h("small", facts(...ids))),
    h("time", moment(time)),
  );
}

export async function audit() {
  const log = await pages(h(".card.entries"), async (cursor) => {
    const { changes, next } = await get("audit", { cursor });
    return [changes.length || cursor ? changes.map(row) : [empty("Nothing has been changed yet")], next];
  });
  return h("", heading("Audit log"), log);
}
