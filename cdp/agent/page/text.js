// Text as a reader meets it.

import { MAX_DEPTH, eachChild, flowsInline, isElement, isRendered, isText } from "./dom.js";
import { holdsEntry } from "./states.js";

/** Collapses white space, and drops what has no width. @param {string} text */
export function tidy(text) {
  return (/[^\S ]| {2}|[\u200b\u00ad]/.test(text) ? text.replace(/[\u200b\u00ad]/g, "").replace(/\s+/g, " ") : text).trim();
}

/** @type {(text: string, length: number) => string} */
export const shorten = (text, length) => (text.length > length ? text.slice(0, length - 1).toWellFormed() + "…" : text);

/**
 * The text that an element shows, untidied, with a line break between blocks.
 * @param {Element} root
 * @param {boolean} entries Whether to include text that may have been typed.
 */
export function shownText(root, entries) {
  let text = "";
  /** @type {(element: Element, depth: number) => void} */
  const read = (element, depth) => {
    const style = getComputedStyle(element);
    const display = style.display;
    if (display === "none" || depth > MAX_DEPTH || (!entries && holdsEntry(element))) return;
    const edge = flowsInline(display) && element.localName !== "br" ? "" : "\n";
    const shown = style.visibility === "visible";
    text += edge;
    if (style.contentVisibility === "hidden") return;
    eachChild(element, (child) => {
      if (isElement(child)) read(child, depth + 1);
      else if (shown && isText(child)) text += child.data.replace(/\s+/g, " ");
    });
    text += edge;
  };
  if (isRendered(root)) read(root, 0);
  return text;
}

/**
 * The text that a style sheet puts before or after an element.
 * https://drafts.csswg.org/css-content/#alt
 * @param {Element} element
 * @param {"::before" | "::after"} pseudo
 */
export function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const content = style.content;
  if (!content.includes('"') || style.display === "none" || style.visibility !== "visible") return "";
  let text = "";
  let apart = !flowsInline(style.display);
  for (const [token, quoted] of content.matchAll(/[\w-]+\((?:"(?:\\.|[^"\\])*"|[^)])*\)|"((?:\\.|[^"\\])*)"|\//g)) {
    if (token === "/") [text, apart] = ["", true];
    else if (quoted) text += quoted.replace(/\\([\da-f]{1,6}) ?|\\(.)/g, (_, hex, plain) => plain ?? String.fromCodePoint(parseInt(hex, 16)));
  }
  // Icon fonts draw private-use characters, which mean nothing as text.
  text = text.replace(/\p{Co}/gu, "");
  return apart && text ? ` ${text} ` : text;
}
