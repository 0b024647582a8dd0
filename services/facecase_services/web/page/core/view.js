// One open screen: what it has loaded, what the user has chosen on it, and where they were when they left it.

import { query } from "./api.js";
import { draw, h } from "./dom.js";
import { empty } from "./parts.js";
import { sentence } from "./words.js";

const main = document.querySelector("main");
const lastPlace = (path) => JSON.parse(sessionStorage.getItem(`place ${path}`)) ?? {};

/** The address at which this window last left a screen, with its filters. Going there restores the place. */
export const lastAddress = (path) => lastPlace(path).address ?? `#/${path}`;

export class View {
  /** The values after the address's question mark. */
  chosen = {};
  /** For the screen's own use. It lasts until the user leaves. */
  state = {};
  /** The latest answer of /api/status. */
  status;
  /** Why the screen could not be brought up to date, if it could not. */
  failure;

  #closed = new AbortController();
  #address;
  #shown;
  #loading = Promise.resolve();
  #next;
  #loadedAt = -Infinity;
  #arriving;

  constructor(screen, path, id) {
    Object.assign(this, { screen, path, id, signal: this.#closed.signal });
  }

  /** Takes what is chosen from the address. After the next load, the user is put back where they were. */
  arrive() {
    this.#address = location.hash;
    this.chosen = Object.fromEntries(new URLSearchParams(location.hash.split("?")[1]));
    this.#arriving = true;
  }

  /** Changes values in the address, so that Back, a reload and a link keep them. An empty value is dropped. */
  choose(values, { load = true } = {}) {
    if (this.signal.aborted) return;
    const chosen = query({ ...this.chosen, ...values });
    this.chosen = Object.fromEntries(chosen);
    this.#address = `#/${this.path}${chosen.size ? "?" : ""}${chosen}`;
    history.replaceState(null, "", this.#address);
    return load ? this.reload() : this.redraw();
  }

  /** Loads and draws. One load runs at a time, and all calls that come meanwhile share the next. */
  reload() {
    this.#next ??= this.#loading.then(() => {
      this.#next = null;
      const loaded = this.#load();
      this.#loading = loaded.catch(() => {});
      return loaded;
    });
    return this.#next;
  }

  /** Draws what was last loaded: for after a change of `state`. */
  redraw() {
    if (this.#shown && !this.signal.aborted) draw(main, h("", { key: this.path }, this.#shown()));
  }

  /** Takes a new status, and loads again if that tells of a change. */
  update(status) {
    const changed = this.screen.follows.some((subject) => status.versions[subject] !== this.status?.versions[subject]);
    this.status = status;
    if (changed || performance.now() - this.#loadedAt > 1000 * this.screen.every) this.reload();
  }

  keepPlace() {
    const place = { address: this.#address, scroll: scrollY, link: document.activeElement.closest("main a")?.hash };
    if (!this.#arriving) sessionStorage.setItem(`place ${this.screen.path}`, JSON.stringify(place));
  }

  close() {
    this.#closed.abort();
  }

  async #load() {
    if (this.signal.aborted || !this.status) return;
    const arriving = this.#arriving;
    this.#loadedAt = performance.now();
    try {
      const loaded = await this.screen.load(this);
      [this.#shown, this.failure] = [() => this.screen.draw(loaded, this), undefined];
    } catch (error) {
      const passing = error.status === undefined || error.status >= 500;
      if (passing) this.#loadedAt = -Infinity; // try again with the next status
      this.failure = passing && !arriving ? error.message : undefined;
      if (this.failure) return;
      this.#shown = () => [h("h1", this.screen.title), empty("This cannot be shown", sentence(error.message))];
      return this.redraw();
    }
    this.redraw();
    if (arriving && !this.signal.aborted) this.#restorePlace();
  }

  #restorePlace() {
    this.#arriving = false;
    const last = lastPlace(this.screen.path);
    const { scroll = 0, link } = last.address === this.#address ? last : {};
    const focused = link && main.querySelector(`a[href="${CSS.escape(link)}"]`);
    if (focused || !main.contains(document.activeElement)) (focused || main).focus({ preventScroll: true });
    scrollTo(0, scroll);
  }
}
