// The review queue: a list of pairs or terms that loads as it is read, operated from the keyboard.

import { renderOmissions, renderSentences, renderTags } from "./evidence.js";
import { getOutboxState, outboxEvents } from "./outbox.js";
import { buildStateUrl, createElement, getState, requestJson } from "./page.js";
import { applyBulkChoice } from "./queue-bulk.js";
import { getQueueFilters, renderFilters, renderProgress, renderQueueHeading } from "./queue-toolbar.js";
import { addNotice } from "./save-status.js";
import { formatError, formatScore, getString } from "./strings.js";
import { VerdictList } from "./verdict-rows.js";

const PAGE_SIZE = 50;
const PREFETCH_ROW_COUNT = 20;
const PROGRESS_DELAY_MS = 400;
const PROGRESS_INTERVAL_MS = 10_000;

function renderWords({ a, b, counts, mutual, selected, score }) {
  const renderWord = (word, count) => createElement("span", {},
    createElement("a", { href: buildStateUrl({ view: "", q: word }), lang: "zh" }, word.replaceAll("_", " ")),
    createElement("small", { title: getString("occurrences") }, count.toLocaleString()));
  return createElement("div", { class: "word" },
    renderWord(a, counts[0]),
    b && [createElement("span", { class: selected && !mutual ? "arrow directed" : "arrow" }), renderWord(b, counts[1])],
    createElement("span", { class: "score", title: getString("score") }, formatScore(score)));
}

class QueueView {
  #rows = [];
  #index = 0;
  #lastPosition = -1;
  #lastSection;
  #isLoading = false;
  #isComplete = false;
  #isProgressScheduled = false;
  #listElement = createElement("ol", { class: "synonyms queue", tabindex: -1, "data-field": "queue" });
  #progress = createElement("div", { class: "progress" });
  #footer = createElement("p", { class: "note", role: "status" });

  constructor(thesaurus, otherThesauri, signal) {
    this.filters = getQueueFilters(thesaurus);
    this.list = new VerdictList(thesaurus.name, signal);
    const { form, showChangeFilter } = renderFilters(thesaurus, otherThesauri);
    this.showChangeFilter = showChangeFilter;
    this.element = createElement("div", { id: "queue" },
      renderQueueHeading(thesaurus, () => this.#checkAllSaved()), form,
      createElement("div", { class: "toolbar" }, this.#progress, this.#renderActions()),
      createElement("section", {}, this.#listElement, this.#footer));
    // After a filter is applied, the keys must act on the rows and not on the form.
    form.addEventListener("submit", () => document.activeElement.blur(), { capture: true });

    addEventListener("keydown", (event) => this.#handleKey(event), { signal });
    outboxEvents.addEventListener("result", () => this.#scheduleProgress(), { signal });
    const timer = setInterval(() => document.hidden || this.#scheduleProgress(), PROGRESS_INTERVAL_MS);
    this.observer = new IntersectionObserver(
      (entries) => entries.at(-1).isIntersecting && this.#loadPage(), { rootMargin: "1000px" });
    signal.addEventListener("abort", () => {
      clearInterval(timer);
      this.observer.disconnect();
    });
    this.#loadPage();
  }

  #renderActions() {
    const createButton = (labelKey, onclick) => createElement("button", { onclick }, getString(labelKey));
    return [
      createElement("div", { class: "actions" },
        createButton("undo", () => this.#undo()),
        createButton("acceptAll", () => applyBulkChoice(this.list, this.filters, "accept")),
        createButton("rejectAll", () => applyBulkChoice(this.list, this.filters, "reject"))),
      createElement("p", { class: "note keys" }, getString(this.filters.kind ? "termKeys" : "pairKeys").split("|")
        .map((text, index) => (index % 2 ? createElement("kbd", {}, text) : text))),
    ];
  }

  #checkAllSaved() {
    const { pendingCount } = getOutboxState();
    if (pendingCount) addNotice(() => getString("downloadBlocked"));
    return !pendingCount;
  }

  #showProgress(response) {
    this.#progress.replaceChildren(...renderProgress(response));
    if (response.has_previous) this.showChangeFilter();
  }

  #scheduleProgress() {
    if (this.#isProgressScheduled) return;
    this.#isProgressScheduled = true;
    setTimeout(async () => {
      const saveCount = getOutboxState().settledCount;
      try {
        this.#showProgress(await requestJson("queue", { ...this.filters, n: "0" }));
      } catch (error) {
        this.#progress.replaceChildren(createElement("span", { class: "error" }, formatError(error)));
      }
      this.#isProgressScheduled = false;
      if (saveCount !== getOutboxState().settledCount) this.#scheduleProgress();
    }, PROGRESS_DELAY_MS);
  }

  async #loadPage() {
    if (this.#isLoading || this.#isComplete) return;
    this.#isLoading = true;
    this.#listElement.setAttribute("aria-busy", true);
    try {
      const response = await requestJson("queue", { ...this.filters, after: `${this.#lastPosition}`, n: PAGE_SIZE });
      this.#showProgress(response);
      for (const item of response.items) this.#appendRow(item);
      this.#isComplete = response.items.length < PAGE_SIZE;
      const endKey = this.#rows.length ? "endOfQueue" : "emptyQueue";
      this.#footer.textContent = this.#isComplete ? getString(endKey) : "…";
      this.#rows[this.#index]?.element.setAttribute("aria-current", true);
      // Observing again reports the footer even if it has remained in view.
      this.observer.unobserve(this.#footer);
      this.observer.observe(this.#footer);
    } catch (error) {
      this.#footer.replaceChildren(`${formatError(error)} `,
        createElement("button", { onclick: () => this.#loadPage() }, getString("retry")));
    }
    this.#listElement.removeAttribute("aria-busy");
    this.#isLoading = false;
  }

  #appendRow(item) {
    this.#lastPosition = item.position;
    const row = this.list.getRow(item);
    if (row.element) return; // a verdict has moved it to a later section
    if (item.section !== this.#lastSection && item.b) {
      this.#listElement.append(createElement("li", { class: "section", role: "presentation" }, getString(`about_${item.section}`)));
    }
    this.#lastSection = item.section;
    const index = this.#rows.push(row) - 1;
    const element = row.render(renderWords(item), renderTags(item), renderOmissions(item), renderSentences(item, true));
    element.querySelector(".verdict").append(createElement("button", {
      title: getString("note"), "aria-label": getString("note"), onclick: () => this.#editNote(row),
    }, "✎"));
    element.addEventListener("click", () => this.#selectRow(index, false));
    this.#listElement.append(element);
  }

  // An `index` one past the last row selects nothing, so that a further key press changes no verdict.
  #selectRow(index, shouldScroll = true) {
    this.#rows[this.#index]?.element.removeAttribute("aria-current");
    this.#index = Math.max(0, Math.min(index, this.#rows.length));
    const element = this.#rows[this.#index]?.element;
    element?.setAttribute("aria-current", true);
    if (shouldScroll) {
      this.#listElement.focus({ preventScroll: true });
      (element ?? this.#footer).scrollIntoView({ block: "nearest" });
    }
    if (this.#rows.length - this.#index < PREFETCH_ROW_COUNT) this.#loadPage();
  }

  #advance() {
    let index = this.#index + 1;
    while (this.#rows[index]?.isChangedElsewhere) index++;
    this.#selectRow(index);
  }

  #choose(choice) {
    const row = this.#rows[this.#index];
    if (!row || (!row.item.b && ["forward", "reverse"].includes(choice))) return;
    // After scrolling with the mouse, the selected row may be out of sight.
    const { top, bottom } = row.element.getBoundingClientRect();
    if (bottom < 0 || top > innerHeight) return this.#selectRow(this.#index);
    this.list.applyChoice([row], choice);
    this.#advance();
  }

  #undo() {
    const index = this.#rows.indexOf(this.list.undoLastStep()[0]);
    if (index >= 0) this.#selectRow(index);
  }

  #editNote(row) {
    const note = row && prompt(getString("note"), row.note ?? row.current?.note ?? "");
    if (typeof note !== "string") return;
    row.note = note.slice(0, 1000);
    if (row.choice === "undecided") row.update();
    else this.list.applyChoice([row], row.choice);
  }

  #handleKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("dialog, select")) return;
    if (event.target.closest("input")) {
      if (event.key === "Escape" || (event.key === "Enter" && !event.target.form)) event.target.blur();
      return;
    }
    const row = this.#rows[this.#index];
    const moveUp = () => this.#selectRow(this.#index - 1);
    const moveDown = () => this.#selectRow(this.#index + 1);
    const move = { arrowup: moveUp, k: moveUp, arrowdown: moveDown, j: moveDown, s: moveDown };
    const chooseOne = (choice) => () => this.#choose(choice);
    const chooseOneOrAll = (choice) =>
      (event.shiftKey ? () => applyBulkChoice(this.list, this.filters, choice) : chooseOne(choice));
    const actions = {
      a: chooseOneOrAll("accept"),
      r: chooseOneOrAll("reject"),
      arrowright: chooseOne("forward"),
      arrowleft: chooseOne("reverse"),
      u: () => this.#undo(),
      n: () => this.#editNote(row),
      e: () => row?.element.querySelector("details")?.toggleAttribute("open"),
      "/": () => this.element.querySelector("[name=term]").focus(),
    };
    const key = event.key.toLowerCase();
    if (!(move[key] || actions[key])) return;
    event.preventDefault();
    // A key that is held down must not give verdicts to unread rows.
    if (move[key] || !event.repeat) (move[key] ?? actions[key])();
  }
}

/** Render the queue of `thesaurus` for the URL state. `signal` aborts when it is removed. */
export const renderQueue = (thesaurus, otherThesauri, signal) => new QueueView(thesaurus, otherThesauri, signal).element;

/** Return whether the URL state selects a queue. */
export const isQueueView = () => ["queue", "terms"].includes(getState().view);
