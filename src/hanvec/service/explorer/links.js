// Links to characters and components, which may have no entry in the source and no glyph in a font.

import { buildSearchUrl, createElement, requestJson } from "./page.js";
import { getString } from "./strings.js";

const UNASSIGNED_CHARACTER = "\u{10FFFD}";
const GLYPH_SIZE = 20;
const canvasContext = new OffscreenCanvas(GLYPH_SIZE, GLYPH_SIZE).getContext("2d", { willReadFrequently: true });
let uncheckedLinks = [];

function drawGlyph(text) {
  canvasContext.font = `${GLYPH_SIZE - 4}px ${getComputedStyle(document.body).fontFamily}`;
  canvasContext.clearRect(0, 0, GLYPH_SIZE, GLYPH_SIZE);
  canvasContext.fillText(text, 0, GLYPH_SIZE - 4);
  return canvasContext.getImageData(0, 0, GLYPH_SIZE, GLYPH_SIZE).data.join();
}

/** Return `text`, or its code point if it is one rare character that no installed font can draw. */
export function renderGlyph(text) {
  const isRareCharacter = [...text].length === 1 && !/[\0-\u2e7f\u4e00-\u9fa5]/.test(text);
  if (!isRareCharacter || drawGlyph(text) !== drawGlyph(UNASSIGNED_CHARACTER)) return text;
  return createElement("abbr", { class: "code-point", title: getString("noGlyph") },
    `U+${text.codePointAt(0).toString(16).toUpperCase()}`);
}

async function checkLinks() {
  const links = uncheckedLinks;
  uncheckedLinks = [];
  const requests = links.map(({ text, kind, source }) => ({ q: text, query_kind: kind, n: 1, source: source.name }));
  // After a failure the elements remain plain text.
  const results = await requestJson("similar", requests, "POST").catch(() => []);
  results.forEach(({ error }, index) => {
    const { element, text, kind } = links[index];
    if (!error) element.href = buildSearchUrl(text, kind);
  });
}

/** Create an element for `text` that becomes a link if `source`, which may be undefined, has it as `kind`. */
export function createCheckedLink(text, kind, source) {
  const element = createElement("a", { lang: "zh" }, renderGlyph(text));
  if (source?.has.includes(kind) && uncheckedLinks.push({ element, text, kind, source }) === 1) {
    queueMicrotask(checkLinks);
  }
  return element;
}
