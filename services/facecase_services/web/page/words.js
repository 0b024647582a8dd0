// How values are put into words.

import { h } from "./dom.js";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });
const both = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const listing = new Intl.ListFormat("en-GB");

export const timeOfDay = (time) => clock.format(new Date(time));
export const day = (time) => calendar.format(new Date(time));
export const moment = (time) => both.format(new Date(time));
export const percent = (share) => `${Math.round(100 * share)}%`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const count = (number, one, many = `${one}s`) => `${number.toLocaleString()} ${number === 1 ? one : many}`;
export const lasting = (seconds) => (seconds < 90 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`);

export const sameName = (one, other) => !one.trim().localeCompare(other.trim(), undefined, { sensitivity: "accent" });
export const who = (decision) => decision.person ?? capital(decision.status);
export const hiddenParts = ({ occlusion }) =>
  occlusion.hidden.length > 0 && `${listing.format(occlusion.hidden)} hidden`;
export const facts = (...parts) => parts.filter(Boolean).join(" · ");
export const badge = (status, text = status) => h(`span.badge.${status}`, text);
