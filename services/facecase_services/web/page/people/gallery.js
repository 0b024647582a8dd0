// Everyone enrolled.

import { call, caseFace, get } from "../core/api.js";
import { tell, toast, waitFor } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { bullets, empty, filePicker, heading, loadPages, thumbnail } from "../core/parts.js";
import { addScreen, drawSlot } from "../core/screens.js";
import { count, facts } from "../core/words.js";
import { dropZone } from "./enrol.js";

const PAGE = 48;

function portrait({ person, person_id, ref, cases, portrait }) {
  const caption = [h("strong", h("bdi", person)), h("small", facts(ref, count(cases, "case")))];
  return h("a.card.tile", { key: person_id, href: `#/people/${person_id}` }, thumbnail(caseFace(portrait)), caption);
}

async function restore([archive]) {
  const work = call("POST", "import", archive, { seconds: 3600 });
  const { people, cases, refused } = await waitFor(`Importing ${archive.name}`, "A large archive takes minutes.", work);
  const summary = `Imported ${count(people, "person", "people")} and ${count(cases, "case")}`;
  if (refused.length) await tell(summary, [h("p", "These were left out:"), bullets(refused)]);
  else toast(summary);
}

async function load(view) {
  const search = view.chosen.search?.trim();
  const pages = await loadPages(view, async (offset = 0) => {
    const found = await get("people", { search, group: view.chosen.group, offset, limit: PAGE });
    return [found, found.length === PAGE && offset + PAGE];
  });
  return { ...pages, search };
}

function draw({ items, more, search }, view) {
  const oninput = (event) => view.choose({ search: event.target.value, pages: "" });
  const { group } = view.chosen;
  const none =
    search || group ? empty("Nobody was found") : empty("Nobody is enrolled yet", "One photo a person is enough.");
  return [
    heading(
      group ? ["People in ", h("bdi", group)] : "People",
      group && h("a.button", { href: "#/people" }, "Everyone"),
      h("input", {
        type: "search",
        placeholder: "Search",
        "aria-label": "Search",
        maxlength: 200,
        value: view.chosen.search,
        oninput,
      }),
      drawSlot("people-actions", undefined, view),
      filePicker(".button.changes", {}, restore, "Import"),
      h("a.button.changes", { href: "/api/export", download: "" }, "Export all"),
    ),
    h(".stack", dropZone(), h(".tiles", items.length ? items.map(portrait) : none)),
    more,
  ];
}

addScreen({
  path: "people",
  title: "People",
  nav: { order: 40, icon: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4.5 20.5c1-8 14-8 15 0" },
  follows: ["people"],
  load,
  draw,
});
