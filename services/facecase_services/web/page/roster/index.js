// Makes the people agree with a CSV or Excel file, after showing what would change.

import { call, query } from "../core/api.js";
import { ask, waitFor } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { badge, check, field, filePicker, heading } from "../core/parts.js";
import { addScreen, extend } from "../core/screens.js";
import { count, facts, sentence } from "../core/words.js";
import { zipped } from "./zip.js";

const COLUMNS = ["ref", "name", "groups", "photo", "expires", "consent"];
const KINDS = {
  refuse: ["down", "Refused"],
  drop: ["unclear", "Drop"],
  update: ["unknown", "Update"],
  add: ["known", "Add"],
};
const MOST_SHOWN = 200;

const pathOf = (file) => file.webkitRelativePath || file.name;

/** Whatever is chosen anew makes the shown changes out of date. */
function choose(view, values) {
  Object.assign(view.state, { report: undefined, problem: undefined }, values);
  view.redraw();
}

async function upload({ file, photos = [], options = {} }, more) {
  const others = photos.filter((photo) => pathOf(photo) !== file.name).map((photo) => [pathOf(photo), photo]);
  const body = others.length ? await zipped([[file.name, file], ...others]) : file;
  const { columns = {}, ...rest } = options;
  const column = COLUMNS.filter((name) => columns[name]).map((name) => `${name}=${columns[name]}`);
  const values = { ...rest, ...more, column, file: others.length && file.name };
  return call("POST", `roster?${query(values)}`, body, { reads: more.dry_run ?? false, seconds: 3600 });
}

async function send(view, title, more) {
  try {
    const report = await waitFor(title, "Many new photos can take some minutes.", upload(view.state, more));
    choose(view, { report, applied: !more.dry_run });
  } catch (error) {
    choose(view, { problem: sentence(error.message) });
  }
}

const having = (report, action) => report.changes.filter((change) => change.action === action);

async function apply(view) {
  const { report } = view.state;
  const dropped = count(having(report, "drop").length, "person", "people");
  const warning = h("p", "They stop being named at once. Check that this is the right file, and that it is whole.");
  if (report.drops_many && !(await ask(`Drop ${dropped}?`, warning, "Drop them", undefined, "danger"))) return;
  await send(view, "Applying the roster", { drop_many: report.drops_many });
}

function options(view) {
  const { options = {} } = view.state;
  const set = (values) => choose(view, { options: { ...view.state.options, ...values } });
  const text = (label, name, more) =>
    field(label, { ...more, value: options[name], oninput: ({ target }) => set({ [name]: target.value }) });
  const flag = (label, name) =>
    check(label, { checked: options[name], onchange: ({ target }) => set({ [name]: target.checked }) });
  const column = (name) =>
    field(`Column for ${name}`, {
      placeholder: name,
      value: options.columns?.[name],
      oninput: ({ target }) => set({ columns: { ...view.state.options?.columns, [name]: target.value } }),
    });
  return h(
    "details",
    h("summary.roster-more", "Columns and options"),
    h(
      ".stack",
      h("p.muted", "If your file calls a column something else, type its header. Join several with +."),
      h(".roster-fields", COLUMNS.map(column)),
      h(
        ".roster-fields",
        text("Days until a dropped person is forgotten", "grace_days", { type: "number", min: 0, placeholder: 30 }),
        text("List, if you keep several rosters", "list_name", { placeholder: "default" }),
        text("Sheet of the workbook", "sheet"),
        text("Encoding of the CSV file", "encoding"),
      ),
      flag("Adopt people who are enrolled already under a row's ref or name", "adopt"),
      flag("Keep faces and names that seem to be someone else's", "force"),
    ),
  );
}

function form(view) {
  const { file, photos = [], problem } = view.state;
  const takePhotos = (files) => choose(view, { photos: files });
  return h(
    "section.card.stack",
    h("p", "Choose a CSV or Excel file with the columns ref, name, groups and photo, and the photos that it names."),
    h(
      ".row",
      filePicker(".button", { accept: ".csv,.tsv,.txt,.xlsx,.zip" }, ([file]) => choose(view, { file }), "Roster file"),
      filePicker(".button", { webkitdirectory: true }, takePhotos, "Folder of photos"),
      filePicker(".button", { multiple: true }, takePhotos, "Single photos"),
    ),
    h("p.muted.roster-text", facts(file?.name ?? "No roster is chosen", count(photos.length, "other file"))),
    options(view),
    h("p.problem", { role: "alert" }, problem),
    h(
      ".row.end",
      h(
        "button.primary",
        { disabled: !file, onclick: () => send(view, "Checking the roster", { dry_run: true }) },
        "Show the changes",
      ),
    ),
  );
}

const entry = ({ action, row, ref, person, details }) =>
  h(
    ".entry",
    h(".grow.roster-text", h("strong", h("bdi", person)), h("small", facts(ref, row && `row ${row}`, ...details))),
    badge(...KINDS[action]),
  );

function changes(view) {
  const { report, applied } = view.state;
  const kinds = Object.keys(KINDS).map((action) => having(report, action));
  const [refused, dropped, updated, added] = kinds.map((some) => some.length);
  const summary = `${added} added, ${updated} updated, ${dropped} dropped, ${report.unchanged} unchanged`;
  const listed = (some) => [
    some.slice(0, MOST_SHOWN).map(entry),
    some.length > MOST_SHOWN && h("p.muted", `and ${(some.length - MOST_SHOWN).toLocaleString()} more like these`),
  ];
  const open = !applied && added + updated + dropped > 0;
  return h(
    "section.card.stack",
    h("h2", applied ? "The roster was applied" : open ? "What would change" : "Nothing would change"),
    h("p", { role: "status" }, `${summary}, ${count(refused, "row")} refused.`),
    open && h(".row.end", h("button.primary", { onclick: () => apply(view) }, "Apply")),
    h(".entries", kinds.map(listed)),
  );
}

addScreen({
  path: "roster",
  title: "Roster",
  draw: (_, view) => [
    heading("Roster", h("a.button", { href: "#/people" }, "All people")),
    h(".stack", form(view), view.state.report && changes(view)),
  ],
});

extend("people-actions", { draw: () => h("a.button.changes", { href: "#/roster" }, "Roster") });
