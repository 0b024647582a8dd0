// Looking back: search by face, a person's request to see or erase their data, and reports.

import { query } from "../core/api.js";
import { h } from "../core/dom.js";
import { extend } from "../core/screens.js";
import { exportData } from "./requests.js";
import "./screen.js";

const searchLink = (sought, label) => h("a.button.changes", { href: `#/search?${query(sought)}` }, label);
const download = (values, label) => h("a.button", { href: `/api/visits.csv?${query(values)}`, download: "" }, label);

extend("visit", {
  order: 10,
  draw: (visit) =>
    visit.has_face && visit.reason !== "no face seen" && h(".row", searchLink({ event: visit.id }, "Find this face")),
});

extend("person-actions", {
  draw: ({ person_id }) => [
    searchLink({ person_id }, "Find their face"),
    h("button.changes", { onclick: () => exportData({ person_id }) }, "Export their data"),
  ],
});

extend("visits-actions", {
  draw: (filters) => [download(filters, "Visits as CSV"), download({ ...filters, daily: "true" }, "Days as CSV")],
});
