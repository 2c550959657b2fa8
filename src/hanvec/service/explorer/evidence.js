// The evidence on a queue entry: its tags, and its example sentences.

import { createElement } from "./page.js";
import { getString } from "./strings.js";

const MAX_CONTEXT_COUNT = 3;
// A sentence is shown from this many characters before its word, so that the word is not clipped.
const MAX_LEADING_CHARS = 14;

function renderSentence(sentence, words, isExcerpt) {
  const alternatives = words.toSorted((left, right) => right.length - left.length)
    .map((word) => RegExp.escape(word).replaceAll("_", "[ _]?"));
  // With one capturing group, the odd parts are the matches.
  const parts = sentence.split(new RegExp(`(${alternatives.join("|")})`, "i"));
  const leadingChars = [...parts[0]];
  if (isExcerpt && parts.length > 1 && leadingChars.length > MAX_LEADING_CHARS) {
    parts[0] = `…${leadingChars.slice(-MAX_LEADING_CHARS).join("")}`;
  }
  return createElement("p", { lang: "zh" },
    parts.map((part, index) => (index % 2 ? createElement("mark", {}, part) : part)));
}

/**
 * Render the tags of `item`. `renderPart(text, kind)` renders a shared character or radical, and
 * `showsExport` marks a pair that is exported by its score.
 */
export function renderTags(item, { renderPart = (text) => text, showsExport = false } = {}) {
  const { characters, radicals, contexts } = item.why;
  const createTag = (className, ...children) => createElement("span", { class: className }, ...children);
  const renderShared = (labelKey, parts, kind) => parts.length > 0
    && createTag("shared", getString(labelKey), parts.flatMap((text) => [" ", renderPart(text, kind)]));
  return createElement("div", { class: "evidence" },
    item.relation && createTag("relation", getString(item.relation)),
    showsExport && item.selected && item.section === "export" && createTag("exported", getString("export")),
    item.change && createTag("change", getString(item.change)),
    renderShared("sharedCharacter", characters, "char"), renderShared("sharedRadical", radicals, "component"),
    contexts.slice(0, MAX_CONTEXT_COUNT).map(({ context }) => createElement("span", { lang: "zh" }, context)));
}

/** Render a warning for each term of `item` that the default export cannot write. */
export const renderOmissions = (item) => item.omitted.map(({ term, analyzers }) =>
  createElement("p", { class: "note omission" },
    analyzers.length ? getString("needsAnalyzer", term, analyzers.join(", ")) : getString("neverExported", term)));

/**
 * Render the sentences of `item` as a disclosure element, or return false if it has none.
 * With `hasPreview`, it shows the statement and one example of each word while it is closed.
 */
export function renderSentences(item, hasPreview) {
  const { statement, examples } = item.why;
  const words = [item.a, item.b].filter(Boolean);
  const renderAll = (sentences, isExcerpt) =>
    sentences.filter(Boolean).map((sentence) => renderSentence(sentence, words, isExcerpt));
  if (!examples.flat().length) return false;
  const label = getString(statement ? "statedInText" : "exampleSentences");
  const preview = item.b ? [statement, examples[0][0], examples[1][0]] : examples[0].slice(0, 2);
  return createElement("details", { class: hasPreview ? "sentences preview" : "sentences" },
    createElement("summary", { title: label }, hasPreview ? renderAll([...new Set(preview)], true) : label),
    renderAll([...new Set([statement, ...examples.flat()])], false));
}
