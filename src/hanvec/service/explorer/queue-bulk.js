// One verdict for every entry that matches the queue's filters.

import { createElement, requestJson } from "./page.js";
import { addNotice } from "./save-status.js";
import { formatError, getString } from "./strings.js";

const PAGE_SIZE = 1000;
const EXAMPLE_COUNT = 5;

async function fetchAllItems(filters) {
  const items = [];
  for (let page; !page || page.length === PAGE_SIZE;) {
    const after = `${items.at(-1)?.position ?? -1}`;
    ({ items: page } = await requestJson("queue", { ...filters, after, n: PAGE_SIZE, explain: "false" }));
    items.push(...page);
  }
  return items;
}

function confirmChoice(rows, choice) {
  const { promise, resolve } = Promise.withResolvers();
  const nearMissCount = rows.filter(({ item }) => item.section === "near_miss").length;
  const examples = rows.slice(0, EXAMPLE_COUNT).map(({ item }) => [item.a, item.b].filter(Boolean).join(" · "));
  const dialog = createElement("dialog", {
    onclose: () => {
      dialog.remove();
      resolve(dialog.returnValue === "confirm");
    },
  }, createElement("h2", {}, getString(`confirm_${choice}`, rows.length)),
  nearMissCount > 0 && createElement("p", {}, getString("includesNearMisses", nearMissCount)),
  createElement("p", { class: "note", lang: "zh" }, examples.join("；"), rows.length > EXAMPLE_COUNT && "…"),
  createElement("form", { method: "dialog" },
    createElement("button", { value: "confirm" }, getString("confirm")),
    createElement("button", {}, getString("cancel"))));
  document.body.append(dialog);
  dialog.showModal();
  return promise;
}

/**
 * After a confirmation, apply `choice` to the entries of `list` that match `filters`.
 * An existing verdict is replaced only if the filters select it by its status.
 */
export async function applyBulkChoice(list, filters, choice) {
  try {
    const status = filters.status || "unreviewed";
    const rows = (await fetchAllItems({ ...filters, status }))
      .filter((item) => item.section !== "rejected" || status === "reject") // a pair of a rejected term
      .map((item) => list.getRow(item))
      .filter((row) => !row.pendingEntry && row.choice !== choice);
    if (rows.length && await confirmChoice(rows, choice)) list.applyChoice(rows, choice);
  } catch (error) {
    addNotice(() => formatError(error));
  }
}
