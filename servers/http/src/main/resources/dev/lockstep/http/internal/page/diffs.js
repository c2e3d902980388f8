// The latest deltas of one view, newest first. A delta is shown only once its commit has come.

import { events, pause, Refusal } from "./api.js";
import { byId, cell, element, printable, show, whole } from "./dom.js";

const DELTAS_KEPT = 30;
const CHANGES_SHOWN = 8;
const FURTHEST_BEHIND = 5000;
const DRAW_MILLISECONDS = 250;
const RETRY_MILLISECONDS = 1000;

export class Diffs {
  #plan;
  #signal;
  #connection = null;
  #after = null;
  #deltas = [];
  #isHeld = false;
  #isResting = false;

  constructor(plan, signal) {
    this.#plan = plan;
    this.#signal = signal;
    byId("hold").addEventListener("click", () => ((this.#isHeld = !this.#isHeld), this.#draw()), { signal });
    signal.addEventListener("abort", () => this.rest());
    this.#draw();
  }

  /** A page that cannot keep up skips to the present, and says so. */
  update({ revision, oldest, state }) {
    if (revision === null) return;
    if (this.#after === null || this.#after < Math.max(oldest, revision - FURTHEST_BEHIND)) {
      const after = Math.max(oldest, revision - DELTAS_KEPT);
      if (this.#after !== null) this.#add({ skipped: after - this.#after });
      this.rest();
      this.#after = after;
    }
    if (this.#connection === null && !(state === "failed" && this.#after >= revision)) this.#follow();
  }

  rest() {
    this.#connection?.abort();
    this.#connection = null;
  }

  async #follow() {
    const connection = (this.#connection = new AbortController());
    const { view, identity } = this.#plan;
    let changes = [];
    try {
      for await (const { name, data } of events("deltas", { view, identity, after: this.#after, cells: "text" }, connection.signal)) {
        if (connection.signal.aborted) return;
        if (name === "start") byId("stream").textContent = "";
        if (name === "change" && changes.length < CHANGES_SHOWN) changes.push(data);
        if (name === "commit") {
          this.#after = data.revision;
          if (changes.length || data.commit.repair) this.#add({ ...data, changes });
          changes = [];
        }
      }
    } catch (error) {
      if (!connection.signal.aborted) byId("stream").textContent = error instanceof Refusal ? error.details.code : "not connected";
    }
    await pause(RETRY_MILLISECONDS);
    if (this.#connection === connection) this.#connection = null;
  }

  async #add(delta) {
    this.#deltas = [delta, ...this.#deltas.slice(0, DELTAS_KEPT - 1)];
    if (this.#isResting) return;
    // A delta is drawn at once. Only those that closely follow it are drawn together.
    this.#isResting = true;
    for (let drawn = null; drawn !== this.#deltas && !this.#signal.aborted; await pause(DRAW_MILLISECONDS)) {
      drawn = this.#deltas;
      this.#draw();
    }
    this.#isResting = false;
  }

  #draw() {
    byId("hold").setAttribute("aria-pressed", this.#isHeld);
    if (this.#isHeld) return;
    const items = this.#deltas.map((delta) => this.#item(delta));
    show(byId("diffs"), ...(items.length ? items : [element("li", "empty", "Changes appear here as they are published.")]));
  }

  #item({ skipped, revision, commit, changes }) {
    if (skipped) return element("li", "aside", `${whole(skipped)} revisions skipped`);
    const origin = commit.repair ? `repair: ${printable(commit.repair.cause)}` : commit.transaction === null ? "" : `transaction ${printable(commit.transaction)}`;
    const heading = element("header", "", element("strong", "", `Revision ${whole(revision)}`), origin, element("time", "", commit.time.slice(11, 19), " UTC"));
    const more = commit.changes - changes.length;
    const columns = commit.columns ? element("p", "aside", printable(`New columns: ${commit.columns.map(({ name, type }) => `${name} ${type}`).join(", ")}`)) : "";
    return element("li", "", heading, columns, ...changes.map((change) => this.#change(change)), more ? element("p", "aside", `and ${whole(more)} more`) : "");
  }

  #change({ before, after }) {
    const [kind, sign] = before === null ? ["added", "+"] : after === null ? ["removed", "−"] : ["changed", "~"];
    const fields = this.#plan.columns.map(({ name }) => {
      const differs = kind === "changed" && before[name] !== after[name];
      const values = differs ? [cell("del", before[name]), cell("ins", after[name])] : [cell("span", (after ?? before)[name])];
      return element("span", "field", element("small", "", printable(name)), ...values);
    });
    return element("div", `change ${kind}`, element("b", "", sign), element("div", "", ...fields));
  }
}
