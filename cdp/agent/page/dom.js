// The page as it is drawn: the flat tree, in which shadow roots and slots are
// resolved, and what of it can be seen.

import {
  attribute,
  checkVisibility,
  childElementCount,
  firstChild,
  hasAttribute,
  localName,
  nextSibling,
  nodeType,
  shadowRoot,
  styleOf,
  textContent,
} from "../../pagescript/native.js";

/** How deep any walk goes. */
export const MAX_DEPTH = 1000;

/** Elements whose children are never drawn as page content. */
const CHILDLESS = new Set(
  "area audio canvas desc embed head iframe img input meter metadata noscript progress script style template textarea title video defs symbol".split(
    " ",
  ),
);

/** @type {WeakMap<Element, CSSStyleDeclaration>} */
const styles = new WeakMap();

/** The browser keeps such an object up to date, and making one costs more than reading it. @param {Element} element */
export function liveStyle(element) {
  let style = styles.get(element);
  if (!style) styles.set(element, (style = styleOf(element)));
  return style;
}

/** @param {Node} node @returns {node is Element} */
export const isElement = (node) => node.nodeType === 1;

/** @param {Node} node @returns {node is Text} */
export const isText = (node) => node.nodeType === 3;

/**
 * Visits the elements and the runs of text that are drawn directly within an element.
 * @param {Element} element
 * @param {(child: Element | string) => void} visit
 */
export function eachChild(element, visit, tag = localName(element)) {
  if (CHILDLESS.has(tag)) return;
  const assigned = tag === "slot" && element instanceof HTMLSlotElement && element.assignedNodes();
  const shadow = shadowRoot(element);
  if (assigned && assigned.length) {
    for (const child of assigned) visitNode(child, visit);
  } else if (tag === "details" && !hasAttribute(element, "open")) {
    const summary = element.querySelector(":scope > summary");
    if (summary) visit(summary);
  } else if (shadow || childElementCount(element)) {
    for (let child = firstChild(shadow ?? element); child; child = nextSibling(child)) visitNode(child, visit);
  } else {
    // This spares the browser making an object for each text node.
    visit(textContent(element));
  }
}

/** @type {(node: Node, visit: (child: Element | string) => void) => void} */
function visitNode(node, visit) {
  const type = nodeType(node);
  if (type === 1) visit(/** @type {Element} */ (node));
  else if (type === 3) visit(textContent(node));
}

/**
 * @param {Element} element
 * @returns {Element | null}
 */
export function parentOf(element) {
  return element.assignedSlot ?? element.parentElement ?? /** @type {ShadowRoot | null} */ (element.parentNode)?.host ?? null;
}

/**
 * The element or its nearest ancestor that passes the test.
 * @param {Element | null} element
 * @param {(element: Element) => unknown} test
 */
export function enclosing(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

/** @type {(outer: Element, inner: Element | null) => boolean} */
export const encloses = (outer, inner) => enclosing(inner, (element) => element === outer) !== null;

/** @type {(element: Element) => Document | ShadowRoot} */
export const rootOf = (element) => /** @type {Document | ShadowRoot} */ (element.getRootNode());

/**
 * Every element, those in open shadow roots too, in document order.
 * @param {ParentNode} root
 * @param {Element[]} found
 */
export function allElements(root = document, found = []) {
  const elements = root.querySelectorAll("*");
  for (let i = 0, count = elements.length; i < count; i++) {
    const element = elements[i];
    found.push(element);
    const shadow = shadowRoot(element);
    if (shadow) allElements(shadow, found);
  }
  return found;
}

/**
 * The elements that an attribute lists by id.
 * @param {Element} element
 * @param {string} name
 */
export function referencedBy(element, name) {
  const ids = attribute(element, name);
  return ids ? ids.split(/\s+/).flatMap((id) => rootOf(element).getElementById(id) ?? []) : [];
}

export function focusedElement() {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  return focused;
}

/** @type {(element: Element) => boolean} */
export const isFrame = (element) =>
  /^i?frame$/.test(localName(element)) || (element instanceof HTMLObjectElement && element.contentWindow !== null);

/** @type {(element: Element) => boolean} */
export const isRichText = (element) => /** @type {HTMLElement} */ (element).isContentEditable === true;

/** @type {(element: Element, ...types: string[]) => boolean} */
export const isInput = (element, ...types) => element instanceof HTMLInputElement && types.includes(element.type);

/** @type {(display: string) => boolean} */
export const flowsInline = (display) => display === "inline" || display === "contents";

/**
 * Whether the element takes part in the layout and is not hidden by style, whatever its size.
 * @param {Element} element
 * @returns {boolean}
 */
export function isRendered(element) {
  if (checkVisibility(element, { visibilityProperty: true })) return true;
  const owner = localName(element) === "area" ? imageOf(element) : element.closest("select");
  if (owner && owner !== element) return isRendered(owner);
  const parent = parentOf(element);
  return parent !== null && getComputedStyle(element).display === "contents" && isRendered(parent);
}

/**
 * The boxes in which the element is drawn: its own, or if it has none, those of what spills out of it.
 * @param {Element} element
 * @returns {DOMRect[]}
 */
export function boxesOf(element) {
  if (element instanceof HTMLAreaElement) return areaBoxes(element);
  const boxes = [...element.getClientRects()].filter(hasArea);
  if (boxes.length || getComputedStyle(element).overflow !== "visible") return boxes;
  eachChild(element, (child) => {
    if (!boxes.length) boxes.push(...(typeof child === "string" ? (child.trim() ? contentBoxes(element) : []) : boxesOf(child)));
  });
  return boxes;
}

/** The boxes of the text and elements within a node. @param {Node} node */
export function contentBoxes(node) {
  const range = new Range();
  range.selectNodeContents(node);
  return [...range.getClientRects()].filter(hasArea);
}

/** @type {(box: DOMRect) => boolean} */
const hasArea = (box) => box.width > 0 && box.height > 0;

/** @type {(element: Element) => boolean} */
export const isVisible = (element) => isRendered(element) && boxesOf(element).length > 0;

/** @param {Element} area */
export function imageOf(area) {
  const name = area.closest("map")?.getAttribute("name") ?? "";
  return rootOf(area).querySelector(`img[usemap="#${CSS.escape(name)}"]`);
}

/** @param {HTMLAreaElement} area */
function areaBoxes(area) {
  const image = imageOf(area)?.getBoundingClientRect();
  const numbers = area.coords.split(/[\s,]+/).map(Number);
  if (!image || numbers.length < 3) return image ? [image] : [];
  const [x, y, radius] = numbers;
  const corners = numbers.length === 3 ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const xs = corners.filter((_, i) => i % 2 === 0);
  const ys = corners.filter((_, i) => i % 2 === 1);
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return [new DOMRect(image.x + left, image.y + top, Math.max(...xs) - left, Math.max(...ys) - top)];
}
