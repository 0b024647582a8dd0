// What an operator can say of a visit, by touch or by key.

import { get } from "../core/api.js";
import { ask, pickPerson, toast } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { field, keyed } from "../core/parts.js";
import { sameName } from "../core/words.js";
import { judge, undo, undoing } from "./sending.js";

/** Seconds for which a face must have been on the screen before it can be judged. A double tap is quicker. */
const LOOK = 0.5;

/** For `why` to call once the visit's picture shows. */
export const markSeen = (visit, view) => () =>
  setTimeout(() => {
    view.state.seen = visit.track;
    view.redraw();
  }, 1000 * LOOK);

/** The button that takes back `reviewed`, and says what that is. It then calls `undone`. */
export function undoButton(reviewed, undone) {
  const onclick = async () => (await undo(reviewed)) && undone();
  const label = ["Undo", reviewed && h("small", h("bdi", undoing(reviewed)))];
  return keyed("u", label, { onclick, class: "changes undo", disabled: !reviewed });
}

/** Asks for a name that nobody has, or else whether a namesake is meant. */
async function askNewPerson() {
  const name = field("Name", { name: "person", required: true, autocomplete: "off" });
  const { person } = (await ask("New person", name, "Add", (typed) => typed)) ?? {};
  if (!person) return;
  const taken = (await get("people", { search: person })).some((one) => sameName(one.person, person));
  const hint = h("p", "If this is the same person, cancel and choose “Someone else”.");
  if (!taken || (await ask(`${person} is enrolled already`, hint, "Add a namesake"))) return { person, new: taken };
}

/** `others` are the tracks that a verdict covers too, and `judged` is called once one is applied. */
export function verdicts({ visit, state, hindsight }, view, judged, others) {
  const isReady = () => view.state.seen === visit.track && !view.state.judging;
  async function say(review, said) {
    view.state.judging = true;
    view.redraw();
    try {
      if (!(await judge(visit, { ...review, visits: others }))) return;
      toast(said);
      await judged();
    } finally {
      view.state.judging = false;
      view.redraw();
    }
  }
  const offer = (key, label, work, style) =>
    keyed(key, label, { onclick: () => isReady() && work(), "aria-disabled": !isReady(), class: style });
  const confirm = ({ person, person_id }) => say(person_id ? { person_id } : { person }, `That was ${person}`);
  async function correct() {
    const chosen = await pickPerson("Who is this?", { orNew: true });
    if (chosen) await confirm(chosen);
  }
  async function introduce() {
    const chosen = await askNewPerson();
    if (chosen) await say(chosen, `${chosen.person} is enrolled`);
  }
  const deny = () => say({ verdict: "not", person_id: visit.person_id }, `That was not ${visit.person}`);
  const candidate = (one, key, primary) =>
    offer(
      key,
      [h("span", "This is ", h("bdi", one.person)), h("small", one.score.toFixed(2))],
      () => confirm(one),
      primary && "primary",
    );

  // Someone whom only hindsight offers has a key and a row of their own, so that no other button moves or changes.
  const listed = visit.candidates.slice(0, 3);
  const late = hindsight?.candidates
    .slice(0, 1)
    .find((one) => listed.every(({ person_id }) => person_id !== one.person_id));
  return h(
    "fieldset.verdicts.changes",
    { "aria-label": "Verdict" },
    h(
      ".row.candidates",
      listed.map((one, index) => candidate(one, `${index + 1}`, one.person_id === visit.person_id)),
    ),
    h(
      ".row.others",
      offer("e", "Someone else", correct),
      offer("n", "New person", introduce),
      visit.person && offer("x", "Not this person", deny),
      visit.verdict !== "stranger" &&
        offer("s", "Stranger", () => say({ verdict: "stranger" }, "Marked as a stranger")),
      state.waiting && offer("d", "Discard", () => say({ verdict: "discard" }, "Discarded")),
    ),
    h(".row.late", late && candidate(late, "4", hindsight.named && !visit.person)),
  );
}
