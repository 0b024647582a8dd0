// One visit: why it was decided as it was, and what a reviewer can say of it.

import { h } from "../core/dom.js";
import { heading } from "../core/parts.js";
import { addScreen, loadSlot } from "../core/screens.js";
import { lastAddress } from "../core/view.js";
import { vetoTiles } from "../people/cases.js";
import { markSeen, undoButton, verdicts } from "../review/verdicts.js";
import { loadVisit, withHindsight } from "./details.js";
import { why } from "./why.js";

async function load(view) {
  const details = await loadVisit(view.id, view);
  return { loaded: details, sections: await loadSlot("visit", details.visit, view) };
}

function draw({ loaded, sections }, view) {
  const details = withHindsight(loaded, view);
  const { visit, state, hindsight } = details;
  const reload = () => view.reload();
  return [
    heading(
      "Visit",
      state.undoable && undoButton(details, reload),
      h("a.button", { href: lastAddress("visits") }, "All visits"),
    ),
    h(
      ".stack",
      h(".card.stack", why(details, markSeen(visit, view)), details.landmarks && verdicts(details, view, reload)),
      vetoTiles(hindsight?.vetoes, "Reviews have ruled these faces out, and this visit’s face resembles them."),
      sections(),
    ),
  ];
}

addScreen({ path: "visits/:id", title: "Visit", follows: ["visits"], every: 5, load, draw });
