// Stored faces as tiles: a person's cases, and vetoes.

import { call, caseFace } from "../core/api.js";
import { ask } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { thumbnail } from "../core/parts.js";
import { facts, moment } from "../core/words.js";

function tile(key, caption, question, warning) {
  const onclick = () => ask(question, h("p", warning), "Remove", () => call("DELETE", `cases/${key}`), "danger");
  return h(".card.tile", { key }, thumbnail(caseFace(key)), caption, h("button.changes.link", { onclick }, "Remove"));
}

function source(origin) {
  const [, kind, id] = origin.match(/^(event|review) ([\w-]+)$/) ?? [];
  if (kind === "event") return h("a", { href: `#/visits/${id}` }, "from a visit");
  return kind ? "from a review" : origin.split("/").pop();
}

export function caseTile({ case: key, origin, by, added }) {
  const caption = [h("small", moment(added)), h("small", by, origin && [" · ", source(origin)])];
  return tile(key, caption, "Remove this case?", "facecase will no longer compare faces with it.");
}

function vetoTile({ case: key, kind, person, by, added }) {
  const caption = [
    h("strong", kind === "not" ? ["Not ", h("bdi", person)] : "A stranger"),
    h("small", facts(by, moment(added))),
  ];
  return tile(key, caption, "Remove this veto?", "Faces like this one may be given that name again.");
}

export const vetoTiles = (vetoes, explanation) =>
  vetoes?.length &&
  h("section.stack.vetoes", h("", h("h2", "Vetoes"), h("p.muted", explanation)), h(".tiles", vetoes.map(vetoTile)));
