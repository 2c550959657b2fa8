// The read-only panels. Each exported function returns, or resolves to, its panel's content.
// A `query` parameter holds the request fields `q` and `query_kind`.

import { createCheckedLink, renderGlyph } from "./links.js";
import {
  buildSearchUrl, createElement, createStateForm, createSvgElement, createTextInput, getState, requestJson,
} from "./page.js";
import { formatError, getString } from "./strings.js";

const renderScoredList = (neighbours, kind) =>
  createElement("ol", { class: "scored" }, neighbours.map(({ word, score }) =>
    createElement("li", {},
      createElement("a", { href: buildSearchUrl(word, kind), lang: "zh" }, renderGlyph(word)),
      createElement("span", { class: "score" }, score.toFixed(2)))));

/** Render the nearest neighbours of `query`, in one list for each kind of vector in `model`. */
export async function renderNeighbours(query, model) {
  const pendingLists = model.has.map(async (kind) => {
    const response = await requestJson("similar", { ...query, kind, source: model.name });
    return createElement("div", { class: kind },
      createElement("h3", {}, getString(`${kind}s`)), renderScoredList(response.neighbours, kind));
  });
  return createElement("div", { class: "columns" }, await Promise.all(pendingLists));
}

/** Render an SVG map of the neighbours of `query` in `source`. `availableWidth` is in pixels. */
export async function renderMap(query, source, availableWidth) {
  // The route accepts a `width` from 200 to 2000.
  const width = Math.min(Math.max(Math.floor(availableWidth), 200), 2000);
  const layout = await requestJson("map", { ...query, source: source.name, width });
  const labels = layout.labels.map(({ text, x, y, size: fontSize, nearness, is_query: isQuery }) => {
    const attributes = { x, y, dy: "0.36em", "font-size": fontSize, opacity: 0.55 + 0.45 * nearness };
    const label = createSvgElement("text", { ...attributes, class: isQuery ? "query" : undefined }, text);
    return isQuery ? label : createSvgElement("a", { href: buildSearchUrl(text, "word") }, label);
  });
  return createSvgElement("svg", { viewBox: `0 0 ${layout.width} ${layout.height}`, lang: "zh" }, labels);
}

/** Render the query text as a tree of its characters and their components. Each links to its entry in `source`. */
export async function renderComponentTree({ q: queryText }, source) {
  const { characters } = await requestJson("characters", { q: queryText });
  if (!characters.length) return createElement("p", { class: "note" }, getString("unknown_word"));
  const getLinkKind = (kind) => (source.has.includes(kind) ? kind : "word");
  const renderNode = (text, kind, ...captions) =>
    createElement("span", { class: "node" },
      createCheckedLink(text, getLinkKind(kind), source),
      captions.map((caption) => createElement("small", {}, caption)));
  const renderComponent = ({ form, role, position }) =>
    createElement("li", { class: role, title: position.map((name) => getString(name)).join(" › ") },
      renderNode(form, "component", getString(role), position.length ? getString(position[0]) : ""));
  const renderCharacter = ({ char, reading, components }) =>
    createElement("li", {}, renderNode(char, "char", reading),
      components[0].form !== char && createElement("ul", {}, components.map(renderComponent)));
  const characterList = createElement("ul", {}, characters.map(renderCharacter));
  const rootList = [...queryText].length > 1
    ? createElement("ul", {}, createElement("li", {}, renderNode(queryText, "word"), characterList))
    : characterList;
  return createElement("div", { class: "tree" }, rootList);
}

async function renderAnalogyResults(words, source) {
  const renderNote = (text) => createElement("p", { class: "note" }, text);
  const [a, b, c] = words;
  try {
    const { neighbours, composed } = await requestJson("analogy", { a, b, c, n: 6, source });
    return [
      ...composed.map((word) => renderNote(getString("composedWord", word))),
      renderScoredList(neighbours, "word"),
    ];
  } catch (error) {
    if (error.code !== "unknown_word") return [renderNote(formatError(error))];
    const results = await requestJson("vector", words.map((q) => ({ q, source })), "POST").catch(() => []);
    const unknownWords = words.filter((_, index) => results[index]?.error);
    return [renderNote(getString("unknownWords", unknownWords.join(", ")))];
  }
}

/** Render the analogy form, and then the results from `model` if the URL state sets `a`, `b` and `c`. */
export function renderAnalogy(model) {
  const { a, b, c, q: queryText } = getState();
  const createInput = (name, value, placeholder) =>
    createTextInput(name, { name, value, placeholder, maxlength: 100, "aria-label": name, lang: "zh" });
  const results = createElement("div");
  if (a && b && c) renderAnalogyResults([a, b, c], model.name).then((content) => results.append(...content));
  else if (a || b || c) results.append(createElement("p", { class: "note" }, getString("needsThreeWords")));
  return [
    createStateForm({ class: "analogy" }, {},
      createInput("a", a, "法国"), getString("isTo"), createInput("b", b, "巴黎"), getString("as"),
      createInput("c", c ?? queryText, "日本"), getString("isToWhat"),
      createElement("button", { "data-field": "solve" }, getString("solve"))),
    results,
  ];
}
