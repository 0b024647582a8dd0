// The pieces that screens are made of.

import { h } from "./dom.js";
import { sentence } from "./words.js";

export const heading = (title, ...actions) => h("header.heading", h("h1", title), h(".row", actions));
export const empty = (title, ...text) => h(".empty", h("h2", title), h("p.muted", text));
export const field = (label, attributes) => h("label", label, h("input", attributes));
export const check = (label, attributes) => h("label.check", h("input", { type: "checkbox", ...attributes }), label);
export const badge = (tone, text = tone) => h(`span.badge.${tone}`, text);
export const bullets = (lines) =>
  h(
    "ul",
    lines.map((line) => h("li", typeof line === "string" ? sentence(line) : line)),
  );
export const icon = (path) => h("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: path }));

/** Each of `options` is a value, or [value, words]. */
export function select(label, options, { value, ...attributes }) {
  const option = ([one, words = one]) => h("option", { key: one, value: one, selected: one === (value ?? "") }, words);
  return h(
    "label",
    label,
    h(
      "select",
      attributes,
      options.map((each) => option([each].flat())),
    ),
  );
}

/** A face's picture, or a silhouette once that has expired. */
export function thumbnail(source) {
  const onerror = (event) => (event.target.hidden = true);
  return h("span.thumbnail", source && h("img", { key: source, alt: "", loading: "lazy", src: source, onerror }));
}

/** The style that lays a box of [x, y, width, height] over a picture of [width, height]. */
export function placeOf([x, y, wide, tall], [width, height]) {
  const share = (value, whole) => `${(100 * value) / whole}%`;
  return { left: share(x, width), top: share(y, height), width: share(wide, width), height: share(tall, height) };
}

/** A button that a key presses too. */
export function keyed(key, label, attributes) {
  const sign = { ArrowLeft: "←", ArrowRight: "→" }[key] ?? key.toUpperCase();
  return h(
    "button",
    { ...attributes, "aria-keyshortcuts": key },
    h("span.words", label),
    h("kbd", { "aria-hidden": true }, sign),
  );
}

/** A button that hands the files chosen for it to `take`. */
export function filePicker(selector, attributes, take, ...label) {
  function onchange(event) {
    const files = [...event.target.files];
    event.target.value = "";
    if (files.length) return take(files);
  }
  return h(`label.picker${selector}`, h("input", { type: "file", ...attributes, onchange }), label);
}

/**
 * Loads as many pages of a list as the address asks for. `page(cursor)` gives [items, the next cursor].
 * Resolves with all `items`, and with `more`: the button for another page, if there is one.
 */
export async function loadPages(view, page) {
  const wanted = Math.min(Number(view.chosen.pages) || 1, 100);
  const items = [];
  let [cursor, loaded] = [undefined, 0];
  do {
    const [found, next] = await page(cursor);
    items.push(...found);
    cursor = next;
  } while (++loaded < wanted && cursor);
  const more = cursor && h("button.more", { onclick: () => view.choose({ pages: loaded + 1 }) }, "Show more");
  return { items, more };
}
