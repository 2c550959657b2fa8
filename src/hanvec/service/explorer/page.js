// URL state, API requests and DOM construction. Strings are inserted as text nodes, never as HTML.

const REQUEST_TIMEOUT_MS = 60_000;
// The unsubmitted text of each input, which outlives the element.
const draftByField = new Map();

/** Return the page state: the parameters of the current URL's query string. */
export const getState = () => Object.fromEntries(new URLSearchParams(location.search));

// Parameters with a falsy value are omitted.
const buildQueryString = (parameters) =>
  new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));

/** Return the relative URL of the current state with `overrides` applied; "" removes a parameter. */
export const buildStateUrl = (overrides) => `?${buildQueryString({ ...getState(), ...overrides })}`;

/**
 * Request `api/<route>` and return the response.
 * `parameters` is the query string of a GET request, and the JSON body for any other `method`.
 * @throws {Error} With the fields of the error response and its `status`, if that is not 2xx, or
 * with `isOffline` if there is no response.
 */
export async function requestApi(route, parameters = {}, method = "GET") {
  const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
  const response = await (method === "GET"
    ? fetch(`api/${route}?${buildQueryString(parameters)}`, { signal })
    : fetch(`api/${route}`, {
        method,
        signal,
        headers: { "content-type": "application/json" },
        body: JSON.stringify(parameters),
      })).catch((error) => Promise.reject(Object.assign(error, { isOffline: true })));
  if (response.ok) return response;
  // A proxy's error page is not JSON.
  const responseBody = await response.json().catch(() => ({}));
  throw Object.assign(new Error(responseBody.error), responseBody, { status: response.status });
}

/** Return the parsed JSON response of `requestApi`. */
export const requestJson = async (...parameters) => (await requestApi(...parameters)).json();

function populateElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

/**
 * Create an HTML element. Keys of `attributes` that start with "on" set event handlers.
 * Undefined attributes and falsy `children` are skipped, and arrays of children are flattened.
 */
export const createElement = (tag, attributes = {}, ...children) =>
  populateElement(document.createElement(tag), attributes, children);

/** Create an SVG element. The parameters are those of `createElement`. */
export const createSvgElement = (tag, attributes = {}, ...children) =>
  populateElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Return the relative URL that searches for `text` as `kind`: "word", "char" or "component". */
export const buildSearchUrl = (text, kind) => buildStateUrl({ view: "", q: text, as: kind === "word" ? "" : kind });

/** Create a link that displays `text` and searches for it as `kind`. */
export const createSearchLink = (text, kind = "word") =>
  createElement("a", { href: buildSearchUrl(text, kind), lang: "zh" }, text);

/** Push `url` onto the history and dispatch "popstate", which renders the page again. */
export function navigateTo(url) {
  history.pushState(null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Create an input whose unsubmitted text and focus are restored, by `field`, when the page is rendered. */
export function createTextInput(field, attributes) {
  const input = createElement("input", {
    ...attributes, "data-field": field, autocomplete: "off", oninput: () => draftByField.set(field, input.value),
  });
  input.value = draftByField.get(field) ?? input.value;
  return input;
}

/** Return the trimmed text of an input of `createTextInput`, and clear it. */
export function takeInputValue(input) {
  const value = input.value.trim();
  input.value = "";
  draftByField.delete(input.dataset.field);
  return value;
}

/** Create a form that, on submit, writes its trimmed fields and `stateOverrides` to the URL state. */
export function createStateForm(attributes, stateOverrides, ...children) {
  const handleSubmit = (event) => {
    event.preventDefault();
    const fields = [...new FormData(event.target)].map(([name, value]) => [name, value.trim()]);
    for (const { dataset } of event.target.elements) draftByField.delete(dataset.field);
    navigateTo(buildStateUrl({ ...Object.fromEntries(fields), ...stateOverrides }));
  };
  return createElement("form", { ...attributes, onsubmit: handleSubmit }, ...children);
}
