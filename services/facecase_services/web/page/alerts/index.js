// The alerts that rules have raised, and acknowledging them.

import { call, get } from "../core/api.js";
import { h } from "../core/dom.js";
import { badge, check, empty, heading, loadPages, thumbnail } from "../core/parts.js";
import { addScreen } from "../core/screens.js";
import { facts, moment } from "../core/words.js";
import "./rules.js";

function row({ id, rule, track, time, summary, late, acknowledged }) {
  const words = h("bdi", summary);
  const acknowledge = () => call("POST", `alerts/${id}/acknowledge`);
  return h(
    ".entry.alert",
    { key: id },
    track && thumbnail(`/api/visits/${track}/face`),
    h(
      ".grow",
      h("strong", track ? h("a", { href: `#/visits/${track}` }, words) : words),
      h("small", facts(rule, moment(time), acknowledged && `acknowledged by ${acknowledged.by}`)),
    ),
    late && badge("unclear", "late"),
    !acknowledged && h("button.changes", { onclick: acknowledge }, "Acknowledge"),
  );
}

const load = (view) =>
  loadPages(view, async (cursor) => {
    const { alerts, next } = await get("alerts", { cursor, open: view.chosen.open });
    return [alerts, next];
  });

function draw({ items, more }, view) {
  const onchange = ({ target }) => view.choose({ open: target.checked && "true", pages: "" });
  const nothing = view.chosen.open
    ? empty("Every alert has been acknowledged")
    : empty("No alerts", "A rule raises one when a visit meets its conditions.");
  return [
    heading(
      "Alerts",
      check("Only open ones", { checked: Boolean(view.chosen.open), onchange }),
      h("a.button", { href: "#/alerts/rules" }, "Rules"),
    ),
    h(".card.entries", items.length ? items.map(row) : nothing),
    more,
  ];
}

addScreen({
  path: "alerts",
  title: "Alerts",
  nav: { order: 50, icon: "M6 17v-6a6 6 0 0 1 12 0v6l1.5 1.5h-15zM10 21h4", count: (status) => status.open_alerts },
  follows: ["alerts", "people"],
  load,
  draw,
});
