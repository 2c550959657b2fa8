// The verdicts that the server has not yet acknowledged. They are sent in order, retried after a
// failure, and kept in session storage, so a reload loses none.
//
// An entry has the fields of a review request, and `key`, which identifies its pair in its source.
// `outboxEvents` dispatches "change" when the state changes, and "result" for each answered entry.

import { requestJson } from "./page.js";

const STORAGE_KEY = "hanvec-outbox";
const MAX_BATCH_SIZE = 200;
const RETRY_DELAY_MS = 3000;

export const outboxEvents = new EventTarget();
let entries = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]");
let failure = null;
let isSending = false;
let settledCount = 0;
let retryTimer;

/** Return the numbers of unsaved and of answered verdicts, and the error of the last attempt or null. */
export const getOutboxState = () => ({ pendingCount: entries.length, settledCount, failure });

/** Return the last unsaved entry for the pair `key` of `source`, if there is one. */
export const findPendingEntry = (source, key) =>
  entries.findLast((entry) => entry.key === key && entry.source === source);

function publishState() {
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(entries));
  } catch {
    sessionStorage.removeItem(STORAGE_KEY); // Over quota. The entries are still sent from memory.
  }
  outboxEvents.dispatchEvent(new Event("change"));
}

// A batch ends before a second entry for one pair, which needs the revision that the first creates.
function takeBatch() {
  const keys = new Set();
  const batch = entries.slice(0, MAX_BATCH_SIZE);
  const end = batch.findIndex(({ key }) => keys.has(key) || !keys.add(key));
  return end < 0 ? batch : batch.slice(0, end);
}

// Remove the answered `entry`. Later entries for its pair depend on it, so they fail with it.
function settleEntry(entry, result) {
  // A repeated request finds the verdict that its first attempt saved.
  const isRepeated = result.status === "unchanged" && (entry.attemptCount > 1 || entry.verdict === "undecided");
  const isOwnVerdict = result.status === "saved" || isRepeated;
  settledCount++;
  const isSamePair = (other) => other.key === entry.key && other.source === entry.source;
  entries = entries.filter((other) => other !== entry && (isOwnVerdict || !isSamePair(other)));
  for (const other of entries.filter(isSamePair)) other.revision = result.current?.revision ?? "";
  outboxEvents.dispatchEvent(new CustomEvent("result", { detail: { entry, result, isOwnVerdict } }));
}

/** Send the unsaved verdicts now, unless a request is already in progress. */
export async function flushOutbox() {
  if (isSending) return;
  clearTimeout(retryTimer);
  isSending = true;
  try {
    while (entries.length) {
      const batch = takeBatch();
      for (const entry of batch) entry.attemptCount = (entry.attemptCount ?? 0) + 1;
      publishState();
      const results = await requestJson("review", batch.map(({ key, attemptCount, ...request }) => request), "POST");
      failure = null;
      batch.forEach((entry, index) => settleEntry(entry, results[index]));
    }
  } catch (error) {
    failure = error;
    retryTimer = setTimeout(flushOutbox, RETRY_DELAY_MS);
  }
  isSending = false;
  publishState();
}

/** Queue `newEntries` for saving. */
export function submitEntries(newEntries) {
  entries = entries.concat(newEntries);
  publishState();
  flushOutbox();
}

/** Drop every unsaved verdict. */
export function discardEntries() {
  [entries, failure] = [[], null];
  publishState();
}

addEventListener("beforeunload", (event) => {
  if (entries.length) event.preventDefault();
});
