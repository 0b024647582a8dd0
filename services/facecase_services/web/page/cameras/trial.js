// A test picture, or the reason why there is none.

import { call } from "../core/api.js";
import { h } from "../core/dom.js";
import { sentence } from "../core/words.js";

export const tryCamera = (settings) => call("POST", "cameras/test", settings, { reads: true });

/** In a dialog on a small screen, the result lies below the fold. */
const reveal = (element) => element.closest("dialog")?.scrollTo({ top: 1e6 });

/** `trust(fingerprint)` is called when the user accepts the camera's own certificate. */
export function drawTrial(trial, trust) {
  if (!trial) return undefined;
  const { picture, size, problem, fingerprint } = trial;
  if (picture) {
    const [alt, src] = [`Test picture, ${size.join(" by ")}`, `data:image/jpeg;base64,${picture}`];
    return h("img.trial", { alt, src, onload: (event) => reveal(event.target) });
  }
  return h(
    ".stack",
    { key: problem, created: reveal },
    h("p.problem", { role: "alert" }, sentence(problem.split(". If it")[0])),
    fingerprint && [
      h("p.muted", "Trust it if this is the fingerprint that the camera's own page shows:"),
      h("code.fingerprint", fingerprint),
      h("button", { type: "button", onclick: () => trust(fingerprint) }, "Trust this certificate"),
    ],
  );
}
