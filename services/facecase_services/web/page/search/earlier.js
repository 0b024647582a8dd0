// Offers a person's nameless visits for confirming.

import { call } from "../core/api.js";
import { ask, tell, toast } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { bullets } from "../core/parts.js";
import { count } from "../core/words.js";
import { askFor, ticked, tickList } from "./found.js";

const MOST_OFFERS = 5;

export const nameless = (visits) => visits.filter((visit) => !visit.person_id && visit.verdict !== "discard");

/** Resolves with whether the user went ahead. */
export async function confirmVisits({ person, person_id }, visits) {
  const refusals = [];
  async function confirm(_, form) {
    const chosen = visits.filter((visit) => ticked(form).includes(visit.track));
    for (const { event, verdict } of chosen) {
      const result = await call("POST", "reviews", { event, person_id, seen: verdict ?? "none" });
      if (result.status !== "applied") refusals.push(result.reason);
    }
    toast(`${count(chosen.length - refusals.length, "visit")} confirmed`);
  }
  const body = [
    h("p", "These visits have no name. Untick any that show someone else."),
    tickList(visits, (visit) => !visit.verdict),
  ];
  const done = await ask(`Is this ${person}?`, body, "Confirm", confirm);
  if (refusals.length) await tell("Some visits were not confirmed", bullets(refusals));
  return done;
}

/** For after enrolling, with its results. After a large batch, each person's screen has the same offer. */
export async function offerEarlierVisits(results) {
  const people = results.filter((result) => result?.new_person);
  for (const person of people.length > MOST_OFFERS ? [] : people) {
    const visits = nameless((await askFor("search", { person_id: person.person_id })).visits);
    if (visits.length) await confirmVisits(person, visits);
  }
}
