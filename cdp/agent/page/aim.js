// Finding the point at which the pointer reaches an element.

import { matches } from "../../pagescript/native.js";
import { boxesOf, contentBoxes, encloses, enclosing, imageOf, isText, isVisible, parentOf, rootOf } from "./dom.js";
import { mention, outline } from "./elements.js";
import { worksThroughLabel } from "./tree.js";
import { nextFrame } from "./waiting.js";

/** @typedef {{x: number, y: number}} Point */

/** Each way of scrolling may get the element out from under a different fixed bar. @type {ScrollLogicalPosition[]} */
const ALIGNMENTS = ["center", "end", "start"];

/** @param {Point} point */
export function elementAt({ x, y }) {
  let hit = document.elementFromPoint(x, y);
  while (hit?.shadowRoot) {
    const inner = hit.shadowRoot.elementFromPoint(x, y);
    if (!inner || inner === hit || rootOf(inner) !== hit.shadowRoot) break;
    hit = inner;
  }
  return (hit?.shadowRoot && slottedTextAt(hit, x, y)) || hit;
}

/** @type {(boxes: DOMRect[], point: Point) => boolean} */
export const covers = (boxes, { x, y }) => boxes.some((box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom);

/** Text in a slot is reported as its shadow host, but its events go to what it is drawn in. @type {(host: Element, x: number, y: number) => Element | null} */
function slottedTextAt(host, x, y) {
  for (const child of host.childNodes) {
    if (!isText(child)) continue;
    if (covers(contentBoxes(child), { x, y })) return enclosing(child.assignedSlot, (outer) => outer.localName !== "slot");
  }
  return null;
}

/**
 * Whether a click on `hit` is a click on the element: within it, or on its label and not on a link there.
 * @param {Element} element
 * @param {Element | null} hit
 */
export function reaches(element, hit) {
  // At a point, Firefox finds the image of a map in place of its area.
  if (element.localName === "area" && hit === imageOf(element)) return true;
  if (encloses(element, hit)) return true;
  const handler = enclosing(hit, (outer) => matches(outer, "label, a[href], button, input, select, textarea"));
  return handler instanceof HTMLLabelElement && handler.control === element;
}

/**
 * What a person would click to work the element: the thing itself, or its label.
 * @param {Element} element
 */
export function surfacesOf(element) {
  // Text within a button may ignore the pointer.
  const button =
    getComputedStyle(element).pointerEvents === "none" &&
    enclosing(element, (outer) => matches(outer, "button, a[href], [role=button], [role=link]"));
  const labels = element instanceof HTMLInputElement && worksThroughLabel(element) ? [...(element.labels ?? [])] : [];
  return { receiver: button || element, surfaces: [element, ...labels].filter(isVisible) };
}

/**
 * @typedef {object} Aim
 * @property {Point} [offset] From the element's top left corner; by default, its middle.
 * @property {number} misses How many tries have gone astray. After one, nothing is taken on trust.
 * @property {"soon" | "now" | false} [dropping] What is dragged may cover the element; before the drag, a fixed layer may not.
 */

/**
 * Scrolls if need be, and gives a point at which the element is at rest and on top.
 * @param {Element} element
 * @param {Aim} aim
 * @returns {Promise<{obstacle?: string, point?: Point, receiver?: Element}>}
 */
export async function aimAt(element, { offset, misses, dropping }) {
  const { receiver, surfaces } = surfacesOf(element);
  if (!surfaces.length) return { obstacle: "the element is not visible" };
  if (misses) reveal(surfaces[0], ALIGNMENTS[(misses - 1) % ALIGNMENTS.length]);
  if ((misses || mayBeMoving(surfaces[0])) && !(await isAtRest(surfaces[0]))) return { obstacle: "the element is still moving" };

  const points = () => surfaces.flatMap((surface) => pointsOn(surface, offset));
  const clear = () => points().find((point) => reaches(receiver, elementAt(point)));
  let point = clear();
  if (point) return { point, receiver };
  for (const alignment of ALIGNMENTS) {
    reveal(surfaces[surfaces.length - 1], alignment);
    point = dropping ? points().find((each) => dropping === "now" || !isUnderFixedLayer(element, each)) : clear();
    // Until the next frame is drawn, input may be routed to an iframe that has scrolled away.
    if (point && window.length) await isAtRest(surfaces[0]);
    if (point) return { point, receiver };
  }
  reveal(surfaces[0], "center");
  return { obstacle: obstruction(element, points()[0]) };
}

/** @type {(element: Element, point: Point) => boolean} */
function isUnderFixedLayer(element, point) {
  const layer = enclosing(elementAt(point), (outer) => /fixed|sticky/.test(getComputedStyle(outer).position));
  return layer !== null && !encloses(layer, element) && !encloses(element, layer);
}

/** @type {(element: Element, point: Point | undefined) => string} */
function obstruction(element, point) {
  const hit = point && elementAt(point);
  if (!hit) return "the element is outside the viewport, and scrolling does not bring it in";
  if (encloses(hit, element)) return `the pointer reaches ${mention(hit)} instead: the element is clipped, inert or ignores the pointer`;
  const layer = enclosing(hit, (outer) => /fixed|sticky|absolute/.test(getComputedStyle(outer).position));
  return `the element is covered by ${mention(layer && !encloses(layer, element) ? layer : hit)}`;
}

/** @type {(element: Element, alignment: ScrollLogicalPosition) => void} */
export function reveal(element, alignment) {
  const boxed = enclosing(element.localName === "area" ? imageOf(element) : element, (outer) => outer.getClientRects().length);
  boxed?.scrollIntoView({ block: alignment, inline: alignment, behavior: "instant" });
}

/** The middle of each of the element's boxes, as far as it is in the viewport. @type {(element: Element, offset?: Point) => Point[]} */
function pointsOn(element, offset) {
  const corner = offset && outline(element);
  const boxes = corner ? [new DOMRect(corner.x + offset.x - 0.5, corner.y + offset.y - 0.5, 1, 1)] : boxesOf(element).slice(0, 20);
  return boxes.flatMap((box) => {
    const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
    const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
    if (left >= right || top >= bottom) return [];
    const middle = { x: (left + right) / 2, y: (top + bottom) / 2 };
    // The middle of a label may be a link, but its start is the box that it draws.
    return element.localName === "label" && !offset ? [middle, { x: Math.min(left + 4, middle.x), y: middle.y }] : [middle];
  });
}

/** Watching for frames is slow, so it is done only on a sign of movement. @param {Element} element */
export function mayBeMoving(element) {
  const roots = new Set();
  for (let outer = /** @type {Element | null} */ (element); outer; outer = parentOf(outer)) {
    // Scripts animate by writing inline styles.
    if (/(^|[;\s])(transform|translate|left|top|right|bottom|inset|margin-left|margin-top)\s*:/.test(outer.getAttribute("style") ?? ""))
      return true;
    roots.add(rootOf(outer));
  }
  return [...roots].some((root) => root.getAnimations().some((/** @type {Animation} */ animation) => moves(animation, element)));
}

/** @type {(animation: Animation, element: Element) => boolean} */
function moves({ playState, effect }, element) {
  if (playState !== "running" || !(effect instanceof KeyframeEffect) || !effect.target) return false;
  const properties = effect.getKeyframes().flatMap(Object.keys).join(" ");
  if (/width|height|margin|padding|inset|flex|grid|\b(top|left|right|bottom)\b/i.test(properties)) return true;
  return /transform|translate|scale|rotate|offsetDistance/.test(properties) && encloses(effect.target, element);
}

/** @param {Element} element */
export async function isAtRest(element) {
  const place = () => JSON.stringify(outline(element));
  const first = place();
  for (let frames = 0; frames < 2; frames++) {
    await nextFrame();
    if (place() !== first) return false;
  }
  // An animation holds still until the browser has started it.
  const starting = (/** @type {Animation} */ animation) => (animation.pending || !animation.currentTime) && moves(animation, element);
  return !enclosing(element, (outer) => outer.getAnimations().some(starting));
}

/**
 * Where a frame's own viewport lies in this one.
 * @param {Element} frame
 */
export function placementOf(frame) {
  const box = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const { offsetWidth } = /** @type {HTMLElement} */ (frame);
  const scale = box.width / (offsetWidth || 1);
  return {
    x: box.x + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale,
    y: box.y + (frame.clientTop + parseFloat(style.paddingTop)) * scale,
    width: frame.clientWidth * scale,
    height: frame.clientHeight * scale,
    scale,
  };
}

/**
 * Carries a point in a frame's viewport into this one, if nothing here covers it.
 * @param {Element} frame
 * @param {Point} inner
 * @param {number} misses
 */
export async function aimThrough(frame, inner, misses) {
  if ((misses || mayBeMoving(frame)) && !(await isAtRest(frame))) return { obstacle: "the element's frame is still moving" };
  const { x, y, scale } = placementOf(frame);
  const point = { x: x + inner.x * scale, y: y + inner.y * scale };
  return elementAt(point) === frame ? { point } : { obstacle: obstruction(frame, point) };
}
