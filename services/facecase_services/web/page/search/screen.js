// The search screen. Each search goes into the audit log, so it runs once and is not loaded again by itself.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { empty, filePicker, heading } from "../core/parts.js";
import { addScreen } from "../core/screens.js";
import { count, moment } from "../core/words.js";
import { confirmVisits, nameless } from "./earlier.js";
import { askFor, foundTile, seenSince } from "./found.js";
import { eraseData, exportData } from "./requests.js";

async function search(view, sought) {
  Object.assign(view.state, { searching: true, found: undefined });
  view.redraw();
  try {
    const found = await askFor("search", sought);
    const person = sought.person_id && (await get(`people/${sought.person_id}`));
    Object.assign(view.state, { sought, found, person });
  } finally {
    view.state.searching = false;
    view.redraw();
  }
}

/** A colleague may have erased someone whose name and face are still on this screen. */
async function dropErased(found) {
  const isGone = ({ track }) =>
    get(`visits/${track}`, {}, { seconds: 60 }).then(
      () => false,
      (error) => error.status === 404,
    );
  const gone = await Promise.all(found.visits.map(isGone));
  found.visits = found.visits.filter((_, index) => !gone[index]);
}

async function load(view) {
  const { event, person_id } = view.chosen;
  const asked = event ?? person_id;
  if (asked && asked !== view.state.asked) await search(view, event ? { event } : { person_id });
  else if (view.state.found && view.state.version !== view.status.versions.people) await dropErased(view.state.found);
  Object.assign(view.state, { asked, version: view.status.versions.people });
}

function results(view) {
  const { sought, found, person } = view.state;
  const unnamed = person ? nameless(found.visits) : [];
  const confirm = async () => (await confirmVisits(person, unnamed)) && search(view, sought);
  async function erase() {
    if (!(await eraseData(sought))) return;
    view.state.found = undefined;
    view.choose({ event: "", person_id: "" });
  }
  const since = found.since ? `, stored since ${moment(found.since)}` : "";
  return [
    found.visits.length ? h("h2", seenSince(found.visits)) : empty("Not found", "No kept visit shows this face."),
    h(
      "p.muted",
      `Searched ${count(found.searched, "visit")}${since}. Faces are kept for ${count(found.hours, "hour")}.`,
    ),
    h(
      ".row",
      unnamed.length > 0 &&
        h("button.primary", { onclick: confirm }, `Confirm ${count(unnamed.length, "nameless visit")}`),
      h("button", { onclick: () => exportData(sought) }, "Export their data"),
      h("button.danger", { onclick: erase }, "Erase their data"),
    ),
    h(".tiles", found.visits.map(foundTile)),
  ];
}

function draw(_, view) {
  function take([photo]) {
    view.choose({ event: "", person_id: "" }, { load: false });
    return photo && search(view, { photo });
  }
  const words = [h("strong", "Drop a photo of the face here"), h("small", "or choose one. The photo is not stored.")];
  return [
    heading("Search"),
    h(
      ".stack",
      h(
        "",
        { ondrop: (event) => take([...event.dataTransfer.files]) },
        filePicker(".drop", { accept: "image/*,.heic,.heif" }, take, words),
      ),
      view.state.searching && h("progress", { "aria-label": "Searching" }),
      h(".stack", { "aria-live": "polite" }, view.state.found && results(view)),
    ),
  ];
}

addScreen({
  path: "search",
  title: "Search",
  nav: { order: 60, icon: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zm4.7 11.2L20 20", changes: true },
  follows: ["people"],
  load,
  draw,
});
