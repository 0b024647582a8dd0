// Shows the view that the address names, and keeps the frame around it up to date.

import { get } from "./api.js";
import { audit } from "./audit.js";
import { toast } from "./dialogs.js";
import { empty, fill } from "./dom.js";
import { live } from "./live.js";
import { onePerson, people } from "./people.js";
import { review } from "./review.js";
import { oneVisit, visits } from "./visits.js";
import { capital } from "./words.js";

/** For each section, the view of its list and the view of one item. */
const VIEWS = {
  live: [live],
  visits: [visits, oneVisit],
  review: [review],
  people: [people, onePerson],
  audit: [audit],
};

const $ = (selector) => document.querySelector(selector);
let current = new AbortController();

async function showStatus() {
  try {
    const status = await get("status");
    document.body.classList.toggle("read-only", status.you.read_only);
    document.body.classList.remove("away");
    $("#queue").textContent = status.waiting > 999 ? "999+" : status.waiting || "";
    $("#health").textContent = status.problems.map(capital).join(". ");
    return status;
  } catch (error) {
    document.body.classList.add("away");
    $("#health").textContent = capital(error.message);
  }
}

async function show() {
  current.abort();
  const { signal } = (current = new AbortController());
  const [, name = "live", id, search] = location.hash.match(/^#\/(\w+)(?:\/([\w-]+))?(?:\?(.*))?$/) ?? [];
  const view = VIEWS[name]?.[id ? 1 : 0] ?? live;
  const chosen = Object.fromEntries(new URLSearchParams(search));
  for (const tab of document.querySelectorAll(".tab")) tab.ariaCurrent = tab.hash === `#/${name}` ? "page" : null;
  document.title = `${capital(name)} · facecase`;
  const status = await showStatus();
  if (!status) return void setTimeout(() => signal.aborted || show(), 3000);
  const failed = (error) => empty("This cannot be shown", capital(error.message));
  const page = await view({ id, chosen, signal, status, reload: show }).catch(failed);
  if (!signal.aborted) fill($("main"), page);
}

function pressKey(event) {
  const busy = event.repeat || event.ctrlKey || event.metaKey || event.altKey || $("dialog");
  if (busy || event.target.matches("input:not([type=checkbox]), select")) return;
  const button = $(`[aria-keyshortcuts="${CSS.escape(event.key)}" i]:enabled`);
  if (!button?.checkVisibility()) return;
  event.preventDefault();
  button.click();
}

addEventListener("hashchange", () => {
  $("dialog")?.close();
  show().then(() => scrollTo(0, 0));
});
addEventListener("keydown", pressKey);
addEventListener("changed", showStatus);
addEventListener("unhandledrejection", (event) => toast(event.reason.message, "problem"));
// A photo dropped beside its target would replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
$("#sign-out").addEventListener("click", () =>
  fetch("/api/session", { method: "DELETE" }).then(() => location.replace("/sign-in")),
);
setInterval(() => document.hidden || showStatus(), 5000);
show();
