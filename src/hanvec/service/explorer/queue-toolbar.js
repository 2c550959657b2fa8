// The controls above the queue: its filters, which are URL state, its downloads and its progress.

import {
  buildStateUrl, createElement, createStateForm, createTextInput, getState, requestApi,
} from "./page.js";
import { addNotice } from "./save-status.js";
import { formatError, getString } from "./strings.js";
import { getAuthor, setAuthor } from "./verdict-rows.js";

const RELATIONS = ["synonym", "abbreviation", "alias", "variant", "sibling", "antonym", "broader", "narrower", "related"];

/** Return the parameters of the queue route that the URL state selects. */
export function getQueueFilters(thesaurus) {
  const { view, status = "unreviewed", term, section, relation, change, against, threshold } = getState();
  const filters = { source: thesaurus.name, status: status === "all" ? "" : status, term };
  return view === "terms" ? { ...filters, kind: "terms" } : { ...filters, section, relation, change, against, threshold };
}

// Each option is a value, or a value and its label.
function createSelect(name, options, selectedValue = getState()[name] ?? "") {
  const select = createElement("select",
    { name, "data-field": name, "aria-label": getString(name), onchange: () => select.form.requestSubmit() },
    options.map((option) => {
      const [value, label] = Array.isArray(option) ? option : [option, getString(option)];
      return createElement("option", { value, selected: value === selectedValue ? "" : undefined }, label);
    }));
  return select;
}

/** Render the filters. The option to show changes is hidden until `showChangeFilter` is called. */
export function renderFilters(thesaurus, otherThesauri) {
  const { view, status = "unreviewed", term, threshold } = getState();
  const isTerms = view === "terms";
  const statuses = ["unreviewed", "accept", ...(isTerms ? [] : ["one-way"]), "reject", "all"];
  const changeSelect = createSelect("change", [["", getString("anyChange")], "added", "dropped"]);
  changeSelect.hidden = !getState().change;
  const form = createStateForm({ class: "filters" }, {},
    createTextInput("term", {
      name: "term", type: "search", value: term, maxlength: 100,
      placeholder: getString("termFilter"), "aria-label": getString("termFilter"),
    }),
    createSelect("status", statuses.map((value) => [value, getString(`status_${value}`)]), status),
    !isTerms && [
      createSelect("section", [["", getString("anySection")], "export", "omitted", "near_miss"]),
      createSelect("relation", [["", getString("anyRelation")], ...RELATIONS]),
      otherThesauri.length > 0 && createSelect("against", [
        ["", getString("againstLastBuild")], ...otherThesauri.map(({ name }) => [name, getString("againstSource", name)]),
      ]),
      changeSelect,
      createTextInput("threshold", {
        name: "threshold", type: "number", step: "any", value: threshold,
        placeholder: getString("threshold"), "aria-label": getString("threshold"), title: getString("threshold"),
      }),
    ],
    createElement("button", {}, getString("applyFilters")));
  return { form, showChangeFilter: () => (changeSelect.hidden = false) };
}

// The file is fetched first, so that an error is displayed instead of being saved as the export.
async function downloadExport(parameters, filename) {
  try {
    const href = URL.createObjectURL(await (await requestApi("export", parameters)).blob());
    createElement("a", { href, download: filename }).click();
    URL.revokeObjectURL(href);
  } catch (error) {
    addNotice(() => formatError(error));
  }
}

/** Render the tabs, the reviewer's name and the downloads. `canDownload()` may refuse a download. */
export function renderQueueHeading(thesaurus, canDownload) {
  const { view, threshold } = getState();
  const createTab = (name) => createElement("a", {
    href: buildStateUrl({ view: name, status: "" }), "aria-current": name === view,
  }, getString(`tab_${name}`));
  const createDownload = (labelKey, filename, parameters) => createElement("button", {
    onclick: () => canDownload() && downloadExport({ source: thesaurus.name, threshold, ...parameters }, filename),
  }, getString(labelKey));
  return createElement("div", { class: "heading" },
    createElement("h1", {}, getString("reviewTitle")),
    createElement("nav", {}, createTab("queue"), createTab("terms")),
    createElement("div", { class: "downloads" },
      createElement("input", {
        value: getAuthor(), maxlength: 100, placeholder: getString("author"), "aria-label": getString("author"),
        oninput: (event) => setAuthor(event.target.value),
      }),
      createElement("span", { class: "note" }, getString("download")),
      createDownload("downloadSolr", "synonyms.txt", {}),
      createDownload("downloadAccepted", "synonyms-accepted.txt", { accepted_only: true }),
      createDownload("downloadSheet", "synonyms.tsv", { format: "tsv" })));
}

/** Render the progress that the queue route's `response` reports. */
export function renderProgress({ counts, total }) {
  const isTerms = getState().view === "terms";
  const reviewedCount = counts.accepted + counts.one_way + counts.rejected;
  return [
    createElement("progress", { value: reviewedCount, max: reviewedCount + counts.exported_unreviewed || 1 }),
    createElement("strong", {},
      getString(isTerms ? "termProgress" : "pairProgress", counts.exported_unreviewed, counts.exported)),
    createElement("span", { class: "note" },
      getString("verdictCounts", counts.accepted + counts.one_way, counts.rejected, total)),
  ];
}
