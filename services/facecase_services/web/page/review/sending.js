// Sends reviews so that each is applied once, and remembers this window's for Undo.

import { ApiError, call, get, pause } from "../core/api.js";
import { overrule, tell, toast } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { count, facts, sentence, timeOfDay, who } from "../core/words.js";

const TRIES = 3;

/** The key lets the server tell a repeat from a new review, so it is safe to ask again for an answer that was lost. */
async function post(review) {
  const key = crypto
    .getRandomValues(new BigUint64Array(2))
    .reduce((text, part) => text + part.toString(16).padStart(16, "0"), "");
  for (let tries = 1; ; tries++) {
    try {
      return await call("POST", "reviews", { ...review, key }, { seconds: 25 });
    } catch (error) {
      if (error.status) throw error;
      if (tries === TRIES)
        throw new ApiError("facecase did not answer. The visit will show whether your verdict arrived.");
      await pause(1);
    }
  }
}

/** This window's reviews, oldest first, by id alone: a name kept here would outlive its person. */
const given = () => JSON.parse(sessionStorage.getItem("reviews")) ?? [];
const remember = (reviews) => sessionStorage.setItem("reviews", JSON.stringify(reviews.slice(-100)));

/** Gives a verdict on a visit as it is shown. Resolves with whether it was applied. */
export async function judge(visit, review) {
  const result = await post({ ...review, event: visit.id, seen: visit.review ?? "none" });
  if (result.status === "applied") {
    remember([...given(), { review: result.review, track: visit.track }]);
    return true;
  }
  if (!result.forcible) return void (await tell("The review was refused", h("p", sentence(result.reason))));
  return (
    (await overrule("The review was refused", result.reason, "Apply anyway")) &&
    judge(visit, { ...review, force: true })
  );
}

/** The latest of this window's reviews that still stands, as its visit and that visit's review state. */
export async function lastReview() {
  for (const { review, track } of given().reverse()) {
    const gone = (error) => (error.status === 404 ? {} : Promise.reject(error));
    const [{ visit }, state] = await Promise.all(
      [`visits/${track}`, `visits/${track}/review`].map((path) => get(path).catch(gone)),
    );
    if (visit?.review === review && state.undoable) return { visit, state };
    if (!visit?.review) remember(given().filter((one) => one.review !== review));
  }
}

/** What Undo would take back, in words. */
export function undoing({ visit, state }) {
  const verdict = { not: "Not that person", discard: "Discarded" }[visit.verdict] ?? who(visit);
  return facts(
    `“${verdict}”`,
    state.covers > 1 ? count(state.covers, "visit") : `${visit.camera}, ${timeOfDay(visit.time)}`,
  );
}

/** Resolves with whether the review was taken back. */
export async function undo(reviewed) {
  const result = await post({ verdict: "undo", review: reviewed.visit.review });
  if (result.status === "applied") toast(`Undone: ${undoing(reviewed)}`);
  else await tell("That cannot be undone", h("p", sentence(result.reason)));
  return result.status === "applied";
}
