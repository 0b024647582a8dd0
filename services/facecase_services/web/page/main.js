// Opens the screen that the address names, and asks the server once a second whether anything has changed.

import { ApiError, get, repeat } from "./core/api.js";
import { toast } from "./core/dialogs.js";
import { closeMenu, drawFrame } from "./core/frame.js";
import { findScreen } from "./core/screens.js";
import { View } from "./core/view.js";
import "./features.js"; // made by the server: it imports the index.js of every folder here

let view, status, failure;

function open() {
  const path = location.hash.slice(2).split("?")[0];
  const [screen, id] = findScreen(path);
  if (!screen) {
    history.replaceState(null, "", "#/live");
    return open();
  }
  view?.keepPlace();
  if (view?.path !== path) {
    view?.close();
    view = new View(screen, path, id);
  }
  view.arrive();
  view.status = status;
  view.reload();
  document.title = `${screen.title} · facecase`;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  drawFrame(path, status, failure);
  closeMenu();
}

async function askStatus() {
  try {
    [status, failure] = [await get("status", {}, { seconds: 5 }), undefined];
    view.update(status);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    failure = error.message;
  }
  drawFrame(view.path, status, failure ?? view.failure);
}

function pressKey(event) {
  const busy = event.repeat || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog");
  if (busy || event.target.matches("input:not([type=checkbox]), select, textarea, video")) return;
  const button = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}" i]:enabled`);
  if (!button?.checkVisibility()) return;
  event.preventDefault();
  button.click();
}

addEventListener("hashchange", open);
addEventListener("pagehide", () => view.keepPlace());
addEventListener("keydown", pressKey);
addEventListener("changed", () => view.reload());
addEventListener("unhandledrejection", (event) => {
  toast(event.reason.message, "problem");
  if (event.reason instanceof ApiError) event.preventDefault();
});
// A photo dropped beside its target would replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
history.scrollRestoration = "manual";
open();
repeat(1, undefined, askStatus);
