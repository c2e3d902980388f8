// A page of one view's rows, at the newest revision or at the slider's.

import { get, Refusal } from "./api.js";
import { byId, cell, element, printable, problem, show, whole } from "./dom.js";

const PAGE_ROWS = 50;
const QUICK_MILLISECONDS = 300;
const REST_PER_READ = 5;
const NUMBER = /^(smallint|integer|bigint|numeric|real|double)[^[]*$/;

export class Rows {
  #signal;
  #status;
  #chosen = null;
  #offsets = [0];
  #next = null;
  #shown = "";
  #shownOffset = 0;
  #isLoading = false;
  #restsUntil = 0;

  constructor(signal) {
    this.#signal = signal;
    const on = (id, event, change) => {
      const listener = () => {
        change();
        this.#restsUntil = 0;
        this.#load();
      };
      byId(id).addEventListener(event, listener, { signal });
    };
    on("slider", "input", () => (this.#chosen = byId("slider").valueAsNumber));
    on("newest", "click", () => (this.#chosen = this.#chosen === null ? this.#status.revision : null));
    on("earlier", "click", () => this.#offsets.length > 1 && this.#offsets.pop());
    on("later", "click", () => this.#next > this.#offsets.at(-1) && this.#offsets.push(this.#next));
    show(byId("table"), element("p", "empty", "No revision yet."));
    byId("range").textContent = byId("revision").value = "";
  }

  update(status) {
    this.#status = status;
    this.#load();
  }

  #wanted() {
    const { view, identity, revision } = this.#status;
    return { view, identity, revision: this.#chosen ?? revision, offset: this.#offsets.at(-1), limit: PAGE_ROWS, cells: "text" };
  }

  /** One request at a time, for whatever is wanted by then, so that dragging the slider queues nothing. */
  async #load() {
    const { oldest, revision } = this.#status;
    const wanted = this.#wanted();
    Object.assign(byId("slider"), { disabled: revision === null, min: oldest, max: revision, value: wanted.revision });
    byId("newest").setAttribute("aria-pressed", this.#chosen === null);
    if (this.#isLoading || revision === null || JSON.stringify(wanted) === this.#shown) return;
    const start = performance.now();
    if (start < this.#restsUntil && wanted.offset === this.#shownOffset && this.#chosen === null) return;
    this.#isLoading = true;
    try {
      this.#draw(await get("rows", wanted, this.#signal), wanted.offset);
      this.#shown = JSON.stringify(wanted);
      this.#shownOffset = wanted.offset;
      // A large view is slow to read, and following it must not keep the server busy.
      this.#restsUntil = start + REST_PER_READ * (performance.now() - start - QUICK_MILLISECONDS);
    } catch (error) {
      this.#shown = "";
      if (error instanceof Refusal) show(byId("table"), problem("These rows cannot be read", error.details));
      return;
    } finally {
      this.#isLoading = false;
    }
    if (!this.#signal.aborted) this.#load();
  }

  #draw({ revision, columns, key, rows, next }, offset) {
    const line = (cellOf) =>
      element("tr", "", ...columns.map((column) => {
        const made = cellOf(column);
        made.classList.toggle("number", NUMBER.test(column.type));
        return made;
      }));
    const headings = line(({ name, type }) =>
      element("th", "", printable(name), element("small", "", key?.includes(name) ? `${type} · key` : type)));
    const body = rows.map((row) => line(({ name }) => cell("td", row[name])));
    show(byId("table"), element("table", "", element("thead", "", headings), element("tbody", "", ...body)));
    this.#next = next;
    byId("revision").value = `revision ${whole(revision)}`;
    byId("range").textContent = rows.length ? `${whole(offset + 1)} to ${whole(offset + rows.length)}` : "No rows";
    byId("earlier").disabled = offset === 0;
    byId("later").disabled = next === null;
  }
}
