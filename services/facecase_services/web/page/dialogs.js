// Questions and notices.

import { caseFace, get } from "./api.js";
import { fill, h, thumbnail } from "./dom.js";
import { capital, count, sameName } from "./words.js";

export function toast(text, kind = "notice") {
  const element = h(`p.toast.${kind}`, capital(text));
  fill(document.querySelector("#toasts"), element);
  setTimeout(() => element.remove(), kind === "notice" ? 3500 : 9000);
}

/** Shows `content(close)`, and resolves with what `close` is given: undefined where the user backs out. */
function modal(title, content) {
  return new Promise((resolve) => {
    const close = (value) => {
      dialog.close();
      dialog.remove();
      resolve(value);
    };
    const dialog = h("dialog.card", { "aria-label": title, onclose: () => close() }, h("h2", title), content(close));
    document.body.append(dialog);
    dialog.showModal();
  });
}

/** A form. It stays open, and shows the reason, where `submit(values)` throws. */
export function ask(title, body, action, submit = () => {}, style = "primary") {
  return modal(title, (close) => {
    const problem = h("p.problem", { role: "alert" });
    const button = h(`button.${style}`, action);
    async function onsubmit(event) {
      event.preventDefault();
      button.disabled = true;
      try {
        close((await submit(Object.fromEntries(new FormData(event.target)))) ?? true);
      } catch (error) {
        problem.textContent = capital(error.message);
        button.disabled = false;
      }
    }
    const cancel = h("button", { type: "button", onclick: () => close() }, "Cancel");
    return h("form.stack", { onsubmit }, body, problem, h(".row.end", cancel, button));
  });
}

export function tell(title, body) {
  const done = (close) => h(".row.end", h("button.primary", { onclick: () => close() }, "Close"));
  return modal(title, (close) => h(".stack", body, done(close)));
}

/** Resolves with an enrolled person, or, if `orNew`, with `{ person }` for a name that nobody has. */
export function pickPerson(title, { orNew = false, except } = {}) {
  return modal(title, (close) => {
    const list = h(".choices");
    const choice = (value, ...label) => h("button.choice", { type: "button", onclick: () => close(value) }, label);
    async function search() {
      const name = input.value.trim();
      const people = (await get("people", { search: name, limit: name ? 100 : 6 })).filter(
        (one) => one.person_id !== except,
      );
      if (name !== input.value.trim()) return;
      const taken = people.some((one) => sameName(one.person, name));
      fill(
        list,
        people.map((one) =>
          choice(one, thumbnail(caseFace(one.portrait)), h("bdi", one.person), h("small", count(one.cases, "case"))),
        ),
        orNew && name && !taken && choice({ person: name }, thumbnail(), h("bdi", name), h("small", "new person")),
      );
    }
    // Enter must never guess between people: it takes the only choice, or else moves into the list.
    async function onsubmit(event) {
      event.preventDefault();
      await search();
      if (input.value.trim() && list.children.length === 1) list.firstChild.click();
      else list.firstChild?.focus();
    }
    const input = h("input", { type: "search", placeholder: "Name", "aria-label": "Name", oninput: search });
    search();
    const cancel = h("button", { type: "button", onclick: () => close() }, "Cancel");
    return h("form.stack", { onsubmit }, input, list, h(".row.end", cancel));
  });
}
