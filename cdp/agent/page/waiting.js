// Waiting, in short turns, so that the caller always knows what is in the way.

import { isVisible } from "./dom.js";
import { isTextField, isWithinEntry } from "./states.js";
import { findOne } from "./targets.js";
import { shorten, shownText, showsText, tidy } from "./text.js";

/** @import { Target } from "./targets.js" */

const TURN_MS = 250;
/** Styles, properties and shadow trees change without a mutation of the document. */
const POLL_MS = 25;

export const NO_MATCH = { obstacle: "no element matches the target" };

/**
 * Checks until the obstacle is no longer the one that the caller knows of, or the turn is over.
 * @template {{obstacle?: string}} T
 * @param {string} known
 * @param {() => T | Promise<T>} check
 */
export async function until(known, check) {
  const end = performance.now() + TURN_MS;
  for (;;) {
    const started = performance.now();
    const result = await check();
    const now = performance.now();
    if (!result.obstacle || result.obstacle !== known || now > end) return result;
    // A costly check must leave the page most of its time.
    if (now - started > POLL_MS / 5) await new Promise((resume) => setTimeout(resume, Math.min(2 * (now - started), TURN_MS)));
    else await nextChange();
  }
}

/** @returns {Promise<void>} */
function nextChange() {
  return new Promise((resume) => {
    const done = () => {
      observer.disconnect();
      clearTimeout(timer);
      resume();
    };
    const observer = new MutationObserver(done);
    const timer = setTimeout(done, POLL_MS);
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  });
}

/** A page or frame that is out of sight draws nothing, but a busy machine only draws late. @returns {Promise<unknown>} */
export function nextFrame() {
  return new Promise((resume) => {
    requestAnimationFrame(resume);
    setTimeout(resume, window === top && !document.hidden ? 1000 : 100);
  });
}

/** @param {{target?: Target, state?: string, text?: string, known: string}} condition */
export function waitFor({ target, state, text, known }) {
  return until(known, () => {
    const element = target ? findOne(target, true) : (document.body ?? document.documentElement);
    return { obstacle: text ? missingText(element, text, Boolean(target)) : wrongState(element, state) };
  });
}

/** @type {(element: Element | null, state?: string) => string | undefined} */
function wrongState(element, state = "visible") {
  if (state === "detached") return element ? "the element is still in the page" : undefined;
  if (state === "hidden") return element && isVisible(element) ? "the element is still visible" : undefined;
  if (!element) return NO_MATCH.obstacle;
  return state === "visible" && !isVisible(element) ? "the element is not visible" : undefined;
}

/** @type {(element: Element | null, text: string, quote: boolean) => string | undefined} */
function missingText(element, text, quote) {
  if (!element) return NO_MATCH.obstacle;
  if (isTextField(element) ? tidy(element.value).includes(tidy(text)) : showsText(element, tidy(text))) return undefined;
  if (quote && isWithinEntry(element)) return "the element holds other text";
  return quote
    ? `the element's text is ${JSON.stringify(shorten(tidy(shownText(element, false)), 200))}`
    : "the page does not show the text";
}

/** Returns once nothing has scrolled for two frames, or after a second. */
export async function scrollingEnds() {
  let quiet = 0;
  const scrolled = () => void (quiet = 0);
  addEventListener("scroll", scrolled, true);
  for (const end = performance.now() + 1000; quiet++ < 3 && performance.now() < end;) await nextFrame();
  removeEventListener("scroll", scrolled, true);
  return {};
}
