// Questions and notices.

import { caseFace, get } from "./api.js";
import { draw, h } from "./dom.js";
import { thumbnail } from "./parts.js";
import { count, facts, sameName, sentence } from "./words.js";

let toastTimer;

export function toast(text, kind = "notice") {
  const toasts = document.querySelector("#toasts");
  draw(toasts, h(`p.toast.${kind}`, kind === "problem" ? sentence(text) : text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => draw(toasts), kind === "notice" ? 3500 : 9000);
}

/** Shows `content(close, redraw)`, and resolves with what `close` is given: undefined where the user backs out. */
export function modal(title, content) {
  return new Promise((resolve) => {
    const dialog = Object.assign(document.createElement("dialog"), { className: "card", ariaLabel: title });
    const close = (value) => {
      dialog.close();
      dialog.remove();
      resolve(value);
    };
    const redraw = () => draw(dialog, h("h2", title), content(close, redraw));
    dialog.addEventListener("close", () => close());
    document.body.append(dialog);
    redraw();
    dialog.showModal();
  });
}

export const cancel = (close) => h("button", { type: "button", onclick: () => close() }, "Cancel");

/**
 * A form, which resolves with what `submit(values, form)` gives, or with true. Where that throws, the form stays open
 * and shows the reason. A `body` that changes is a function, which is given `redraw`.
 */
export function ask(title, body, action, submit = () => {}, style = "primary") {
  let problem;
  return modal(title, (close, redraw) => {
    async function onsubmit({ target }) {
      problem = undefined;
      redraw();
      try {
        close((await submit(Object.fromEntries(new FormData(target)), target)) ?? true);
      } catch (error) {
        problem = sentence(error.message);
        redraw();
      }
    }
    return h(
      "form.stack",
      { onsubmit },
      typeof body === "function" ? body(redraw) : body,
      h("p.problem", { role: "alert" }, problem),
      h(".row.end", cancel(close), h(`button.${style}`, action)),
    );
  });
}

export function tell(title, body) {
  const done = (close) => h(".row.end", h("button.primary", { onclick: () => close() }, "Close"));
  return modal(title, (close) => h(".stack", body, done(close)));
}

/** A refusal without its advice to use `force`, for where a button does that. */
export const withoutRemedy = (reason) => reason.replace(/[:;.] [^:;.]*\bforce\b[^:]*$/i, "");

/** Shows a refusal that the user may overrule, and resolves with whether they did. */
export const overrule = (title, reason, action) =>
  ask(title, h("p", sentence(withoutRemedy(reason))), action, undefined, "danger");

/** Shows what is going on until the promise `work` is settled, and resolves as that does. */
export function waitFor(title, text, work) {
  const created = (close) => () => void work.then(close, close);
  modal(title, (close) =>
    h(".stack", { created: created(close) }, h("progress", { "aria-label": title }), h("p.muted", text)),
  );
  return work;
}

/** Resolves with an enrolled person, or, if `orNew`, with `{ person }` for a name that nobody has. */
export function pickPerson(title, { orNew = false, except } = {}) {
  let [typed, searched, people, problem] = ["", undefined, [], undefined];
  return modal(title, (close, redraw) => {
    async function search(input) {
      const name = (typed = input.value.trim());
      try {
        const found = await get("people", { search: name, limit: name ? 100 : 6 });
        if (name !== typed) return;
        [searched, people, problem] = [name, found.filter((one) => one.person_id !== except), undefined];
      } catch (error) {
        [searched, people, problem] = [undefined, [], sentence(error.message)];
      }
      redraw();
    }
    // Enter must never guess between people: it takes the only choice, or else moves into the list.
    async function onsubmit({ target }) {
      await search(target.elements.name);
      const choices = target.querySelectorAll(".choice");
      if (typed && typed === searched && choices.length === 1) choices[0].click();
      else choices[0]?.focus();
    }
    const choice = (value, picture, note) =>
      h(
        "button.choice",
        { key: value.person_id ?? "new", type: "button", onclick: () => close(value) },
        thumbnail(picture),
        h("bdi", value.person),
        h("small", note),
      );
    const isNew = orNew && searched && !people.some((one) => sameName(one.person, searched));
    const input = { name: "name", type: "search", placeholder: "Name", "aria-label": "Name", autocomplete: "off" };
    return h(
      "form.stack",
      { onsubmit },
      h("input", { ...input, maxlength: 200, oninput: (event) => search(event.target), created: search }),
      h(
        ".choices",
        people.map((one) => choice(one, caseFace(one.portrait), facts(one.ref, count(one.cases, "case")))),
        isNew && choice({ person: searched }, undefined, "new person"),
      ),
      h("p.problem", { role: "alert" }, problem),
      h(".row.end", cancel(close)),
    );
  });
}
