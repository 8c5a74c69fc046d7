// The text that style sheets put before and after elements.

import { assignedSlot, rootNode, shadowRoot, styleOf, styleValue } from "../../pagescript/native.js";
import { flowsInline } from "./dom.js";

/** Asking the browser about one element costs about as much as reading this many rules. */
const RULES_PER_LOOKUP = 8;

export const NO_TEXT = { before: "", after: "" };

/**
 * Reads generated text. Asking about every element would double the cost of a
 * snapshot, so once it pays, the style sheets are searched for the few that may
 * have any. It serves only until the page next runs.
 */
export class GeneratedText {
  #lookups = 0;
  #nextSearch = 8;
  /** @type {Set<Element> | null} */
  #candidates = null;

  /** @param {Element} element */
  around(element) {
    if (this.#candidates) {
      if (!this.#candidates.has(element) && !isStyledByShadow(element)) return NO_TEXT;
    } else if (++this.#lookups === this.#nextSearch) {
      this.#candidates = findCandidates(this.#lookups * RULES_PER_LOOKUP);
      this.#nextSearch *= 4;
    }
    return { before: generatedText(element, "::before"), after: generatedText(element, "::after") };
  }
}

/** Whether the sheets of a shadow tree can reach the element. @type {(element: Element) => boolean} */
const isStyledByShadow = (element) => shadowRoot(element) !== null || assignedSlot(element) !== null || rootNode(element) !== document;

/**
 * The elements that some rule gives content, or null if the sheets are too long, foreign or intricate to tell.
 * @param {number} budget How many rules may be read.
 */
function findCandidates(budget) {
  /** @type {string[]} */
  const selectors = [];
  /** @type {(rules: CSSRuleList, nested: boolean) => boolean} */
  const collect = (rules, nested) =>
    (budget -= rules.length) >= 0 &&
    [...rules].every((rule) => {
      const { style, selectorText, cssRules, styleSheet } = /** @type {CSSStyleRule & CSSImportRule} */ (rule);
      if (style && !/^(|""|none|normal)$/.test(style.content)) {
        if (nested || !selectorText) return false;
        selectors.push(selectorText.replace(/::(before|after)/g, ":is(*)"));
      }
      const inner = cssRules ?? styleSheet?.cssRules;
      return !inner?.length || collect(inner, nested || Boolean(selectorText) || "start" in rule);
    });
  try {
    if (![...document.styleSheets, ...document.adoptedStyleSheets].every((sheet) => collect(sheet.cssRules, false))) return null;
    return new Set(selectors.length ? document.querySelectorAll(selectors.join()) : []);
  } catch {
    return null;
  }
}

/**
 * https://drafts.csswg.org/css-content/#alt
 * @param {Element} element
 * @param {"::before" | "::after"} pseudo
 */
function generatedText(element, pseudo) {
  const style = styleOf(element, pseudo);
  const content = style.content;
  if (!content.includes('"') || styleValue(style, "display") === "none" || styleValue(style, "visibility") !== "visible") return "";
  let text = "";
  let apart = !flowsInline(styleValue(style, "display"));
  for (const [token, quoted] of content.matchAll(/[\w-]+\((?:"(?:\\.|[^"\\])*"|[^)])*\)|"((?:\\.|[^"\\])*)"|\//g)) {
    if (token === "/") [text, apart] = ["", true];
    else if (quoted)
      text += quoted.replace(/\\([\da-f]{1,6}) ?|\\(.)/g, (_, hex, plain) => plain ?? String.fromCodePoint(parseInt(hex, 16)));
  }
  // Icon fonts draw private-use characters, which mean nothing as text.
  text = text.replace(/\p{Co}/gu, "");
  return apart && text ? ` ${text} ` : text;
}
