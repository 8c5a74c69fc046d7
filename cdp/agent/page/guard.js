// Checking input as it lands. The page can change between aiming and the event,
// so the first event is judged, and if it has gone astray, it and those that
// follow are stopped before the page's elements see them.

import { matches } from "../../pagescript/native.js";
import { covers, reaches, surfacesOf } from "./aim.js";
import { boxesOf, enclosing, isElement } from "./dom.js";
import { mention } from "./elements.js";
import { isTextField } from "./states.js";

const EVENTS = {
  click: ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"],
  hover: ["pointermove", "mousemove"],
  keys: ["keydown", "keypress", "beforeinput", "input", "keyup"],
};

/**
 * @typedef {object} Guard
 * @property {keyof typeof EVENTS} kind
 * @property {Element | null} receiver Null in a document that the input should only pass through.
 * @property {AbortController} listening
 * @property {boolean} [landed] Unset until an event arrives.
 * @property {Element} [hit]
 * @property {boolean} [slipped] The element was pressed, but had moved away by the release.
 * @property {MouseEvent} [click]
 * @property {Element | null} [clicked] The link or button that had the click.
 * @property {boolean} [download]
 * @property {() => boolean} [refused] Whether the field has turned down all the text that it was offered.
 */

/** @type {Guard | null} */
let guard = null;

/**
 * @param {Guard["kind"]} kind
 * @param {Element | null} receiver
 * @param {number} deadline When the action is given up, in milliseconds since 1970.
 */
export function standGuard(kind, receiver, deadline) {
  guard?.listening.abort();
  /** @type {Guard} */
  const posted = (guard = { kind, receiver, listening: new AbortController() });
  const { signal } = posted.listening;
  /** @param {Event} event */
  const judge = (event) => {
    // On Firefox, the driver itself announces the text that it inserts.
    if (!event.isTrusted && event.type !== "beforeinput") return;
    // Input that was sent in time may arrive late; after that it is someone else's.
    if (Date.now() > deadline + 1000) return posted.listening.abort();
    const hit = /** @type {Node} */ (event.composedPath()[0]);
    if (posted.landed === undefined && isElement(hit)) {
      posted.hit = hit;
      posted.landed = receiver !== null && reaches(receiver, hit);
    }
    if (posted.landed === false) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if (event instanceof InputEvent && event.inputType === "insertText" && receiver && isTextField(receiver)) {
      const before = receiver.value;
      posted.refused ??= () => event.defaultPrevented && receiver.value === before && before !== event.data;
    } else if (event instanceof MouseEvent && event.type === "pointerup" && receiver && isElement(hit)) {
      posted.slipped ??= !reaches(receiver, hit) && hasMovedFrom(receiver, event);
    } else if (event instanceof MouseEvent && /^(aux)?click$/.test(event.type)) {
      posted.click = event;
      posted.clicked = enclosing(/** @type {Element} */ (hit), (outer) => matches(outer, "a[href], area[href], button, input"));
    }
  };
  for (const type of EVENTS[kind]) addEventListener(type, judge, { capture: true, signal });
  /** @param {NavigateEvent} event */
  const navigating = (event) => {
    posted.download ||= event.downloadRequest !== null;
    // For another program's link, the browser shows a prompt that nobody can answer and that blocks all input.
    if (!/^(https?|about|blob|data|file|chrome[\w-]*|moz-extension):/.test(event.destination.url)) event.preventDefault();
  };
  window.navigation?.addEventListener("navigate", navigating, { signal });
}

/** An element that is covered or removed when pressed has done its work. @type {(element: Element, release: MouseEvent) => boolean} */
function hasMovedFrom(element, release) {
  const boxes = surfacesOf(element).surfaces.flatMap(boxesOf);
  return boxes.length > 0 && !covers(boxes, release);
}

/** Ends the guard, and says where the input went and what it is about to open. */
export function verdict() {
  const ended = guard;
  guard = null;
  if (!ended) return { landing: "navigated" };
  ended.listening.abort();
  if (ended.hit && !ended.landed) return { landing: "stopped", obstacle: `the input was about to land on ${mention(ended.hit)}` };
  if (ended.slipped) return { landing: "slipped" };
  if (ended.refused?.()) return { landing: "refused" };
  if (!ended.landed) return { landing: "unseen" };
  return { landing: "landed", opensDownload: ended.download, opensTab: opensTab(ended) };
}

/** @param {Guard} ended */
function opensTab({ click, clicked, download }) {
  if (!click || !clicked || click.defaultPrevented || click.button === 2 || download) return false;
  if (clicked instanceof HTMLAnchorElement || clicked instanceof HTMLAreaElement) {
    const target = clicked.target || document.querySelector("base[target]")?.getAttribute("target");
    return (
      /^(https?|blob|about):/.test(clicked.href) &&
      (target === "_blank" || click.button === 1 || click.ctrlKey || click.metaKey || click.shiftKey)
    );
  }
  return matches(clicked, "form[target=_blank]:valid :is(button:not([type]), [type=submit])");
}
