// The rows of a list of pairs or terms, each with its verdict; undo; and changes by other reviewers.

import { findPendingEntry, outboxEvents, submitEntries } from "./outbox.js";
import { createElement, requestJson } from "./page.js";
import { formatVerdict, getString } from "./strings.js";

const POLL_INTERVAL_MS = 4000;
const MAX_POLLED_ROW_COUNT = 1000;
const AUTHOR_STORAGE_KEY = "hanvec-author";

export const getAuthor = () => localStorage.getItem(AUTHOR_STORAGE_KEY) ?? "";
export const setAuthor = (author) => localStorage.setItem(AUTHOR_STORAGE_KEY, author.trim());

/**
 * The state of one queue entry. A choice is "accept", "reject", "forward" (one-way from `item.a`),
 * "reverse" or "undecided".
 */
class VerdictRow {
  #buttons = new Map();
  #details;
  /** The row's `li`, if it is displayed. */
  element;
  /** The note for the next verdict, if the user has typed one. */
  note;

  constructor(list, item) {
    this.list = list;
    this.item = item;
    this.current = item.current;
    // A poll never updates this, so a verdict that appears just before a key press is not replaced.
    this.seenRevision = item.current?.revision ?? "";
  }

  get pendingEntry() {
    return findPendingEntry(this.list.source, this.item.key);
  }

  get isChangedElsewhere() {
    return this.choice !== "undecided" && !this.pendingEntry && this.current.revision !== this.seenRevision;
  }

  get choice() {
    const { verdict = "undecided", a } = this.pendingEntry ?? this.current ?? {};
    if (verdict !== "one-way") return verdict;
    return a === this.item.a ? "forward" : "reverse";
  }

  /** Adopt the stored verdict `current` as one that the user has been shown. */
  showStoredVerdict(current) {
    [this.current, this.seenRevision] = [current, current?.revision ?? ""];
  }

  /** Return the outbox entry for `choice`. */
  createEntry(choice, author = getAuthor(), note = this.note ?? (this.pendingEntry ?? this.current)?.note ?? "") {
    const { a, b, key } = this.item;
    return {
      ...(choice === "reverse" ? { a: b, b: a } : { a, b }),
      verdict: ["forward", "reverse"].includes(choice) ? "one-way" : choice,
      source: this.list.source, revision: this.seenRevision, key, author, note,
    };
  }

  #createButton(choice) {
    const { a, b } = this.item;
    const [label, description] = {
      forward: ["→", getString("oneWayFrom", a, b)],
      reverse: ["←", getString("oneWayFrom", b, a)],
    }[choice] ?? [getString(choice), `${getString(choice)} ${b ?? a}`];
    const onclick = (event) => {
      if (choice !== this.choice) this.list.applyChoice([this], choice);
      // The second click of a double click, or one during the save, does not withdraw the verdict.
      else if (event.detail < 2 && !this.pendingEntry) this.list.applyChoice([this], "undecided");
    };
    const button = createElement("button", { class: choice, "aria-label": description, title: description, onclick }, label);
    this.#buttons.set(choice, button);
    return button;
  }

  /** Create `element` from the row's `heading`, its evidence in `content`, and its buttons. */
  render(heading, ...content) {
    const choices = this.item.b ? ["accept", "reject", "forward", "reverse"] : ["accept", "reject"];
    this.#details = createElement("p", { class: "note verdict-details" });
    this.element = createElement("li", {}, heading,
      createElement("div", { class: "content" }, ...content),
      createElement("div", {},
        createElement("div", { class: "verdict" }, choices.map((choice) => this.#createButton(choice))), this.#details));
    this.update();
    return this.element;
  }

  /** Update `element` in place. Moving it would put another row under the pointer. */
  update() {
    if (!this.element) return;
    const { choice, pendingEntry, current } = this;
    for (const name of ["accept", "reject", "forward", "reverse"]) {
      this.element.classList.toggle(name, name === choice);
      this.#buttons.get(name)?.setAttribute("aria-pressed", name === choice);
    }
    this.element.classList.toggle("pending", Boolean(pendingEntry));
    this.element.classList.toggle("changed", this.isChangedElsewhere);
    const isStored = !pendingEntry && choice !== "undecided";
    this.#details.textContent = this.#details.title = pendingEntry ? getString("notSavedYet")
      : [isStored && formatVerdict(current), this.note ?? (isStored && current.note)].filter(Boolean).join(" · ");
  }
}

/** The rows of the thesaurus `source`. It follows the outbox and the server until `signal` aborts. */
export class VerdictList {
  #rows = new Map();
  #undoStack = [];
  #changeCount = 0;

  constructor(source, signal) {
    this.source = source;
    outboxEvents.addEventListener("result", ({ detail }) => this.#applyResult(detail), { signal });
    outboxEvents.addEventListener("change", () => {
      for (const row of this.#rows.values()) if (row.element?.classList.contains("pending")) row.update();
    }, { signal });
    const timer = setInterval(() => this.#pollVerdicts(), POLL_INTERVAL_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
  }

  /** Return the row of the queue entry `item`. An existing row keeps the revision that it showed. */
  getRow(item) {
    if (!this.#rows.has(item.key)) this.#rows.set(item.key, new VerdictRow(this, item));
    const row = this.#rows.get(item.key);
    row.item = item;
    return row;
  }

  #submit(rows, entries) {
    this.#changeCount++;
    submitEntries(entries);
    for (const row of rows) row.update();
  }

  /** Save `choice` for each of `rows`, as one step of the undo history. */
  applyChoice(rows, choice) {
    this.#undoStack.push(rows.map((row) => {
      const { author = "", note = "" } = row.pendingEntry ?? row.current ?? {};
      return { row, choice: row.choice, author, note };
    }));
    this.#submit(rows, rows.map((row) => row.createEntry(choice)));
  }

  /** Restore the verdicts before the last step, and return its rows. */
  undoLastStep() {
    const step = this.#undoStack.pop() ?? [];
    const rows = step.map(({ row }) => row);
    for (const row of rows) row.note = undefined;
    this.#submit(rows, step.map(({ row, choice, author, note }) => row.createEntry(choice, author, note)));
    return rows;
  }

  #applyResult({ entry, result, isOwnVerdict }) {
    const row = entry.source === this.source && this.#rows.get(entry.key);
    if (!row) return;
    this.#changeCount++;
    if (!result.error) row.showStoredVerdict(result.current);
    // Undo must not withdraw another reviewer's verdict. A step that becomes empty stays in the
    // history, so that undoing it does not take back the step before.
    if (!isOwnVerdict) this.#undoStack = this.#undoStack.map((step) => step.filter((change) => change.row !== row));
    row.update();
  }

  async #pollVerdicts() {
    const rows = [...this.#rows.values()].filter((row) => row.element?.isConnected).slice(-MAX_POLLED_ROW_COUNT);
    if (document.hidden || !rows.length) return;
    const changeCount = this.#changeCount;
    const requests = rows.map(({ item: { a, b } }) => ({ a, b, source: this.source }));
    // A failed poll needs no message: the next save reports the same error.
    const results = await requestJson("verdict", requests, "POST").catch(() => null);
    if (!results || changeCount !== this.#changeCount) return;
    rows.forEach((row, index) => {
      const { current, error } = results[index];
      if (error || current?.revision === row.current?.revision) return;
      row.current = current;
      row.update();
    });
  }
}
