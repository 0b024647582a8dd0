// Describes elements, and changes the document until it matches a description. An element that is still wanted is
// kept, and with it its focus, its scroll position and what was typed into it. Strings only ever become text nodes.

const SVG = "http://www.w3.org/2000/svg";

/** For each node that `draw` made: its name among its siblings, and the attributes that it was last given. */
const drawn = new WeakMap();

class Description {
  constructor(tag, attributes, children) {
    Object.assign(this, { tag, attributes, children });
  }
}

/**
 * h("a.big", { href }, "text", child). The attributes are optional. Lists are flattened, and a child that is false,
 * null, "" or 0 is left out. Besides real attributes there are `key`, which tells the items of a list apart; `style`,
 * an object; `onclick` and its like; and `created(element)`, which is called once the element is in the document.
 */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  const names = [...classes, attributes.class].filter(Boolean).join(" ");
  return new Description(tag || "div", { ...attributes, class: names || null }, children);
}

/** Gives each child a name that lasts from one drawing to the next: its key, or else its position. */
function* named(children, position = "") {
  for (const [index, child] of children.entries()) {
    const place = `${position}.${index}`;
    if (Array.isArray(child)) yield* named(child, place);
    else if (child instanceof Description) yield [`${child.tag} ${child.attributes.key ?? place}`, child];
    else if (child) yield [place, String(child)];
  }
}

/** Makes `parent` hold exactly these children. */
export function draw(parent, ...children) {
  const created = [];
  update(parent, children, created);
  for (const element of created) drawn.get(element).attributes.created?.(element);
}

function update(parent, children, created) {
  const wanted = new Map(named(children));
  const kept = new Map();
  for (const node of [...parent.childNodes]) {
    const name = drawn.get(node)?.name;
    if (wanted.has(name)) kept.set(name, node);
    else node.remove();
  }
  let next = parent.firstChild;
  for (const [name, child] of wanted) {
    const node = kept.get(name) ?? create(parent, name, child);
    if (node === next) next = next.nextSibling;
    else if (node.isConnected && parent.moveBefore) parent.moveBefore(node, next);
    else parent.insertBefore(node, next);
    if (child instanceof Description) {
      setAttributes(node, child.attributes);
      update(node, child.children, created);
      if (!kept.has(name)) created.push(node);
    } else if (node.data !== child) node.data = child;
  }
}

function create(parent, name, child) {
  const isSvg = child.tag === "svg" || parent.namespaceURI === SVG;
  const element = () => (isSvg ? document.createElementNS(SVG, child.tag) : document.createElement(child.tag));
  const node = child instanceof Description ? element() : new Text();
  drawn.set(node, { name, attributes: {} });
  return node;
}

/** Only an attribute that differs from the last drawing is written, so a redraw does not undo what the user did. */
function setAttributes(element, attributes) {
  const before = drawn.get(element).attributes;
  drawn.get(element).attributes = attributes;
  for (const name of Object.keys({ ...before, ...attributes })) {
    const value = attributes[name];
    if (value === before[name] || name === "created") continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), handle);
    else if (name === "style") {
      for (const property of Object.keys({ ...before.style, ...value }))
        element.style[property] = value?.[property] || "";
    } else {
      const attribute = name === "key" ? "data-key" : name;
      if (name.startsWith("aria-") && value != null) element.setAttribute(name, value);
      else if (value == null || value === false) element.removeAttribute(attribute);
      else element.setAttribute(attribute, value === true ? "" : value);
      if (name === "checked" || name === "selected") element[name] = Boolean(value);
      if (name === "value" && element !== document.activeElement) element.value = value ?? "";
    }
  }
}

/** While the promise of a click or a submit is pending, the element takes no second one. */
async function handle(event) {
  const element = event.currentTarget;
  if (event.type === "submit") event.preventDefault();
  const once = event.type === "click" || event.type === "submit";
  if (once && element.ariaBusy) return;
  const result = drawn.get(element).attributes[`on${event.type}`]?.(event);
  if (!(once && result instanceof Promise)) return result;
  element.ariaBusy = "true";
  await result.finally(() => (element.ariaBusy = null));
}
