// Loads all that is known of one visit.

import { get } from "../core/api.js";

/** The first hindsight waits for the models to load, so the visit is shown without it, and drawn again when it comes. */
async function askHindsight({ track, id }, view) {
  view.state.question = [`${id} ${view.status.versions.people}`, track];
  if (view.state.asking) return;
  view.state.asking = true;
  while (!view.signal.aborted && view.state.hindsight?.question !== view.state.question[0]) {
    const [question, track] = view.state.question;
    const answer = await get(`visits/${track}/hindsight`, {}, { seconds: 120 }).catch(() => undefined);
    view.state.hindsight = { question, track, answer };
    view.redraw();
  }
  view.state.asking = false;
}

/** The answer of /api/visits/EVENT, with the `state` of its review. */
export async function loadVisit(id, view) {
  const path = `visits/${encodeURIComponent(id)}`;
  const [details, state] = await Promise.all([get(path), get(`${path}/review`)]);
  const { visit } = details;
  if (details.landmarks && (visit.status !== "known" || state.waiting)) askHindsight(visit, view);
  return { ...details, state };
}

/** Adds the `hindsight`, once that has come. */
export function withHindsight(details, view) {
  const { track, answer } = view.state.hindsight ?? {};
  const applies = track === details.visit.track && (details.visit.status !== "known" || details.state.waiting);
  return { ...details, hindsight: applies ? answer : undefined };
}
