// The screens that features add, and the slots in which one feature adds to another's screen.

import { h } from "./dom.js";
import { sentence } from "./words.js";

export const screens = [];
const extensions = [];

/**
 * `path` is "people" or "people/:id". `load(view)` fetches what the screen needs, and `draw(loaded, view)` describes it.
 * It is loaded again after each change made in this window, when anyone changes a subject that it `follows` (one of
 * the `versions` of /api/status), and at least `every` so many seconds. `nav` puts it into the menu: an `order`, an
 * `icon` (a 24 × 24 SVG path), and perhaps `count(status)`, or `changes: true` to hide it from a read-only token.
 */
export function addScreen(screen) {
  screens.push({ follows: [], every: 20, load: () => {}, ...screen });
}

/** The screen of a path, and the `id` in it. */
export function findScreen(path) {
  const exact = screens.find((screen) => screen.path === path);
  if (exact) return [exact];
  for (const screen of screens.filter((one) => one.path.includes(":id"))) {
    const [, id] = path.match(`^${screen.path.replace(":id", "([\\w-]+)")}$`) ?? [];
    if (id) return [screen, id];
  }
  return [];
}

/** Adds `draw(subject, view, loaded)` to a slot. `load(subject, view)` is optional, and runs with the screen's own. */
export function extend(slot, extension) {
  extensions.push({ slot, order: 50, ...extension });
  extensions.sort((one, other) => one.order - other.order);
}

const inSlot = (slot) => extensions.filter((extension) => extension.slot === slot);

/** Loads what a slot's extensions need, and resolves with the function that draws them. One may fail by itself. */
export async function loadSlot(slot, subject, view) {
  const results = await Promise.allSettled(inSlot(slot).map(async (one) => one.load?.(subject, view)));
  const drawOne = (extension, index) => {
    const { value, reason } = results[index];
    return reason ? h("p.problem", sentence(reason.message)) : extension.draw(subject, view, value);
  };
  return () => inSlot(slot).map(drawOne);
}

/** Draws a slot whose extensions load nothing. */
export const drawSlot = (slot, subject, view) => inSlot(slot).map((extension) => extension.draw(subject, view));
