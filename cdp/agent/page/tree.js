// The accessibility tree, from one walk of the page.

import { MAX_DEPTH, eachChild, enclosing, flowsInline, isInput, isRendered, isVisible, matches, parentOf, rootOf } from "./dom.js";
import { NAMED_BY_CONTENT, Namer } from "./names.js";
import { WIDGETS, isEditingHost, roleOf, words } from "./roles.js";
import { holdsEntry, isWithinEntry, valueOf } from "./states.js";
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
 * @property {Element} element
 * @property {string} role
 * @property {string} name
 * @property {boolean} control A person can operate it.
 * @property {TreeItem[]} children
 * @typedef {TreeNode | string} TreeItem
 *
 * @typedef {object} Surroundings What an element inherits from those around it.
 * @property {number} depth
 * @property {boolean} pointer The cursor is already a pointer.
 * @property {boolean} muted Only controls are listed: the rest is hidden from readers, or told by a name.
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
    this.#visit(root, { depth: 0, pointer: false, muted: false });
    this.#endText();
    return unwrap(this.#items);
  }

  /** @type {(element: Element, around: Surroundings) => void} */
  #visit(element, around) {
    const style = getComputedStyle(element);
    const display = style.display;
    if (display === "none") return;
    this.#elementsLeft--;
    if (this.#exceedsLimit(around.depth)) return;
    const marked = element.hasAttributes();
    if (marked && element.hasAttribute("inert")) return;
    const shown = style.visibility === "visible";
    const role = shown ? roleOf(element) : "none";
    // Each reading of a style is costly, so those that can change nothing are left out.
    const pointer = role === "link" || role === "button" || element.localName === "input" || style.cursor === "pointer";
    const muted = around.muted || (marked && element.getAttribute("aria-hidden") === "true");
    const within = { depth: around.depth + 1, pointer, muted };
    const inline = flowsInline(display);
    const control = shown && (WIDGETS.has(role) || invitesClicks(element, marked, pointer && !around.pointer) || isSealed(element));
    if (element.localName === "label" && shown) this.#standIn(/** @type {HTMLLabelElement} */ (element));

    const open = inline || display.startsWith("table-") || style.contentVisibility !== "hidden";
    const content = () => void (open && this.#content(element, within, shown));
    if (control || role === "iframe" || (!muted && (!UNLISTED.has(role) || (marked && shown && hasOwnLabel(element))))) {
      this.#node(element, role, control, within, content);
    } else if (!this.entries && marked && holdsEntry(element, shown ? role : undefined)) {
      return;
    } else if (inline) {
      content();
    } else {
      this.#block(element, content);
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

  /** @type {(element: Element, within: Surroundings, shown: boolean) => void} */
  #content(element, within, shown) {
    const reads = shown && !within.muted;
    if (reads) this.#text += element.localName === "br" ? " " : this.namer.generated.of(element, "::before");
    eachChild(element, (child) => {
      if (typeof child !== "string") this.#visit(child, within);
      else if (reads) this.#text += child;
    });
    if (reads) this.#text += this.namer.generated.of(element, "::after");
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

  /** A block with no role is listed only if it holds text, which a script may have made clickable. @type {(element: Element, content: () => void) => void} */
  #block(element, content) {
    this.#endText();
    const [start, loose] = [this.#items.length, this.#loose];
    content();
    this.#endText();
    if (this.#loose === loose) return;
    this.#loose = loose;
    this.#items.push({ element, role: "generic", name: "", control: false, children: this.#items.splice(start) });
  }

  /** @type {(element: Element, role: string, control: boolean, within: Surroundings, content: () => void) => void} */
  #node(element, role, control, within, content) {
    this.#endText();
    const [start, loose] = [this.#items.length, this.#loose];
    const entry = holdsEntry(element, role);
    let name = this.namer.given(element);
    if (!name && !entry && (within.muted ? control : NAMED_BY_CONTENT.has(role) && !TABLE_PARTS.has(role))) {
      name = this.namer.content(element);
      within.muted = true;
    }
    if (entry && !this.entries) this.#maskedContent(element, role, within, content);
    else if (role !== "iframe") this.#plainContent(element, role, content);
    this.#endText();
    this.#loose = loose;

    let children = unwrap(this.#items.splice(start));
    if (children.length === 1 && typeof children[0] === "string") {
      if (!name && !entry && TABLE_PARTS.has(role)) name = children[0];
      if (name === children[0]) children = [];
    }
    if (!name && !(TABLE_PARTS.has(role) && children.length)) name = this.namer.hint(element);
    const node = simplified({ element, role: role === "none" ? "generic" : role, name, control, children });
    if (node) this.#items.push(node);
    if (element.localName === "img") this.#imageMap(element);
  }

  /** @type {(element: Element, role: string, content: () => void) => void} */
  #plainContent(element, role, content) {
    if (element instanceof HTMLSelectElement) {
      for (const option of element.options) if (getComputedStyle(option).display !== "none") this.#leaf(option, role === "listbox");
    } else {
      this.#text += (!TABLE_PARTS.has(role) && valueOf(element)) || "";
      content();
    }
  }

  /** @type {(element: Element, role: string, within: Surroundings, content: () => void) => void} */
  #maskedContent(element, role, within, content) {
    if (valueOf(element) ?? tidy(shownText(element, true))) this.#items.push(HIDDEN_VALUE);
    // A combobox may be the wrapper of its own field and list.
    within.muted = true;
    if (role === "combobox" && !isEditingHost(element) && element.localName !== "select") content();
  }

  /** @type {(element: Element, control: boolean) => void} */
  #leaf(element, control) {
    this.#endText();
    const role = roleOf(element);
    this.#items.push({ element, role, name: this.namer.name(element, role), control, children: [] });
  }

  /** A hidden checkbox or file input is still worked through its label. @param {HTMLLabelElement} label */
  #standIn(label) {
    const input = label.control;
    if (input && worksThroughLabel(input) && !isRendered(input) && this.namer.labelsOf(input).find(isRendered) === label)
      this.#leaf(input, true);
  }

  /** @param {Element} image */
  #imageMap(image) {
    const name = image.getAttribute("usemap")?.slice(1);
    if (!name) return;
    for (const area of rootOf(image).querySelectorAll(`map[name="${CSS.escape(name)}"] area[href]`)) this.#leaf(area, true);
  }
}

/** @type {(element: Element) => boolean} */
export const worksThroughLabel = (element) => isInput(element, "checkbox", "radio", "file");

/** @type {(element: Element) => boolean} */
const hasOwnLabel = (element) => element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby");

/**
 * Whether an element without a widget's role shows signs of being one.
 * @param {Element} element
 * @param {boolean} marked It has attributes.
 * @param {boolean} pointer It sets a pointer cursor.
 */
function invitesClicks(element, marked, pointer) {
  if (pointer) return !enclosing(element, (outer) => outer instanceof HTMLLabelElement && outer.control);
  if (!marked || element.localName === "body") return isEditingHost(element);
  const tabIndex = element.getAttribute("tabindex");
  return (
    (tabIndex !== null && Number(tabIndex) >= 0) ||
    matches(element, "[onclick], [ondblclick], [onmousedown], [draggable=true], [controls], a:is([class], [title]):not([name], :empty)") ||
    isEditingHost(element)
  );
}

/** A custom element that is drawn, though it seems empty, has a closed shadow root, which may hold controls. @param {Element} element */
function isSealed(element) {
  if (!element.localName.includes("-") || element.shadowRoot || element.firstElementChild) return false;
  return !element.textContent.trim() && matches(element, ":defined") && element instanceof HTMLElement && isVisible(element);
}

/**
 * Leaves out what says nothing: an empty container, a frame with no size, or the second of two lines for one control.
 * @param {TreeNode} node
 */
function simplified(node) {
  const { element, role, name, control, children } = node;
  if (role === "iframe") return isVisible(element) ? node : null;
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
      const widget = WIDGETS.has(item.role) || holdsEntry(item.element, item.role);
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
