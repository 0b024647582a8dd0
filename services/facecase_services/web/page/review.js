// The review queue, one face at a time.

import { follow, get, visitFace } from "./api.js";
import { empty, fill, h, heading, thumbnail } from "./dom.js";
import { keyed, undoButton, verdicts } from "./verdicts.js";
import { why } from "./why.js";
import { facts, moment, who } from "./words.js";

const PAGE = 30;

const label = (visit) => facts(who(visit), visit.camera, moment(visit.time));

function groupCard({ size, visits }, details, applied) {
  const all = size > 1 ? h("input", { type: "checkbox", "aria-keyshortcuts": "a" }) : undefined;
  const link = (visit) => h("a", { href: `#/visits/${visit.id}`, title: label(visit) }, thumbnail(visitFace(visit)));
  const choice = h("label.check.changes", all, `Same verdict for all ${size} visits of this face`, h("kbd", "A"));
  const group = all && h(".row.group", visits.map(link), choice);
  return h(".card.stack", why(details), group, verdicts(details.visit, applied, all));
}

export async function review({ signal }) {
  const page = h("");
  let [groups, offset, place, turn] = [[], 0, 0, 0];

  /** Shows the group that holds the event `wanted`, or else the one that now has the place `near` in the queue. */
  async function show(wanted, near = place) {
    const mine = ++turn;
    const from = Math.max(0, near - PAGE / 2);
    const found = await get("reviews", { offset: from, limit: PAGE });
    if (from && !found.length) return show(wanted, 0);
    const holder = found.findIndex((group) => group.visits.some((visit) => visit.id === wanted));
    const index = holder >= 0 ? holder : Math.max(0, Math.min(near - from, found.length - 1));
    const details = found.length && (await get(`visits/${found[index].visits[0].id}`));
    if (mine !== turn) return;
    [groups, offset, place] = [found, from, from + index];
    const steps = groups.length > 1 && [
      keyed("ArrowLeft", "Back", goTo(index - 1)),
      keyed("ArrowRight", "Skip", goTo(index + 1)),
    ];
    fill(
      page,
      heading("Review", undoButton(show), steps),
      details
        ? [h(".strip", groups.map(waitingFace)), groupCard(groups[index], details, show)]
        : empty("Nothing to review", "Unknown, unclear and borderline visits wait here for your verdict."),
    );
    page.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest", inline: "center" });
  }

  const goTo = (index) => () => {
    page.querySelector("fieldset").disabled = true; // a quick key must not judge the face that was just skipped
    return show(groups[index]?.visits[0].id, offset + index);
  };

  function waitingFace({ visits: [visit] }, index) {
    const attributes = { title: label(visit), "aria-current": `${offset + index === place}`, onclick: goTo(index) };
    return h(`button.${visit.status}`, attributes, thumbnail(visitFace(visit)));
  }

  await show();
  // A face under review is never swapped for another while the operator looks at it.
  follow("events", signal, () => groups.length || show());
  return page;
}
