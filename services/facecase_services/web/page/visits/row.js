// A visit as one row of a list.

import { visitFace } from "../core/api.js";
import { h } from "../core/dom.js";
import { badge, thumbnail } from "../core/parts.js";
import { NO_FACE, facts, hiddenParts, lasting, timeOfDay, who } from "../core/words.js";

export function visitRow(visit) {
  const reason = visit.status !== "known" && visit.reason !== NO_FACE && visit.reason;
  const details = facts(
    visit.camera,
    visit.zones?.join(", "),
    visit.duration != null && lasting(visit.duration),
    visit.verdict ? (visit.verdict === "discard" ? "not reviewed" : "reviewed") : reason || hiddenParts(visit),
  );
  return h(
    "a.entry.visit",
    { key: visit.track, href: `#/visits/${visit.track}`, class: visit.verdict === "discard" && "discarded" },
    thumbnail(visitFace(visit)),
    h(".grow", h("strong", h("bdi", who(visit))), h("small", details)),
    visit.live === false && !visit.verdict ? badge("down", "photo") : badge(visit.status),
    h("time", { datetime: visit.time }, timeOfDay(visit.time)),
  );
}
