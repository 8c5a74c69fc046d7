// Text as a reader meets it.

import { localName, styleValue } from "../../pagescript/native.js";
import { MAX_DEPTH, allElements, eachChild, flowsInline, isRendered, liveStyle } from "./dom.js";
import { holdsEntry } from "./states.js";

/** Collapses white space, and drops what has no width. @param {string} text */
export function tidy(text) {
  const trimmed = text.trim();
  if (!trimmed || !/[^\S ]| {2}|[\u200b\u00ad]/.test(trimmed)) return trimmed;
  return trimmed.replace(/[\u200b\u00ad]/g, "").replace(/\s{2,}|[^\S ]/g, " ").trim();
}

/** @type {(text: string, length: number) => string} */
export const shorten = (text, length) => (text.length > length ? text.slice(0, length - 1).toWellFormed() + "\u2026" : text);

/**
 * The text that an element shows, untidied, with a line break between blocks.
 * @param {Element} root
 * @param {boolean} entries Whether to include text that may have been typed.
 */
export function shownText(root, entries) {
  let text = "";
  /** @type {(element: Element, depth: number) => void} */
  const read = (element, depth) => {
    const style = liveStyle(element);
    const display = styleValue(style, "display");
    if (display === "none" || depth > MAX_DEPTH || (!entries && holdsEntry(element))) return;
    const edge = flowsInline(display) && localName(element) !== "br" ? "" : "\n";
    const shown = styleValue(style, "visibility") === "visible";
    text += edge;
    if (styleValue(style, "content-visibility") === "hidden") return;
    eachChild(element, (child) => {
      if (typeof child !== "string") read(child, depth + 1);
      else if (shown) text += child.replace(/\s+/g, " ");
    });
    text += edge;
  };
  if (isRendered(root)) read(root, 0);
  return text;
}

/**
 * Whether an element shows some text. The browser's own reading is tried first:
 * it is far quicker, but blind to shadow trees and changed by text-transform.
 * @param {Element} element
 * @param {string} text Tidied.
 */
export function showsText(element, text) {
  if (!isRendered(element)) return false;
  if (tidy(/** @type {HTMLElement} */ (element).innerText ?? "").includes(text)) return true;
  const doubtful =
    !(element instanceof HTMLElement) ||
    tidy(element.textContent).includes(text) ||
    [element, ...allElements(element)].some((inner) => inner.shadowRoot || inner.localName === "slot");
  return doubtful && tidy(shownText(element, true)).includes(text);
}
