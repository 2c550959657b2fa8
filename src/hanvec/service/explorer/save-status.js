// The bar at the bottom of the window that shows pending saves, failed saves and conflicts.

import { discardEntries, flushOutbox, getOutboxState, outboxEvents } from "./outbox.js";
import { createElement } from "./page.js";
import { formatError, formatVerdict, getString } from "./strings.js";

const MAX_VISIBLE_NOTICE_COUNT = 3;
// Each notice is a function, so that its text follows the language.
let notices = [];
let hasSaved = false;

const createButton = (labelKey, onclick) => createElement("button", { onclick }, getString(labelKey));

function dismissNotices() {
  notices = [];
  renderSaveStatus();
}

/** Show the result of `getText()` until the user dismisses it. */
export function addNotice(getText) {
  notices.push(getText);
  renderSaveStatus();
}

/** Render the bar for the current state of the outbox. */
export function renderSaveStatus() {
  const { pendingCount, failure } = getOutboxState();
  const lines = [];
  if (notices.length) {
    const hiddenCount = notices.length - MAX_VISIBLE_NOTICE_COUNT;
    lines.push(createElement("div", { class: "problem", role: "alert" },
      createElement("div", {},
        notices.slice(-MAX_VISIBLE_NOTICE_COUNT).map((getText) => createElement("p", {}, getText())),
        hiddenCount > 0 && createElement("p", {}, getString("moreNotices", hiddenCount))),
      createButton("dismiss", dismissNotices)));
  }
  if (failure && pendingCount) {
    lines.push(createElement("div", { class: "problem", role: "alert" },
      createElement("p", {}, `${getString("notSaved", pendingCount)} ${formatError(failure)}`),
      createButton("retry", flushOutbox),
      createButton("discard", () => confirm(getString("confirmDiscard", pendingCount)) && discardEntries())));
  } else if (pendingCount || hasSaved) {
    lines.push(createElement("div", { role: "status" },
      pendingCount ? getString("saving", pendingCount) : getString("allSaved")));
  }
  document.getElementById("save-status").replaceChildren(...lines);
}

outboxEvents.addEventListener("change", renderSaveStatus);
outboxEvents.addEventListener("result", ({ detail: { entry, result } }) => {
  const words = [entry.a, entry.b].filter(Boolean).join(" · ");
  if (result.status === "conflict") {
    notices.push(() => getString("conflict", words, formatVerdict(result.current)));
  } else if (result.error) {
    notices.push(() => `${getString("pairNotSaved", words)} ${formatError(result)}`);
  } else {
    hasSaved = true;
  }
});
