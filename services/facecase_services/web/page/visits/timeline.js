// All visits, newest first.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { empty, heading, loadPages } from "../core/parts.js";
import { addScreen, drawSlot } from "../core/screens.js";
import { day } from "../core/words.js";
import { filters, narrowing } from "./filters.js";
import { visitRow } from "./row.js";

/** While the list is scrolled down, new visits would push the rows away: `newest` in the address holds them back. */
function holdWhenScrolled(view) {
  const hold = () => scrollY > 0 && !view.chosen.newest && view.choose({ newest: view.state.newest }, { load: false });
  view.state.hold ??= hold;
  addEventListener("scroll", view.state.hold, { signal: view.signal });
}

async function load(view) {
  holdWhenScrolled(view);
  const narrowed = narrowing(view.chosen);
  const { newest, person_id } = view.chosen;
  const until = [narrowed.until, newest].filter(Boolean).sort()[0];
  const { items, more } = await loadPages(view, async (cursor) => {
    const { visits, next } = await get("visits", { ...narrowed, until, cursor });
    return [visits, next];
  });
  view.state.newest = items[0]?.time;
  const [latest] = newest ? (await get("visits", { ...narrowed, limit: 1 })).visits : [];
  const person = person_id && (await get(`people/${encodeURIComponent(person_id)}`).catch(() => null));
  return { visits: items, more, person, news: latest?.time > newest };
}

function draw({ visits, more, person, news }, view) {
  const narrowed = narrowing(view.chosen);
  const isNarrowed = Object.values(narrowed).some(Boolean);
  function showNews() {
    scrollTo(0, 0);
    return view.choose({ newest: "", pages: "" });
  }
  const rows = visits.flatMap((visit, index) => {
    const date = day(visit.time);
    return [
      (index === 0 || date !== day(visits[index - 1].time)) && h("h2.label", { key: date }, date),
      visitRow(visit),
    ];
  });
  const none = isNarrowed ? "None fits these filters." : "A visit appears here when someone passes a camera.";
  return [
    heading(
      "Visits",
      isNarrowed && h("a.button", { href: "#/visits" }, "Clear filters"),
      drawSlot("visits-actions", narrowed, view),
    ),
    filters(view, person),
    news && h("button.primary.news", { onclick: showNews }, "Show new visits"),
    h(".card.entries", visits.length || more ? rows : empty("No visits", none)),
    more,
  ];
}

addScreen({
  path: "visits",
  title: "Visits",
  nav: { order: 20, icon: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zm0 4v5l3.5 2" },
  follows: ["visits"],
  load,
  draw,
});
