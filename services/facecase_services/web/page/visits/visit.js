// One visit: why it was decided as it was, and what a reviewer can say of it.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { heading } from "../core/parts.js";
import { addScreen, loadSlot } from "../core/screens.js";
import { lastAddress } from "../core/view.js";
import { undoButton, verdicts } from "../review/verdicts.js";
import { why } from "./why.js";

async function load(view) {
  const details = await get(`visits/${view.id}`);
  return { details, sections: await loadSlot("visit", details.visit, view) };
}

function draw({ details, sections }, view) {
  return [
    heading(
      "Visit",
      undoButton(() => view.reload()),
      h("a.button", { href: lastAddress("visits") }, "All visits"),
    ),
    h(".stack", h(".card.stack", why(details), details.landmarks && verdicts(details.visit, view)), sections()),
  ];
}

addScreen({ path: "visits/:id", title: "Visit", follows: ["visits"], load, draw });
