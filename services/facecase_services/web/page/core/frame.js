// What surrounds every screen: the menu, who is signed in, and what is wrong.

import { call } from "./api.js";
import { draw, h } from "./dom.js";
import { icon } from "./parts.js";
import { screens } from "./screens.js";
import { sentence } from "./words.js";

/** How many screens have a tab of their own on a phone. The others are under More. */
const TABS = 4;

const nav = document.querySelector("nav");
const toggleMenu = (open) => (nav.querySelector(".tab.opener").ariaExpanded = nav.classList.toggle("open", open));
export const closeMenu = () => toggleMenu(false);

async function signOut() {
  await call("DELETE", "session", undefined, { reads: true, seconds: 10 });
  sessionStorage.clear();
  location.replace("/sign-in");
}

/** `status` is the last that came, and `failure` says why no newer one did. */
export function drawFrame(path, status, failure) {
  function tab(screen) {
    const number = status && screen.nav.count?.(status);
    const current = path.split("/")[0] === screen.path ? "page" : null;
    return h(
      "a.tab",
      { href: `#/${screen.path}`, "aria-current": current, class: screen.nav.changes && "changes" },
      icon(screen.nav.icon),
      screen.title,
      number && h("span.count", number > 999 ? "999+" : number),
    );
  }
  const listed = screens.filter((screen) => screen.nav).sort((one, other) => one.nav.order - other.nav.order);
  const you = status?.you;
  const urgent = status && listed.slice(TABS).some((screen) => screen.nav.count?.(status));
  draw(
    nav,
    h("a.brand", { href: "#/live" }, h("img", { src: "/page/icon.svg", alt: "" }), "facecase"),
    listed.slice(0, TABS).map(tab),
    h(
      "button.tab.opener",
      { "aria-expanded": false, onclick: () => void toggleMenu() },
      icon("M4 7h16M4 12h16M4 17h16"),
      "More",
      urgent && h("span.count", "!"),
    ),
    h(
      ".menu",
      { onclick: () => void closeMenu() },
      listed.slice(TABS).map(tab),
      h("footer", h("a.link", { href: "/api/docs" }, "API"), h("button.link", { onclick: signOut }, "Sign out")),
    ),
    you && h("p.you", "Signed in as ", h("bdi", you.name), you.read_only && h("span.badge.unknown", "read-only")),
  );
  document.body.classList.toggle("read-only", Boolean(you?.read_only));
  const problems = failure ? [failure, status && "What you see may be out of date"] : (status?.problems ?? []);
  draw(document.querySelector("#health"), problems.filter(Boolean).map(sentence).join(" "));
}
