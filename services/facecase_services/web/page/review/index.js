// The review queue, one face at a time. The face on the screen changes only when the operator moves on.

import { get, visitFace } from "../core/api.js";
import { h } from "../core/dom.js";
import { check, empty, heading, keyed, thumbnail } from "../core/parts.js";
import { addScreen } from "../core/screens.js";
import { count, facts, moment, who } from "../core/words.js";
import { loadVisit, withHindsight } from "../visits/details.js";
import { why } from "../visits/why.js";
import { lastReview } from "./sending.js";
import { markSeen, undoButton, verdicts } from "./verdicts.js";

const PAGE = 30;

const label = (visit) => facts(who(visit), visit.camera, moment(visit.time));

/** The part of the queue around the operator's place in it. */
async function loadQueue(view, place = view.state.place ?? 0) {
  const offset = Math.max(0, place - PAGE / 2);
  const groups = await get("reviews", { offset, limit: PAGE });
  if (offset && !groups.length) return loadQueue(view, 0);
  return { groups, offset, near: Math.min(place - offset, groups.length - 1) };
}

/** Shows the visit in the address. Without one, or once that is erased, it takes the group that now has its place. */
async function load(view) {
  const wanted = view.chosen.visit;
  const gone = (error) => (error.status === 404 ? undefined : Promise.reject(error));
  const [{ groups, offset, near }, last] = await Promise.all([loadQueue(view), lastReview()]);
  let details = wanted && (await loadVisit(wanted, view).catch(gone));
  details ||= groups.length && (await loadVisit(groups[near].visits[0].track, view).catch(gone));
  if (!details) return { groups: [], last };
  const tracks = [details.visit, ...details.state.group].map((visit) => visit.track);
  const index = groups.findIndex((group) => tracks.includes(group.visits[0].track));
  if (view.chosen.visit === wanted) {
    if (index >= 0) view.state.place = offset + index;
    if (wanted !== details.visit.track) view.choose({ visit: details.visit.track }, { load: false });
  }
  return { groups, index, near, details, last };
}

/** The other visits of this face. A tick covers those that were shown at the time, and lapses if more appear. */
function sameFace({ visit, state: { group, waiting } }, view) {
  const tracks = group.map((one) => one.track);
  const checked = [visit.track, ...tracks].every((track) => view.state.ticked?.includes(track));
  function onchange(event) {
    view.state.ticked = event.target.checked ? [visit.track, ...tracks] : [];
    view.redraw();
  }
  const link = (one) =>
    h("a", { key: one.track, href: `#/visits/${one.track}`, title: label(one) }, thumbnail(visitFace(one)));
  const shown = group.length + 1;
  const words = `Same verdict for these ${shown} visits${waiting > shown ? `, of ${waiting}` : ""}`;
  const box = check([words, h("kbd", { "aria-hidden": true }, "A")], { checked, onchange, "aria-keyshortcuts": "a" });
  return [group.length && h(".row.group", group.map(link), h(".changes", box)), checked ? tracks : undefined];
}

function card(loaded, view) {
  const details = withHindsight(loaded, view);
  const { visit, state } = details;
  const moveOn = () => view.choose({ visit: "" });
  const [group, others] = sameFace(details, view);
  const judged = h(
    ".verdicts",
    h("p", { role: "status" }, h("bdi", state.reviewer ?? "Someone"), " has judged this visit."),
    h(
      ".row",
      keyed("ArrowRight", "Next", { onclick: moveOn, class: "primary" }),
      h("a.button", { href: `#/visits/${visit.track}` }, "Open the visit"),
    ),
  );
  const isJudged = visit.verdict && !view.state.judging;
  return h(
    ".card.stack",
    why(details, markSeen(visit, view)),
    group,
    isJudged ? judged : verdicts(details, view, moveOn, others),
  );
}

/** Scrolls the strip, and not the page, to the face that has just been marked. */
function centre({ parentElement: face }) {
  face.parentElement.scrollLeft = face.offsetLeft - face.parentElement.clientWidth / 2;
}

function draw({ groups, index, near, details, last }, view) {
  const goTo = (to) => ({
    onclick: () => groups[to] && view.choose({ visit: groups[to].visits[0].track }),
    "aria-disabled": !groups[to],
  });
  function waiting({ size, visits: [visit] }, at) {
    const title = facts(label(visit), size > 1 && count(size, "visit"));
    const marker = at === index && h("span.here", { created: centre });
    return h(
      `button.${visit.status}`,
      { key: visit.track, title, "aria-current": at === index, ...goTo(at) },
      thumbnail(visitFace(visit)),
      marker,
    );
  }
  const [before, after] = index >= 0 ? [index - 1, index + 1] : [near - 1, near];
  const steps = details &&
    !details.visit.verdict && [keyed("ArrowLeft", "Back", goTo(before)), keyed("ArrowRight", "Skip", goTo(after))];
  return h(
    ".review",
    heading(
      "Review",
      undoButton(last, () => view.choose({ visit: last.visit.track })),
      steps,
    ),
    groups.length && h(".strip", groups.map(waiting)),
    details
      ? card(details, view)
      : empty("Nothing to review", "Unknown, unclear and borderline visits wait here for your verdict."),
  );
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
