// Builds elements. Strings only ever become text nodes, so no name can become markup.

function build(create, selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag || "div");
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** h("a.big", { href }, "text", child): the attributes are optional. */
export const h = (...parts) => build((tag) => document.createElement(tag), ...parts);
export const svg = (...parts) => build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), ...parts);

/** Replaces an element's children. Lists are flattened, and whatever is false or empty is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const heading = (title, ...actions) => h("header.heading", h("h1", title), h(".row", actions));
export const empty = (title, ...text) => h(".empty", h("h2", title), h("p.muted", text));
export const field = (label, attributes) => h("label", label, h("input", attributes));

/** A face's picture, or a silhouette once that has expired. */
export function thumbnail(source) {
  const onerror = (event) => event.target.remove();
  return h("span.thumbnail", source && h("img", { src: source, alt: "", loading: "lazy", onerror }));
}

/** A list that grows by `load(cursor)`, which gives the next rows and the cursor after them. */
export async function pages(list, load) {
  let cursor;
  const more = h("button.more", { onclick: next }, "Show more");
  async function next() {
    more.disabled = true;
    const [rows, after] = await load(cursor).finally(() => (more.disabled = false));
    list.append(...rows);
    cursor = after;
    more.hidden = !cursor;
  }
  await next();
  return h("", list, more);
}
