// The review queue, one face at a time.

import { get, visitFace } from "../core/api.js";
import { h } from "../core/dom.js";
import { check, empty, heading, keyed, thumbnail } from "../core/parts.js";
import { addScreen } from "../core/screens.js";
import { facts, moment, who } from "../core/words.js";
import { why } from "../visits/why.js";
import { undoButton, verdicts } from "./verdicts.js";

const PAGE = 30;

const label = (visit) => facts(who(visit), visit.camera, moment(visit.time));

/** Finds the group that holds the chosen visit, or else the one that now has its place in the queue. */
async function load(view, near = view.state.place ?? 0) {
  const offset = Math.max(0, near - PAGE / 2);
  const groups = await get("reviews", { offset, limit: PAGE });
  if (!groups.length) return offset ? load(view, 0) : { groups };
  const holder = groups.findIndex((group) => group.visits.some((visit) => visit.id === view.chosen.visit));
  const index = holder >= 0 ? holder : Math.max(0, Math.min(near - offset, groups.length - 1));
  view.state.place = offset + index;
  view.choose({ visit: groups[index].visits[0].id }, { load: false });
  return { groups, index, details: await get(`visits/${groups[index].visits[0].id}`) };
}

function groupCard({ size, visits }, details, view) {
  const link = (visit) => h("a", { href: `#/visits/${visit.id}`, title: label(visit) }, thumbnail(visitFace(visit)));
  const whole = view.state.whole === details.visit.id;
  function onchange(event) {
    view.state.whole = event.target.checked && details.visit.id;
    view.redraw();
  }
  const words = [`Same verdict for all ${size} visits of this face`, h("kbd", "A")];
  const group =
    size > 1 && h(".row.group", visits.map(link), check(words, { checked: whole, onchange, "aria-keyshortcuts": "a" }));
  return h(".card.stack", why(details), group, verdicts(details.visit, view, whole));
}

function draw({ groups, index, details }, view) {
  const goTo = (to) => ({ onclick: () => groups[to] && view.choose({ visit: groups[to].visits[0].id }) });
  const waiting = ({ visits: [visit] }, at) =>
    h(
      `button.${visit.status}`,
      { key: visit.track, title: label(visit), "aria-current": at === index, ...goTo(at) },
      thumbnail(visitFace(visit)),
    );
  const steps = groups.length > 1 && [
    keyed("ArrowLeft", "Back", goTo(index - 1)),
    keyed("ArrowRight", "Skip", goTo(index + 1)),
  ];
  return [
    heading(
      "Review",
      undoButton((visit) => view.choose({ visit })),
      steps,
    ),
    details
      ? [h(".strip", groups.map(waiting)), groupCard(groups[index], details, view)]
      : empty("Nothing to review", "Unknown, unclear and borderline visits wait here for your verdict."),
  ];
}

addScreen({
  path: "review",
  title: "Review",
  nav: {
    order: 30,
    icon: "M7.5 3.5h9a4 4 0 0 1 4 4v9a4 4 0 0 1-4 4h-9a4 4 0 0 1-4-4v-9a4 4 0 0 1 4-4zM8 12l3 3 5-6",
    count: (status) => status.waiting,
  },
  follows: ["visits"],
  load,
  draw,
});
