// Fetches the cameras' pictures, and knows how old each is even when nothing answers.

import { get, pause, repeat } from "../core/api.js";

/** Seconds without a new frame, after which a picture no longer counts as live. */
export const STALE_AFTER = 2.4;

const now = () => performance.now() / 1000;

/**
 * Calls `changed` several times a second until `signal` ends it. `only()` may name the one camera that is wanted.
 * Returns a function that brings a camera of /api/cameras up to date, and adds its `age` and whether it is `stale`.
 */
export function followPreviews(signal, changed, only) {
  let [latest, after, asked, answered] = [new Map(), undefined, undefined, now()];
  async function fetchPreviews() {
    const sent = now();
    if (asked !== only()) [asked, after] = [only(), undefined];
    const answer = await get("preview", { after, camera: asked }, { seconds: 5 }).catch(() => pause(1));
    if (!answer) return;
    const kept = ({ state, age, unchanged }) => {
      const picture = state.up && (unchanged ? latest.get(state.camera)?.state.picture : state.picture);
      return [state.camera, { state: { ...state, picture }, frameAt: sent - age }];
    };
    [latest, after, answered] = [new Map(answer.cameras.map(kept)), answer.next, sent];
    changed();
  }
  repeat(0.08, signal, fetchPreviews);
  repeat(0.25, signal, async () => changed());
  return (camera) => {
    const { state, frameAt = answered } = latest.get(camera.camera) ?? {};
    const age = now() - frameAt;
    return { ...camera, ...state, removable: camera.removable, age, stale: (state ?? camera).up && age > STALE_AFTER };
  };
}
