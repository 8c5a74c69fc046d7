// The page's half of an action: waiting until the element can take it, and saying how it is to be done.

import { matches } from "../../pagescript/native.js";
import { aimAt, aimThrough, isAtRest, mayBeMoving, placementOf, reveal, surfacesOf } from "./aim.js";
import { focusedElement, isFrame, isInput, isVisible } from "./dom.js";
import { mention, outline } from "./elements.js";
import { checkFillable, choose, controlOf, isPicker, needsToggle, optionsOf, pick, takeFocus } from "./fields.js";
import { standGuard, verdict } from "./guard.js";
import { elementOf, refOf } from "./refs.js";
import { checkedState, isDisabled, isReadOnly } from "./states.js";
import { Refusal, findOne } from "./targets.js";
import { NO_MATCH, until } from "./waiting.js";

/** @import { Point } from "./aim.js" */
/** @import { Target } from "./targets.js" */

/**
 * @typedef {object} Intent
 * @property {string} action
 * @property {Target} target
 * @property {string} value
 * @property {string[]} values
 * @property {boolean} checked
 * @property {number} files
 * @property {Point} [offset]
 * @property {number} misses
 * @property {number} deadline In milliseconds since 1970.
 * @property {string} known The obstacle that the caller has heard of.
 *
 * @typedef {object} Plan
 * @property {string} [obstacle]
 * @property {"pointer" | "keys" | "script" | "files" | "nothing"} [by]
 * @property {Point} [point]
 * @property {"click" | "hover" | "keys"} [guard]
 */

/** The element of the action in hand, and for one that takes no input, what to do to it. @type {{element: Element, commit?: () => void} | null} */
let subject = null;

/** @param {Intent} intent */
export function prepare(intent) {
  return until(intent.known, () => {
    // A page that was busy may get to this after the caller has been told that nothing was done.
    if (Date.now() > intent.deadline) return { obstacle: intent.known || "the page is busy" };
    const element = findOne(intent.target);
    return element ? plan(element, intent) : NO_MATCH;
  });
}

/** @type {(found: Element, intent: Intent) => Plan | Promise<Plan>} */
function plan(found, intent) {
  const { action } = intent;
  const element = /^(fill|type|select|check|upload)$/.test(action) ? controlOf(found) : found;
  subject = { element };
  switch (action) {
    case "check":
      return needsToggle(element, intent.checked) ? planPointer(element, intent) : { by: "nothing" };
    case "upload":
      return isInput(element, "file") ? planFiles(element, intent) : planPointer(element, intent);
    case "reveal":
      if (!isVisible(element)) return { obstacle: "the element is not visible" };
      reveal(element, "nearest");
      return { by: "nothing" };
    case "fill":
    case "type":
    case "press":
    case "focus":
    case "select":
      return planEntry(element, intent);
    default:
      return planPointer(element, intent);
  }
}

/** @type {(element: Element, intent: Intent) => Promise<Plan>} */
async function planPointer(element, { action, offset, misses, deadline }) {
  const presses = !/^(hover|scroll|destination|drop)$/.test(action);
  if (matches(element, "select:not([multiple], [size]) option"))
    throw new Refusal("unsuitable", "an option of a closed <select> cannot be pointed at; use select on the <select>");
  if (presses && surfacesOf(element).surfaces.length && isDisabled(controlOf(element))) return { obstacle: "the element is disabled" };
  const dropping = action === "drop" ? "now" : action === "destination" && "soon";
  const { obstacle, point, receiver } = await aimAt(element, { offset, misses, dropping });
  if (!receiver) return { obstacle };
  const guard = presses ? "click" : action === "hover" ? "hover" : undefined;
  if (guard) standGuard(guard, receiver, deadline);
  return { by: "pointer", point, guard };
}

/** For an action without a target: the point, or the middle of the viewport. @param {Point | null} given */
export function planPoint(given) {
  verdict();
  const point = given ?? { x: innerWidth / 2, y: innerHeight / 2 };
  if (point.x < 0 || point.y < 0 || point.x >= innerWidth || point.y >= innerHeight) {
    throw new Refusal("invalid", `point is outside the viewport, which is ${innerWidth} by ${innerHeight}; scroll first, or give a target`);
  }
  return { by: "pointer", point };
}

/** @type {(element: Element, intent: Intent) => Plan} */
function planEntry(element, { action, value, values, deadline }) {
  if (action === "fill") checkFillable(element, value);
  const { options, obstacle } = action === "select" ? optionsOf(element, values) : {};
  if (obstacle) return { obstacle };
  // Editors take keys through fields that have no size.
  if (element !== focusedElement() && !isVisible(element)) return { obstacle: "the element is not visible" };
  if (isDisabled(element)) return { obstacle: "the element is disabled" };
  if (/^(fill|type)$/.test(action) && isReadOnly(element)) return { obstacle: "the element is read-only" };
  const receiver = takeFocus(element, action === "fill" ? "all" : action === "type" ? "end" : "keep");
  if (!receiver) return { obstacle: `${mention(element)} does not take the focus` };
  if (action === "focus" || (action === "type" && !value)) return { by: "nothing" };
  if (options) subject = { element, commit: () => choose(element, options) };
  else if (action === "fill" && isPicker(element)) subject = { element, commit: () => pick(element, value) };
  if (subject?.commit) return { by: "script" };
  standGuard("keys", receiver, deadline);
  return { by: "keys", guard: "keys" };
}

/** @type {(input: Element, intent: Intent) => Plan} */
function planFiles(input, { files }) {
  if (files > 1 && !input.hasAttribute("multiple")) throw new Refusal("invalid", "files must hold one file for an input that takes one");
  if (isDisabled(input)) return { obstacle: "the element is disabled" };
  if (files) return { by: "files" };
  // The browser takes a choice of no files for a chooser that was cancelled.
  subject = { element: input, commit: () => pick(/** @type {HTMLInputElement} */ (input), "") };
  return { by: "script" };
}

export const subjectElement = () => subject?.element;

/** Sets a control that takes no input. */
export function commit() {
  if (!subject?.commit || !subject.element.isConnected) return { obstacle: "the element left the page" };
  subject.commit();
  return {};
}

/** Waits for a control that was clicked to show its new state. @param {{checked: boolean, known: string}} wanted */
export function confirmToggle({ checked, known }) {
  return until(known, () => {
    // A control that removes itself has taken the click.
    const unchanged = subject?.element.isConnected && checkedState(subject.element) !== String(checked);
    return { obstacle: unchanged ? `the element was clicked, but is ${checked ? "not" : "still"} checked` : undefined };
  });
}

/** @param {number} ref */
function frameElement(ref) {
  const frame = elementOf(ref);
  if (!frame) throw new Refusal("stale", "detached");
  return frame;
}

/**
 * Clears the way through this document for input meant for one of its frames.
 * @param {{frame: number, point?: Point, guard?: "click" | "hover" | "keys", misses: number, deadline: number}} passage
 */
export async function pass({ frame, point, guard, misses, deadline }) {
  const element = frameElement(frame);
  const way = point
    ? await aimThrough(element, point, misses)
    : { obstacle: focusedElement() === element ? undefined : "the element's frame does not have the focus" };
  if (guard && !way.obstacle) standGuard(guard, null, deadline);
  return way;
}

/** @param {number} ref */
export const framePlacement = (ref) => placementOf(frameElement(ref));

/** The ref of the iframe that has the focus, or 0. */
export function focusedFrame() {
  const focused = focusedElement();
  return focused && isFrame(focused) ? refOf(focused) : 0;
}

export async function subjectBox() {
  const element = subject?.element;
  // The frames around this one scroll a moment later.
  const still = element && ((window === top && !mayBeMoving(element)) || (await isAtRest(element)));
  return still ? outline(element) : { obstacle: "the element is still moving" };
}

export const viewport = () => ({ x: scrollX, y: scrollY, width: innerWidth, height: innerHeight });
