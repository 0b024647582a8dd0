// How values are put into words.

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });
const both = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const listing = new Intl.ListFormat("en-GB");

export const timeOfDay = (time) => clock.format(new Date(time));
export const day = (time) => calendar.format(new Date(time));
export const calendarDay = (date) => new Date(`${date}T12:00`).toLocaleDateString(undefined, { dateStyle: "medium" });
export const listed = (words) => listing.format(words);
export const moment = (time) => both.format(new Date(time));
export const percent = (share) => `${Math.round(100 * share)}%`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const count = (number, one, many = `${one}s`) => `${number.toLocaleString()} ${number === 1 ? one : many}`;
export const lasting = (seconds) => (seconds < 90 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`);

export const sameName = (one, other) => !one.trim().localeCompare(other.trim(), undefined, { sensitivity: "accent" });

export const NO_FACE = "no face seen";

/** What a face is called: its person, or else what is known of it. */
export function who({ person, status, verdict, live, reason }) {
  if (verdict === "discard" && !person) return "Discarded";
  if (verdict === "stranger") return "Stranger";
  if (live === false && !verdict) return person ? `Photo of ${person}` : "Photo or screen";
  return person ?? (reason === NO_FACE ? "No face seen" : capital(status));
}

export const hiddenParts = ({ occlusion }) =>
  occlusion.hidden.length > 0 && occlusion.visible_share > 0 && `${listed(occlusion.hidden)} hidden`;
export const facts = (...parts) => parts.filter(Boolean).join(" · ");

/** A message of the server's as a sentence, without ids. A first word that is not plain English keeps its spelling. */
export function sentence(message) {
  const ids = /,? ?\(?(?:id )?\b(?:[0-9a-f]{32}|\d{13}-\d+)\b\)?/g;
  const text = message
    .replace(ids, "")
    .replace(/`([^`]*)`/g, "“$1”")
    .trim();
  const start = /^(?!facecase\b)[a-z]+[ ,]/.test(text) ? capital(text) : text;
  return /[.?!…]$/.test(start) ? start : `${start}.`;
}
