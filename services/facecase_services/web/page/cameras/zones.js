// Draws named zones on a camera's picture. A point is [x, y], in shares of the picture's width and height.

import { ask } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { field } from "../core/parts.js";

const WHOLE = [
  [0, 0],
  [1, 0],
  [1, 1],
  [0, 1],
];
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const share = (value) => Math.round(1000 * Math.min(1, Math.max(0, value))) / 1000;
const place = ([x, y]) => ({ left: `${100 * x}%`, top: `${100 * y}%` });
const middle = (points) => [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);

/** As [name, points]. Zones without names get numbers. */
const listed = (zones) =>
  Array.isArray(zones) ? zones.map((points, index) => [`Zone ${index + 1}`, points]) : Object.entries(zones);

/** The same places, once the picture has been turned a quarter clockwise. */
export function turned(zones) {
  const turn = (points) => points.map(([x, y]) => [share(1 - y), x]);
  if (Array.isArray(zones)) return zones.map(turn);
  return Object.fromEntries(listed(zones).map(([name, points]) => [name, turn(points)]));
}

/** `view.state.corners` holds the zone that is being drawn. The keyboard moves `view.state.cursor`. */
export function zoneOverlay(zones, view) {
  const { corners, cursor } = view.state;
  function add(point) {
    corners.push(point.map(share));
    view.redraw();
  }
  function onclick({ currentTarget, clientX, clientY, detail }) {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    add(detail ? [(clientX - left) / width, (clientY - top) / height] : (cursor ?? [0.5, 0.5]));
  }
  function onkeydown(event) {
    if (!STEPS[event.key]) return;
    event.preventDefault();
    view.state.cursor = (cursor ?? [0.5, 0.5]).map((value, axis) => share(value + 0.025 * STEPS[event.key][axis]));
    view.redraw();
  }
  const outline = (points) => h("polygon", { points: points.join(" ") });
  const frame = { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": true };
  return [
    h(
      "svg.zones",
      frame,
      listed(zones).map(([, points]) => outline(points)),
      corners && outline(corners),
    ),
    listed(zones).map(([name, points]) => h("bdi.zone-name", { style: place(middle(points)) }, name)),
    corners && [...corners, cursor].map((point) => point && h("span.corner", { style: place(point) })),
    corners &&
      h("button.drawing", { "aria-label": "Add a corner", onclick, onkeydown, created: (button) => button.focus() }),
  ];
}

/** `save(zones)` is left out where the zones cannot be changed. */
export function zoneList(zones, view, save) {
  const { corners } = view.state;
  function draw(corners) {
    Object.assign(view.state, { corners, cursor: undefined });
    view.redraw();
  }
  async function name(points) {
    function submit(values) {
      const name = values.name.trim();
      if (listed(zones).some(([taken]) => taken === name)) throw new Error(`There is a zone named ${name} already`);
      return save(Object.fromEntries([...listed(zones), [name, points]]));
    }
    if (await ask("Name the zone", field("Name", { name: "name", required: true, maxlength: 64 }), "Save", submit))
      draw();
  }
  const remove = (gone) => save(Object.fromEntries(listed(zones).filter(([name]) => name !== gone)));
  const row = ([name]) =>
    h(
      ".row",
      { key: name },
      h("bdi.grow", name),
      save && h("button.link.changes", { "aria-label": `Remove ${name}`, onclick: () => remove(name) }, "Remove"),
    );
  const whileDrawing = () => [
    h("p", { role: "status" }, "Tap each corner on the picture, or use the arrow keys and Enter."),
    h("button", { onclick: () => draw() }, "Cancel"),
    h("button", { onclick: () => name(WHOLE) }, "Whole picture"),
    h("button.primary", { disabled: corners.length < 3, onclick: () => name(corners) }, "Done"),
  ];
  return h(
    "section.card.stack",
    h("h2", "Zones"),
    h(
      "p.muted",
      "Once there is a zone, only people inside one are seen, and events say which zones they entered. ",
      "To keep watching everything, add a zone of the whole picture too.",
    ),
    listed(zones).map(row),
    save && h(".row.changes", corners ? whileDrawing() : h("button", { onclick: () => draw([]) }, "Draw a zone")),
  );
}
