// The thesaurus panel of a word: its pairs with their evidence, and a form to add synonyms.

import { renderOmissions, renderSentences, renderTags } from "./evidence.js";
import { createCheckedLink } from "./links.js";
import { findPendingEntry, outboxEvents, submitEntries } from "./outbox.js";
import { createElement, createSearchLink, createTextInput, requestJson, takeInputValue } from "./page.js";
import { formatError, formatScore, getString } from "./strings.js";
import { getAuthor, VerdictList } from "./verdict-rows.js";

// A comma between digits or Latin letters may be part of a name, as in 1,4-丁二醇. A space separates
// words only between two Chinese characters.
const WORD_SEPARATOR = /[，、；;]|(?<![0-9A-Z]),|,(?!(?:\d+|[A-Z])[,-])|(?<=\p{Script=Han})\s+(?=\p{Script=Han})/u;

/** Render the pairs of the word `queryText` in `thesaurus`. `signal` aborts when it is removed. */
export function renderSynonyms(queryText, thesaurus, model, signal) {
  const source = thesaurus.name;
  const list = new VerdictList(source, signal);
  const message = createElement("p", { class: "note" });
  const listElement = createElement("ol", { class: "synonyms", "aria-busy": true });
  let items = [];

  const renderRow = (item) => list.getRow(item).render(
    createElement("div", { class: "word" },
      createSearchLink(item.b), createElement("span", { class: "score" }, formatScore(item.score))),
    renderTags(item, { renderPart: (text, kind) => createCheckedLink(text, kind, model), showsExport: true }),
    renderOmissions(item), renderSentences(item, false));

  async function refreshList() {
    try {
      const response = await requestJson("pairs", { q: queryText, source });
      items = response.items;
      for (const item of items) list.getRow(item).showStoredVerdict(item.current);
      listElement.replaceChildren(...items.map(renderRow));
      message.textContent = response.known ? "" : getString("unknown_word");
    } catch (error) {
      message.textContent = formatError(error);
    }
    listElement.removeAttribute("aria-busy");
  }

  const input = createTextInput("synonym", {
    placeholder: getString("synonymPlaceholder"), "aria-label": getString("synonymPlaceholder"), maxlength: 1000,
  });
  const makeNewPairKey = (word) => `new ${queryText} ${word}`;
  function addSynonyms(event) {
    event.preventDefault();
    for (const word of takeInputValue(input).split(WORD_SEPARATOR).map((text) => text.trim()).filter(Boolean)) {
      const item = items.find(({ b }) => b === word);
      const key = makeNewPairKey(word);
      if (item) list.applyChoice([list.getRow(item)], "accept");
      else if (!findPendingEntry(source, key)) {
        submitEntries([{ a: queryText, b: word, verdict: "accept", revision: "", author: getAuthor(), source, key }]);
      }
    }
  }
  outboxEvents.addEventListener("result", ({ detail: { entry } }) => {
    if (entry.key === makeNewPairKey(entry.b)) refreshList();
  }, { signal });

  refreshList();
  return [listElement, message,
    createElement("form", { onsubmit: addSynonyms }, input, createElement("button", {}, getString("add"))),
    createElement("p", { class: "note" }, getString("legend"))];
}
