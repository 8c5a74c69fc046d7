// Accessible names, by https://www.w3.org/TR/accname-1.2/#computation-steps.

import { attribute, hasAttribute, hasAttributes, localName, styleValue } from "../../pagescript/native.js";
import { MAX_DEPTH, eachChild, flowsInline, isInput, isRendered, isRichText, liveStyle, referencedBy, rootOf } from "./dom.js";
import { GeneratedText } from "./generated.js";
import { isPlain, roleOf, words } from "./roles.js";
import { holdsEntry, isTextField, valueOf } from "./states.js";
import { tidy } from "./text.js";

export const NAMED_BY_CONTENT = words(`button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox
  menuitemradio option radio row rowheader switch tab tooltip treeitem`);

const LABELABLE = words("button input meter output progress select textarea");
const CAPTION_BY_TAG = new Map([
  ["fieldset", "legend"],
  ["figure", "figcaption"],
  ["table", "caption"],
  ["svg", "title"],
]);
/** A submenu or subtree is no part of the name of the item that opens it. */
const NESTED_LISTS = words("group menu tree");

/**
 * @typedef {object} Path How the element being read was reached.
 * @property {Element} root The element being named.
 * @property {Element[]} used Elements that have already given their text.
 * @property {boolean} referenced Through aria-labelledby, which is followed only once.
 * @property {boolean} hidden From a hidden label, all of whose content counts.
 */

/** Names elements. It remembers their labels, so it serves only until the page next runs. */
export class Namer {
  /** @type {Map<Node, Map<Element, HTMLLabelElement[]>>} */
  #labels = new Map();
  #depth = 0;
  generated = new GeneratedText();
  /** Set when entered text has been left out of a name. */
  withheld = false;

  /** @param {boolean} entries Whether names may include text that was typed. */
  constructor(entries) {
    this.entries = entries;
  }

  /**
   * @param {Element} element
   * @param {string} role
   */
  name(element, role) {
    return this.given(element) || (NAMED_BY_CONTENT.has(role) && this.content(element)) || this.hint(element);
  }

  /** The name that the author gave: by reference, attribute, label or caption. @param {Element} element */
  given(element) {
    const path = pathFrom(element);
    return tidy(this.#referenced(element, path)) || tidy(attribute(element, "aria-label") ?? "") || tidy(this.#native(element, path));
  }

  /** @param {Element} element */
  content(element) {
    return this.#withholds(isRichText(element)) ? "" : tidy(this.#children(element, pathFrom(element), true));
  }

  /** The name of last resort. @param {Element} element */
  hint(element) {
    if (!hasAttributes(element)) return "";
    const placeholder = isTextField(element) ? attribute(element, "placeholder") : null;
    const title = attribute(element, "title");
    // Some fields repeat their value as a tooltip.
    const repeats = title && holdsEntry(element) && title === (valueOf(element) ?? element.textContent);
    return tidy((!repeats && title) || placeholder || attribute(element, "aria-placeholder") || "");
  }

  /** The text of each thing that labels the element. @param {Element} element */
  labelTexts(element) {
    const labels = [...referencedBy(element, "aria-labelledby"), ...this.labelsOf(element)];
    if (!labels.length && !hasAttribute(element, "aria-label")) return [];
    return [this.given(element), ...labels.map((label) => tidy(this.#labelText([label], pathFrom(element))))];
  }

  /**
   * The browser's own list of labels costs a search of the page for each control.
   * @param {Element} element
   */
  labelsOf(element) {
    const tag = localName(element);
    if (!LABELABLE.has(tag) && !tag.includes("-")) return [];
    const root = rootOf(element);
    let index = this.#labels.get(root);
    if (!index) {
      index = Map.groupBy(root.querySelectorAll("label"), (label) => label.control ?? /** @type {Element} */ (label));
      this.#labels.set(root, index);
    }
    return index.get(element) ?? [];
  }

  /** @param {boolean} entered */
  #withholds(entered) {
    if (!entered || this.entries) return false;
    return (this.withheld = true);
  }

  /** @type {(element: Element, path: Path) => string} */
  #referenced(element, path) {
    if (path.referenced || !hasAttribute(element, "aria-labelledby")) return "";
    const labels = referencedBy(element, "aria-labelledby");
    const text = this.#labelText(labels, { ...path, referenced: true });
    if (text.trim()) path.used.push(...labels);
    return text;
  }

  /** @type {(labels: Element[], path: Path) => string} */
  #labelText(labels, path) {
    const read = (/** @type {Element} */ label) => {
      if (label !== path.root && this.#withholds(isRichText(label))) return "";
      const hidden = path.hidden || !isRendered(label) || label.closest("[aria-hidden=true]") !== null;
      return this.#text(label, { ...path, hidden });
    };
    return labels.map(read).join(" ");
  }

  /** What the markup offers. https://www.w3.org/TR/html-aam-1.0/#accname-computation @type {(element: Element, path: Path) => string} */
  #native(element, path) {
    const tag = localName(element);
    if (tag === "img" || tag === "area") return attribute(element, "alt") ?? "";
    if (tag === "option" || tag === "optgroup") return attribute(element, "label") ?? "";
    const captionTag = CAPTION_BY_TAG.get(tag);
    const caption = captionTag && element.querySelector(`:scope > ${captionTag}`);
    if (caption) return tag === "svg" ? caption.textContent : this.#text(caption, path);
    const labels = this.labelsOf(element);
    const labelled =
      labels.length && !path.used.includes(element) ? this.#labelText(labels, { ...path, used: [...path.used, element] }) : "";
    return labelled.trim() || (element instanceof HTMLInputElement ? inputCaption(element) : "");
  }

  /** The text that an element gives to another's name. @type {(element: Element, path: Path) => string} */
  #text(element, path) {
    const style = liveStyle(element);
    const display = styleValue(style, "display");
    const tag = localName(element);
    const plain = isPlain(element, tag);
    if (!path.hidden && (display === "none" || (!plain && attribute(element, "aria-hidden") === "true"))) return "";
    const shown = path.hidden || styleValue(style, "visibility") === "visible";
    const own = shown && !plain ? this.#ownText(element, path) : null;
    if (own !== null) return ` ${own} `;
    const content = this.#children(element, path, shown);
    const title = shown && !plain && !content.trim() && attribute(element, "title");
    if (title) return ` ${title} `;
    return flowsInline(display) && tag !== "br" ? content : ` ${content} `;
  }

  /** What stands in for the element's content, or null. @type {(element: Element, path: Path) => string | null} */
  #ownText(element, path) {
    const referenced = this.#referenced(element, path);
    if (referenced.trim()) return referenced;
    const role = roleOf(element);
    if (element !== path.root || isRichText(element)) {
      if (this.#withholds(holdsEntry(element, role))) return "";
      const value = role === "listbox" ? chosenText(element) : valueOf(element);
      if (value !== null) return value;
      if (holdsEntry(element, role)) return null;
      if (NESTED_LISTS.has(role) && !path.referenced && /item/.test(roleOf(path.root))) return "";
    }
    if (role === "none") return null;
    return attribute(element, "aria-label")?.trim() || this.#native(element, path).trim() || null;
  }

  /** @type {(element: Element, path: Path, shown: boolean) => string} */
  #children(element, path, shown) {
    if (this.#depth >= MAX_DEPTH / 2) return "";
    this.#depth++;
    const generated = this.generated.around(element);
    let text = generated.before;
    eachChild(element, (child) => {
      if (typeof child === "string") text += shown ? child : "";
      else if (child !== path.root && !path.used.includes(child)) text += this.#text(child, path);
    });
    this.#depth--;
    return text + generated.after;
  }
}

/** @type {(root: Element) => Path} */
const pathFrom = (root) => ({ root, used: [], referenced: false, hidden: false });

/** @param {Element} listbox */
function chosenText(listbox) {
  return valueOf(listbox) ?? [...listbox.querySelectorAll("[aria-selected=true]")].map((option) => option.textContent).join(" ");
}

/** The words that the browser draws on a button. @param {HTMLInputElement} input */
function inputCaption(input) {
  if (isInput(input, "image")) return input.alt || input.getAttribute("value") || input.title || "Submit";
  if (isInput(input, "file")) return input.title || "Choose File";
  if (!isInput(input, "button", "submit", "reset")) return "";
  return input.getAttribute("value") ?? { submit: "Submit", reset: "Reset" }[input.type] ?? "";
}
