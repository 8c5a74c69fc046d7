// Roles, by https://www.w3.org/TR/html-aam-1.0/ and https://www.w3.org/TR/wai-aria-1.2/.

import { attribute, attributeNames, closest, hasAttribute, hasAttributes, localName, matches } from "../../pagescript/native.js";
import { enclosing, isFrame, isRichText, parentOf } from "./dom.js";

/** Hoisted, since other modules' constants need it whatever the order of joining. @param {string} list */
export function words(list) {
  return new Set(list.split(/\s+/));
}

/** Roles that a person operates. */
export const WIDGETS = words(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio
  scrollbar searchbox slider spinbutton switch tab textbox treeitem`);

const OTHER_ROLES = words(`alert alertdialog application article banner blockquote caption cell code columnheader complementary
  contentinfo definition deletion dialog document emphasis feed figure form generic grid gridcell group heading img insertion
  list listitem log main mark marquee math menu menubar meter navigation none note paragraph progressbar radiogroup region row
  rowgroup rowheader search separator status strong subscript superscript table tablist tabpanel term time timer toolbar
  tooltip tree treegrid`);

const SYNONYMS = new Map([["presentation", "none"], ["image", "img"], ["directory", "list"]]);

const ROLE_BY_TAG = new Map(Object.entries({
  address: "group", article: "article", blockquote: "blockquote", button: "button", caption: "caption", code: "code",
  datalist: "listbox", dd: "definition", del: "deletion", details: "group", dfn: "term", dialog: "dialog", dt: "term",
  em: "emphasis", fieldset: "group", figure: "figure", h1: "heading", h2: "heading", h3: "heading", h4: "heading",
  h5: "heading", h6: "heading", hgroup: "group", hr: "separator", ins: "insertion", main: "main", mark: "mark", math: "math", menu: "list",
  meter: "meter", nav: "navigation", ol: "list", optgroup: "group", option: "option", output: "status", p: "paragraph",
  progress: "progressbar", s: "deletion", search: "search", strong: "strong", sub: "subscript", sup: "superscript",
  table: "table", textarea: "textbox", time: "time", ul: "list",
  // ARIA has no role for these, but a caller must be able to point at them.
  audio: "audio", canvas: "canvas", video: "video",
}));

const ROLE_BY_INPUT_TYPE = new Map(Object.entries({
  button: "button", checkbox: "checkbox", file: "button", hidden: "none", image: "button", number: "spinbutton",
  radio: "radio", range: "slider", reset: "button", search: "searchbox", submit: "button",
}));

const SECTIONS = "article, aside, main, nav, section, [role=article], [role=complementary], [role=main], [role=navigation], [role=region]";

/** Elements that have no name, value or state by their nature. */
const PLAIN_TAGS = words(`a abbr article aside b blockquote br cite code dd dfn div dl dt em footer g h1 h2 h3 h4 h5 h6 header hr i kbd li
  main nav ol p path pre samp section small span strong sub sup tbody td th thead time tr u ul use var`);
const TELLING_ATTRIBUTE = /^(aria-|on|(contenteditable|controls|draggable|inert|role|tabindex|title)$)/;

/**
 * Whether the element's kind and content say all about it: it has no declared role, given name, value or state.
 * Most of a page is plain, and one look spares the dozens of questions that the rules would ask.
 * @type {(element: Element, tag: string) => boolean}
 */
export function isPlain(element, tag) {
  return PLAIN_TAGS.has(tag) && !(hasAttributes(element) && attributeNames(element).some(isTelling));
}

/** @type {(name: string) => boolean} */
const isTelling = (name) => name !== "class" && TELLING_ATTRIBUTE.test(name);

/**
 * An element with no meaning of its own is "generic", and one that has given it up "none".
 * @param {Element} element
 * @returns {string}
 */
export function roleOf(element) {
  const declared = declaredRole(element);
  if (declared && (declared !== "none" || !resistsPresentation(element))) return declared;
  const role = implicitRole(element, localName(element));
  return (role === "generic" || role === "paragraph") && isEditingHost(element) ? "textbox" : role;
}

/** @param {Element} element */
export function isEditingHost(element) {
  const editable = attribute(element, "contenteditable");
  if (editable !== null) return /^(|true|plaintext-only)$/i.test(editable);
  return localName(element) === "body" && isRichText(element);
}

/** @param {Element} element */
function declaredRole(element) {
  const declared = attribute(element, "role");
  if (!declared) return "";
  for (const token of declared.toLowerCase().split(/\s+/)) {
    const role = SYNONYMS.get(token) ?? token;
    if (WIDGETS.has(role) || OTHER_ROLES.has(role)) return role;
  }
  return "";
}

/** https://www.w3.org/TR/wai-aria-1.2/#conflict_resolution_presentation_none @param {Element} element */
function resistsPresentation(element) {
  return matches(element, `a[href], :is(button, input, select, textarea):enabled, summary, [tabindex], [contenteditable],
    [aria-label], [aria-labelledby], [aria-describedby], [aria-live], [aria-owns], [aria-controls]`);
}

/** @type {(element: Element) => boolean} */
const isLabelled = (element) => matches(element, "[aria-label], [aria-labelledby], [title]");

/** The role of a plain element. @type {(element: Element, tag: string) => string} */
export function implicitRole(element, tag) {
  switch (tag) {
    case "a":
    case "area":
      return hasAttribute(element, "href") || hasAttribute(element, "xlink:href") ? "link" : "generic";
    case "input":
      return inputRole(/** @type {HTMLInputElement} */ (element));
    case "select":
      return hasAttribute(element, "multiple") || Number(attribute(element, "size")) > 1 ? "listbox" : "combobox";
    case "img":
      return attribute(element, "alt") === "" && !isLabelled(element) && !resistsPresentation(element) ? "none" : "img";
    case "svg":
      return isLabelled(element) || element.querySelector(":scope > title") ? "img" : "generic";
    case "summary":
      return element.parentElement?.localName === "details" ? "button" : "generic";
    case "header":
    case "footer":
      if (enclosing(parentOf(element), (outer) => matches(outer, SECTIONS))) return "generic";
      return tag === "header" ? "banner" : "contentinfo";
    case "aside":
      return isLabelled(element) || !element.parentElement?.closest("article, aside, nav, section") ? "complementary" : "generic";
    case "frame":
    case "iframe":
    case "object":
      return isFrame(element) ? "iframe" : "generic";
    case "section":
      return isLabelled(element) ? "region" : "generic";
    case "form":
      return isLabelled(element) ? "form" : "generic";
    case "li":
      return element.parentElement && declaredRole(element.parentElement) === "none" ? "none" : "listitem";
    case "thead":
    case "tbody":
    case "tfoot":
    case "tr":
    case "td":
    case "th":
      return tablePartRole(element, tag);
    default:
      return ROLE_BY_TAG.get(tag) ?? "generic";
  }
}

/** @param {HTMLInputElement} input */
function inputRole(input) {
  const { type } = input;
  if (/^(text|search|email|tel|url)$/.test(type) && input.list) return "combobox";
  return ROLE_BY_INPUT_TYPE.get(type) ?? "textbox";
}

/**
 * @param {Element} part
 * @param {string} tag
 */
function tablePartRole(part, tag) {
  const table = closest(part, "table");
  const tableRole = table ? declaredRole(table) : "";
  if (tableRole === "none") return "none";
  if (tag === "td") return tableRole === "grid" || tableRole === "treegrid" ? "gridcell" : "cell";
  if (tag !== "th") return tag === "tr" ? "row" : "rowgroup";
  const scope = part.getAttribute("scope")?.toLowerCase();
  if (scope) return scope.startsWith("row") ? "rowheader" : "columnheader";
  const besideData = [part.previousElementSibling, part.nextElementSibling].some((cell) => cell?.localName === "td" && cell.firstChild);
  return besideData ? "rowheader" : "columnheader";
}
