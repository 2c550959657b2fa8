// Entry point: renders the page from the URL state, and handles client-side navigation.

import { createCheckedLink, renderGlyph } from "./links.js";
import { flushOutbox } from "./outbox.js";
import {
  buildSearchUrl, buildStateUrl, createElement, createStateForm, createTextInput, getState, navigateTo, requestJson,
} from "./page.js";
import { renderAnalogy, renderComponentTree, renderMap, renderNeighbours } from "./panels.js";
import { isQueueView, renderQueue } from "./queue.js";
import { renderSynonyms } from "./review.js";
import { renderSaveStatus } from "./save-status.js";
import { formatError, getLanguage, getString } from "./strings.js";

const EXAMPLE_QUERIES = ["医生", "增加", "照", "疒"];
const MAX_FLUSH_WAIT_MS = 2000;
let sources = [];
let sourcesError = null;
// Aborted when the page is rendered again, which removes the listeners and timers of its content.
let renderController = new AbortController();

// Return the source of `kind` ("model" or "thesaurus") that the URL names, or else the first one.
function getSelectedSource(kind) {
  const candidates = sources.filter((source) => source.kind === kind);
  return candidates.find((source) => source.name === getState()[kind]) ?? candidates[0];
}

const createSection = (panelId, content) =>
  createElement("section", { id: panelId }, createElement("h2", {}, getString(panelId)), content);

function createPanel(panelId, renderContent) {
  const body = createElement("div");
  const section = createSection(panelId, body);
  section.setAttribute("aria-busy", true);
  // Defer by one microtask: `body` is then attached to the document, so `clientWidth` is valid.
  Promise.resolve()
    .then(() => renderContent(body.clientWidth))
    .catch((error) => createElement("p", { class: "note" }, formatError(error)))
    .then((content) => {
      body.replaceChildren(content);
      section.removeAttribute("aria-busy");
    });
  return section;
}

// Render the query, with a link for each kind (word, character, component) that `model` resolves it to.
function renderHeading(query, model) {
  const kindLinks = createElement("nav");
  const resolveKind = (queryKind) =>
    requestJson("similar", { q: query.q, query_kind: queryKind, n: 1, source: model.name })
      .then((response) => response.taken_as, () => null);
  if (model) {
    Promise.all([query.query_kind, ...([...query.q].length > 1 ? [] : model.has)].map(resolveKind))
      .then(([currentKind, ...otherKinds]) => kindLinks.append(...[...new Set([...otherKinds, currentKind])]
        .filter((kind) => kind && (kind !== "composed" || kind === currentKind))
        .map((kind) => createElement("a", {
          href: buildSearchUrl(query.q, kind === "composed" ? "word" : kind),
          "aria-current": kind === currentKind,
        }, getString(kind)))));
  }
  return createElement("div", { class: "heading" }, createElement("h1", { lang: "zh" }, renderGlyph(query.q)), kindLinks);
}

function renderResults(query, model, thesaurus) {
  const createColumn = (...panels) => createElement("div", { class: "column" }, panels);
  const isWord = !query.query_kind;
  return [
    renderHeading(query, model),
    createColumn(
      thesaurus && isWord && createSection("synonyms", renderSynonyms(query.q, thesaurus, model, renderController.signal)),
      model && createPanel("neighbours", () => renderNeighbours(query, model)),
    ),
    createColumn(
      createPanel("map", (width) => renderMap(query, model ?? thesaurus, width)),
      createPanel("tree", () => renderComponentTree(query, model ?? thesaurus)),
      model && createSection("analogy", renderAnalogy(model)),
    ),
  ];
}

function renderWelcome(model, thesaurus) {
  const source = model ?? thesaurus;
  const getKind = (text) => (!model || text.length > 1 ? "word" : text === "疒" ? "component" : "char");
  return createElement("div", { class: "welcome" },
    createElement("h1", {}, getString("welcome")),
    createElement("p", {}, getString("examplesPrompt")),
    createElement("p", { class: "examples" }, EXAMPLE_QUERIES.map((text) => createCheckedLink(text, getKind(text), source))),
    thesaurus && createElement("p", {}, createElement("a", { href: buildStateUrl({ view: "queue" }) }, getString("openQueue"))),
    model && createSection("analogy", renderAnalogy(model)));
}

function renderContent(model, thesaurus) {
  const { q: queryText, as: queryKind } = getState();
  if (sourcesError) {
    return [createElement("div", { class: "welcome", role: "alert" },
      createElement("p", {}, formatError(sourcesError)),
      createElement("button", { onclick: loadSources }, getString("retry")))];
  }
  if (thesaurus && isQueueView()) {
    const otherThesauri = sources.filter((source) => source.kind === "thesaurus" && source !== thesaurus);
    return [renderQueue(thesaurus, otherThesauri, renderController.signal)];
  }
  if (!queryText) return [renderWelcome(model, thesaurus)];
  return renderResults({ q: queryText, query_kind: queryKind }, model, thesaurus);
}

function renderHeader(thesaurus) {
  const label = getString("searchPlaceholder");
  const searchInput = createTextInput("q", {
    name: "q", type: "search", value: getState().q, maxlength: 100, placeholder: label, "aria-label": label,
  });
  return [
    createElement("a", { class: "brand", href: buildStateUrl({ view: "", q: "", as: "" }) }, "hanvec"),
    createStateForm({ role: "search" }, { view: "", as: "" },
      searchInput, createElement("button", {}, getString("searchButton"))),
    thesaurus && createElement("a", { href: buildStateUrl({ view: "queue", q: "", as: "" }) }, getString("reviewTitle")),
    createElement("a", { href: buildStateUrl({ lang: getLanguage() === "zh" ? "en" : "zh" }) }, getString("otherLanguage")),
  ].filter(Boolean);
}

function renderPage() {
  renderController.abort();
  renderController = new AbortController();
  const [model, thesaurus] = [getSelectedSource("model"), getSelectedSource("thesaurus")];
  const title = isQueueView() ? getString("reviewTitle") : getState().q;
  const focusedField = document.activeElement?.dataset.field ?? (title ? undefined : "q");
  document.documentElement.lang = getLanguage();
  document.title = title ? `${title} · hanvec` : "hanvec";
  document.querySelector("header").replaceChildren(...renderHeader(thesaurus));
  document.querySelector("main").replaceChildren(...renderContent(model, thesaurus));
  document.querySelector("footer").replaceChildren(...sources.map((source) => createElement("a", {
    href: buildStateUrl({ [source.kind]: source.name, against: "" }),
    "aria-current": source === model || source === thesaurus,
  }, `${getString(source.kind)} ${source.name} · ${source.words.toLocaleString()} ${getString("wordCountUnit")}`)),
  createElement("a", { href: "openapi.json" }, "OpenAPI"));
  renderSaveStatus();
  const focusedElement = document.querySelector(`[data-field="${focusedField}"]`);
  focusedElement?.focus({ preventScroll: true });
  if (focusedElement?.selectionStart === 0) focusedElement.selectionStart = focusedElement.value.length;
}

async function loadSources() {
  [sources, sourcesError] = await requestJson("sources").then((list) => [list, null], (error) => [[], error]);
  renderPage();
}

addEventListener("popstate", renderPage);
addEventListener("click", (event) => {
  const url = event.target.closest("a")?.getAttribute("href");
  if (!url?.startsWith("?") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  navigateTo(url);
  scrollTo(0, 0);
});
// Verdicts from before a reload are sent first, so that the lists include them.
await Promise.race([flushOutbox(), new Promise((resolve) => setTimeout(resolve, MAX_FLUSH_WAIT_MS))]);
loadSources();
