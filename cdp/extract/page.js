// Reads a document out as HTML or text.

import { attribute, attributeNames, checkVisibility, firstChild, hasAttributes, localName, nextSibling, nodeType, shadowRoot, textContent } from "../pagescript/native.js";

/** Elements that show nothing that a reader wants. */
const SILENT = new Set(["script", "style", "noscript", "template", "svg", "canvas", "iframe", "object"]);
/** Elements that have no end tag. That of a br would be read as a second one. */
const VOID = new Set(["br", "hr", "img", "input", "wbr"]);
/** Attributes that Markdown, or finding the main content, has a use for. */
const KEPT = new Set(["class", "id", "role", "alt", "title", "colspan", "rowspan", "start", "lang"]);
const SPECIAL = /[&<"]/g;
const VISIBLY = { visibilityProperty: true };
const [ELEMENT, TEXT] = [Node.ELEMENT_NODE, Node.TEXT_NODE];

/** @param {string} text */
function escape(text) {
  return text.replace(SPECIAL, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * @param {any} element
 * @param {string} tag
 */
function attributesOf(element, tag) {
  let written = "";
  for (const name of attributeNames(element)) {
    const isAddress = name === "href" ? tag === "a" : name === "src" && tag === "img";
    const value = isAddress ? element[name] : KEPT.has(name) && attribute(element, name);
    if (value && !(name === "src" && value.startsWith("data:"))) written += ` ${name}="${escape(value)}"`;
  }
  return written;
}

/**
 * Returns the children of an element as they are drawn, through shadow roots and slots.
 * @param {Element} element
 * @param {string} tag
 * @returns {string}
 */
function visibleChildren(element, tag) {
  const assigned = tag === "slot" && element instanceof HTMLSlotElement && element.assignedNodes();
  if (assigned && assigned.length > 0) return Array.from(assigned, visible).join("");
  let written = "";
  for (let child = firstChild(shadowRoot(element) ?? element); child; child = nextSibling(child)) written += visible(child);
  return written;
}

/**
 * Returns what is visible of a node, as HTML.
 * @param {any} node
 * @returns {string}
 */
function visible(node) {
  const type = nodeType(node);
  if (type !== ELEMENT) return type === TEXT ? escape(textContent(node)) : "";
  const tag = localName(node);
  if (SILENT.has(tag) || (!checkVisibility(node, VISIBLY) && getComputedStyle(node).display !== "contents")) return "";
  const start = hasAttributes(node) ? `<${tag}${attributesOf(node, tag)}>` : `<${tag}>`;
  return VOID.has(tag) ? start : `${start}${visibleChildren(node, tag)}</${tag}>`;
}

export const library = () => ({
  html() {
    const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
    return doctype + (document.documentElement?.outerHTML ?? "");
  },

  text() {
    return document.body?.innerText ?? document.documentElement?.textContent ?? "";
  },

  visibleHTML() {
    const root = document.body ?? document.documentElement;
    return `<title>${escape(document.title)}</title>${root ? visible(root) : ""}`;
  },
});
