// The accessibility tree, from one walk of the page.

import { attribute, hasAttribute, localName, matches, styleValue } from "../../pagescript/native.js";
import { MAX_DEPTH, eachChild, enclosing, flowsInline, isInput, isRendered, isVisible, liveStyle, parentOf, rootOf } from "./dom.js";
import { NO_TEXT } from "./generated.js";
import { NAMED_BY_CONTENT, Namer } from "./names.js";
import { WIDGETS, implicitRole, isEditingHost, isPlain, roleOf, words } from "./roles.js";
import { governsDisabling, holdsEntry, isWithinEntry, valueOf } from "./states.js";
import { shorten, shownText, tidy } from "./text.js";

const MAX_ELEMENTS = 250_000;
const MAX_TEXT = 16_000_000;
export const HIDDEN_VALUE = "<value hidden>";

/** Roles that get no line of their own: their content joins their parent's. */
const UNLISTED = words("generic none code emphasis mark rowgroup strong subscript superscript time");
/** Roles whose name would only repeat the lines below them. */
const TABLE_PARTS = words("cell columnheader gridcell row rowheader");

/**
 * @typedef {object} TreeNode
 * @property {Seen} seen
 * @property {string} role
 * @property {string} name
 * @property {boolean} control A person can operate it.
 * @property {TreeItem[]} children
 * @typedef {TreeNode | string} TreeItem
 *
 * @typedef {object} Surroundings What an element hands down to those within it.
 * @property {number} depth
 * @property {boolean} pointer The cursor is already a pointer.
 * @property {boolean} muted Only controls are listed: the rest is hidden from readers, or told by a name.
 * @property {Element | null} governor The nearest element that governs disabling.
 *
 * @typedef {object} Facts What is asked of the browser only once, since each question is costly.
 * @property {Element} element
 * @property {string} tag
 * @property {boolean} plain
 * @property {string} role
 * @property {boolean} shown Its own text is drawn.
 * @property {boolean} open Its content is drawn.
 * @typedef {Facts & Surroundings} Seen
 */

export class Tree {
  /** Which limit cut the tree short, if one did. */
  cut = "";
  /** @type {TreeItem[]} */
  #items = [];
  /** Text that has been read and is not yet an item. */
  #text = "";
  /** Counts the text items that no block has claimed. */
  #loose = 0;
  #elementsLeft = MAX_ELEMENTS;
  #textLeft = MAX_TEXT;

  /** @param {boolean} entries Whether to show text that was typed. */
  constructor(entries) {
    this.entries = entries;
    this.namer = new Namer(entries);
  }

  /** @param {Element} root */
  read(root) {
    const parent = parentOf(root);
    if (!this.entries && parent && root !== document.body && isWithinEntry(parent)) return [HIDDEN_VALUE];
    if (parent && !isRendered(parent)) return [];
    this.#visit(root, { depth: 0, pointer: false, muted: false, governor: enclosing(parent, governsDisabling) });
    this.#endText();
    return unwrap(this.#items);
  }

  /** @type {(element: Element, around: Surroundings) => void} */
  #visit(element, around) {
    const style = liveStyle(element);
    const display = styleValue(style, "display");
    if (display === "none") return;
    this.#elementsLeft--;
    if (this.#exceedsLimit(around.depth)) return;
    const seen = look(element, around, styleValue(style, "visibility") === "visible");
    const { tag, plain, role, shown } = seen;
    if (!plain && hasAttribute(element, "inert")) return;
    const inline = flowsInline(display);
    // Each reading of a style is costly, so those that can change nothing are left out.
    seen.pointer = role === "link" || role === "button" || tag === "input" || styleValue(style, "cursor") === "pointer";
    seen.open = inline || display.startsWith("table-") || styleValue(style, "content-visibility") !== "hidden";
    const control = shown && (WIDGETS.has(role) || invitesClicks(seen, around) || (!plain && isSealed(element)));
    if (tag === "label" && shown) this.#standIn(/** @type {HTMLLabelElement} */ (element), around);

    if (control || role === "iframe" || (!seen.muted && (!UNLISTED.has(role) || (!plain && shown && hasOwnLabel(element))))) {
      this.#node(seen, control);
    } else if (!this.entries && !plain && holdsEntry(element, shown ? role : undefined)) {
      return;
    } else if (inline) {
      this.#content(seen);
    } else {
      this.#block(seen);
    }
  }

  /** @param {number} depth */
  #exceedsLimit(depth) {
    if (depth > MAX_DEPTH) this.cut = `elements nested more than ${MAX_DEPTH} deep are left out`;
    else if (this.#elementsLeft < 0) this.cut = `only the first ${MAX_ELEMENTS} elements are listed`;
    else if (this.#textLeft < 0) this.cut = `only the first ${MAX_TEXT} characters of text are listed`;
    else return false;
    return true;
  }

  /** @param {Seen} seen */
  #content(seen) {
    if (!seen.open) return;
    const { element, tag } = seen;
    const reads = seen.shown && !seen.muted;
    const generated = reads ? this.namer.generated.around(element) : NO_TEXT;
    this.#text += reads && tag === "br" ? " " : generated.before;
    /** @param {Element | string} child */
    const visit = (child) => {
      if (typeof child !== "string") this.#visit(child, seen);
      else if (reads) this.#text += child;
    };
    eachChild(element, visit, tag);
    this.#text += generated.after;
  }

  #endText() {
    if (!this.#text) return;
    const text = shorten(tidy(this.#text), Math.max(this.#textLeft, 0) + 2);
    this.#text = "";
    if (!text) return;
    this.#textLeft -= text.length;
    this.#exceedsLimit(0);
    this.#items.push(text);
    this.#loose++;
  }

  /** A block with no role is listed only if it holds text, which a script may have made clickable. @param {Seen} seen */
  #block(seen) {
    this.#endText();
    const start = this.#items.length;
    const loose = this.#loose;
    this.#content(seen);
    this.#endText();
    if (this.#loose === loose) return;
    this.#loose = loose;
    this.#items.push({ seen, role: "generic", name: "", control: false, children: this.#items.splice(start) });
  }

  /** @type {(seen: Seen, control: boolean) => void} */
  #node(seen, control) {
    this.#endText();
    const start = this.#items.length;
    const loose = this.#loose;
    const { element, role, plain } = seen;
    const inTable = TABLE_PARTS.has(role);
    const entry = !plain && holdsEntry(element, role);
    let name = plain ? "" : this.namer.given(element);
    if (!name && !entry && (seen.muted ? control : !inTable && NAMED_BY_CONTENT.has(role))) {
      name = this.namer.content(element);
      seen.muted = true;
    }
    if (entry && !this.entries) this.#maskedContent(seen);
    else if (seen.tag === "select") this.#options(seen);
    else if (role !== "iframe") {
      this.#text += (!plain && !inTable && valueOf(element)) || "";
      this.#content(seen);
    }
    this.#endText();
    this.#loose = loose;

    let children = unwrap(this.#items.splice(start));
    if (children.length === 1 && typeof children[0] === "string") {
      if (!name && !entry && inTable) name = children[0];
      if (name === children[0]) children = [];
    }
    if (!name && !plain && !(inTable && children.length)) name = this.namer.hint(element);
    const node = simplified({ seen, role: role === "none" ? "generic" : role, name, control, children });
    if (node) this.#items.push(node);
    if (seen.tag === "img") this.#imageMap(seen);
  }

  /** @param {Seen} select */
  #options(select) {
    for (const option of select.element.querySelectorAll("option"))
      if (getComputedStyle(option).display !== "none") this.#leaf(option, select, select.role === "listbox");
  }

  /** @param {Seen} seen */
  #maskedContent(seen) {
    const { element } = seen;
    if (valueOf(element) ?? tidy(shownText(element, true))) this.#items.push(HIDDEN_VALUE);
    // A combobox may be the wrapper of its own field and list.
    seen.muted = true;
    if (seen.role === "combobox" && !isEditingHost(element) && seen.tag !== "select") this.#content(seen);
  }

  /** @type {(element: Element, around: Surroundings, control: boolean) => void} */
  #leaf(element, around, control) {
    this.#endText();
    const seen = { ...look(element, around, true), governor: enclosing(element, governsDisabling) };
    this.#items.push({ seen, role: seen.role, name: this.namer.name(element, seen.role), control, children: [] });
  }

  /** A hidden checkbox or file input is still worked through its label. @type {(label: HTMLLabelElement, around: Surroundings) => void} */
  #standIn(label, around) {
    const input = label.control;
    if (input && worksThroughLabel(input) && !isRendered(input) && this.namer.labelsOf(input).find(isRendered) === label)
      this.#leaf(input, around, true);
  }

  /** @param {Seen} image */
  #imageMap(image) {
    const name = attribute(image.element, "usemap")?.slice(1);
    if (!name) return;
    for (const area of rootOf(image.element).querySelectorAll(`map[name="${CSS.escape(name)}"] area[href]`)) this.#leaf(area, image, true);
  }
}

/** @type {(element: Element, around: Surroundings, shown: boolean) => Seen} */
function look(element, around, shown) {
  const tag = localName(element);
  const plain = isPlain(element, tag);
  const role = !shown ? "none" : plain ? implicitRole(element, tag) : roleOf(element);
  const muted = around.muted || (!plain && attribute(element, "aria-hidden") === "true");
  const governor = !plain && governsDisabling(element) ? element : around.governor;
  return { element, tag, plain, role, shown, open: true, depth: around.depth + 1, pointer: false, muted, governor };
}

/** @type {(element: Element) => boolean} */
export const worksThroughLabel = (element) => isInput(element, "checkbox", "radio", "file");

/** @type {(element: Element) => boolean} */
const hasOwnLabel = (element) => hasAttribute(element, "aria-label") || hasAttribute(element, "aria-labelledby");

/** Whether an element without a widget's role shows signs of being one. @type {(seen: Seen, around: Surroundings) => boolean} */
function invitesClicks({ element, tag, plain, pointer }, around) {
  if (pointer && !around.pointer) return !enclosing(element, (outer) => outer instanceof HTMLLabelElement && outer.control);
  if (tag === "a" && matches(element, ":is([class], [title]):not([name], :empty)")) return true;
  if (plain) return false;
  if (tag === "body") return isEditingHost(element);
  const tabIndex = attribute(element, "tabindex");
  return (
    (tabIndex !== null && Number(tabIndex) >= 0) ||
    matches(element, "[onclick], [ondblclick], [onmousedown], [draggable=true], [controls]") ||
    isEditingHost(element)
  );
}

/** A custom element that is drawn, though it seems empty, has a closed shadow root, which may hold controls. @param {Element} element */
function isSealed(element) {
  if (!localName(element).includes("-") || element.shadowRoot || element.firstElementChild) return false;
  return !element.textContent.trim() && matches(element, ":defined") && element instanceof HTMLElement && isVisible(element);
}

/**
 * Leaves out what says nothing: an empty container, a frame with no size, or the second of two lines for one control.
 * @param {TreeNode} node
 */
function simplified(node) {
  const { seen, role, name, control, children } = node;
  if (role === "iframe") return isVisible(seen.element) ? node : null;
  if (!name && !control && !children.length && /^(paragraph|list|listitem|group|term|definition)$/.test(role)) return null;
  const only = children.length === 1 ? children[0] : "";
  if (!control || typeof only === "string" || !only.control) return node;
  if (role === "generic" && !name && WIDGETS.has(only.role)) return only;
  return only.role === "generic" && only.name === name ? { ...node, children: only.children } : node;
}

/** Drops a wrapper that is all there is. @param {TreeItem[]} items */
function unwrap(items) {
  const only = items.length === 1 ? items[0] : "";
  return typeof only !== "string" && only.role === "generic" && !only.control && !only.name ? only.children : items;
}

/**
 * The controls and frames among the items, in order. One without a name takes its text as one.
 * @param {TreeItem[]} items
 * @param {TreeNode[]} found
 */
export function controlsIn(items, found = []) {
  for (const item of items) {
    if (typeof item === "string") continue;
    if (item.control || item.role === "iframe") {
      const widget = WIDGETS.has(item.role) || holdsEntry(item.seen.element, item.role);
      const name = item.name || (widget ? "" : shorten(leadingText(item.children, 100).trim(), 100));
      const children = item.children.filter((child) => (typeof child === "string" ? widget : child.role === "option" && !child.control));
      found.push({ ...item, name, children });
    }
    controlsIn(item.children, found);
  }
  return found;
}

/** @type {(items: TreeItem[], length: number) => string} */
function leadingText(items, length) {
  let text = "";
  for (const item of items) {
    if (text.length > length) break;
    text += typeof item === "string" ? `${item} ` : item.name ? `${item.name} ` : leadingText(item.children, length - text.length);
  }
  return text;
}
