// What an operator can say of a visit, by touch or by key.

import { call, get } from "../core/api.js";
import { ask, pickPerson, toast } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { field, keyed } from "../core/parts.js";
import { capital, sameName } from "../core/words.js";

const undoable = [];

/** Sends a review. Where the base refuses it, the operator may insist. Resolves with whether it was applied. */
async function send(review, said) {
  const result = await call("POST", "reviews", review);
  if (result.status === "applied") {
    undoable.push({ review: result.review, event: review.event });
    toast(said);
    return true;
  }
  if (review.force) throw new Error(result.reason);
  const insist = await ask(
    "The review was refused",
    h("p", capital(result.reason)),
    "Apply anyway",
    undefined,
    "danger",
  );
  return insist && send({ ...review, force: true }, said);
}

/** The button that takes back this tab's last review, and then tells `undone` of its event. */
export function undoButton(undone) {
  async function onclick() {
    const last = undoable.at(-1);
    const result = await call("POST", "reviews", { verdict: "undo", review: last.review });
    undoable.pop();
    if (result.status === "applied") toast("Undone");
    else toast(result.reason, "problem");
    await undone(last.event);
  }
  return keyed("u", "Undo", { onclick, class: "changes", disabled: !undoable.length });
}

/** `group` extends each verdict to the visit's group in the queue. */
export function verdicts(visit, view, group) {
  async function say(review, said) {
    if (view.state.judging) return;
    view.state.judging = true;
    try {
      if (await send({ ...review, event: visit.id, group }, said)) await view.reload();
    } finally {
      view.state.judging = false;
    }
  }
  const confirm = ({ person, person_id }) => say(person_id ? { person_id } : { person }, `That was ${person}`);
  const correct = async () => {
    const chosen = await pickPerson("Who is this?", { orNew: true });
    if (chosen) await confirm(chosen);
  };
  const introduce = async () => {
    const name = field("Name", { name: "person", required: true, autocomplete: "off" });
    const { person } = (await ask("New person", name, "Add", (typed) => typed)) ?? {};
    if (!person) return;
    const taken = (await get("people", { search: person })).some((one) => sameName(one.person, person));
    const hint = h("p", "If this is the same person, cancel and choose “Someone else”.");
    if (taken && !(await ask(`${person} is enrolled already`, hint, "Add a namesake"))) return;
    await say({ person, new: taken }, `${person} is enrolled`);
  };
  const deny = () => say({ verdict: "not", person_id: visit.person_id }, `That was not ${visit.person}`);
  const candidate = (one, index) => {
    const label = ["This is ", h("bdi", one.person), h("small", one.score.toFixed(2))];
    return keyed(`${index + 1}`, label, {
      onclick: () => confirm(one),
      class: one.person_id === visit.person_id && "primary",
    });
  };
  return h(
    "fieldset.verdicts.changes",
    h(".row", visit.candidates.slice(0, 3).map(candidate)),
    h(
      ".row",
      keyed("e", "Someone else", { onclick: correct }),
      keyed("n", "New person", { onclick: introduce }),
      visit.person && keyed("x", "Not this person", { onclick: deny }),
      keyed("s", "Stranger", { onclick: () => say({ verdict: "stranger" }, "Marked as a stranger") }),
      keyed("d", "Discard", { onclick: () => say({ verdict: "discard" }, "Discarded") }),
    ),
  );
}
