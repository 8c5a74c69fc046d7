// Finding the elements that a caller means.

import { matches, shadowRoot } from "../../pagescript/native.js";
import { MAX_DEPTH, allElements, eachChild, enclosing, focusedElement, isInput, isRendered } from "./dom.js";
import { identify } from "./elements.js";
import { Namer } from "./names.js";
import { documentToken, elementOf } from "./refs.js";
import { roleOf } from "./roles.js";
import { tidy } from "./text.js";
import { worksThroughLabel } from "./tree.js";

const MAX_CANDIDATES = 10;

/**
 * @typedef {object} Target
 * @property {number} [element] A ref, which holds only in this `document`, and at this `url` if one is given.
 * @property {string} [document]
 * @property {string} [url]
 * @property {boolean} [focused]
 * @property {string} [selector]
 * @property {string} [role]
 * @property {string} [name]
 * @property {string} [label]
 * @property {string} [text]
 * @property {string} [placeholder]
 * @property {string} [testId]
 * @property {boolean} [exact]
 * @property {number} [nth]
 */

/** A failure that waiting will not cure. */
export class Refusal extends Error {
  /**
   * @param {"invalid" | "ambiguous" | "stale" | "unsuitable"} kind
   * @param {string} message For a stale ref, the reason.
   * @param {object} [details]
   */
  constructor(kind, message, details) {
    super(message);
    this.reply = { refusal: { kind, message, details } };
  }
}

/**
 * The one element that matches, or null while there is none.
 * @param {Target} target
 * @param {boolean} mayBeGone Whether a ref's element may have left the page.
 */
export function findOne(target, mayBeGone = false) {
  const found = findAll(target);
  if (found.length > 1) {
    const namer = new Namer(false);
    const candidates = found.slice(0, MAX_CANDIDATES).map((element, nth) => ({ nth, ...identify(element, namer) }));
    throw new Refusal("ambiguous", `the target matches ${found.length} elements`, { count: found.length, candidates });
  }
  if (!found.length && target.element && !mayBeGone) throw new Refusal("stale", "detached");
  return found.at(0) ?? null;
}

/** @param {Target} target */
export function findAll(target) {
  const found = matching(target);
  return target.nth === undefined ? found : [found.at(target.nth) ?? []].flat();
}

/**
 * @param {Target} target
 * @returns {Element[]}
 */
function matching(target) {
  const { selector, role, label, text, placeholder, testId } = target;
  if (target.element) {
    checkDocument(target);
    return [elementOf(target.element) ?? []].flat();
  }
  if (target.focused) return [focusedElement() ?? []].flat();
  if (selector) return bySelector(selector);
  if (testId) return allElements().filter((element) => element.getAttribute("data-testid") === testId);
  const fits = matcher(target.name ?? label ?? text ?? placeholder ?? "", target.exact ?? true);
  if (role) return byRole(role.toLowerCase(), target.name === undefined ? null : fits);
  if (text) return preferring(isRendered, byText(fits));
  const namer = new Namer(false);
  /** @type {(element: Element) => string[]} */
  const texts = label ? (element) => namer.labelTexts(element) : (element) => [tidy(element.getAttribute("placeholder") ?? "")];
  return preferring(
    isRendered,
    allElements().filter((element) => texts(element).some(fits)),
  );
}

/** @type {(wanted: string, exact: boolean) => (text: string) => boolean} */
function matcher(wanted, exact) {
  const [whole, part] = [tidy(wanted), tidy(wanted).toLowerCase()];
  return (text) => (exact ? text === whole : text.toLowerCase().includes(part));
}

/** Those that pass the test, or all if none does. @type {(test: (element: Element) => boolean, elements: Element[]) => Element[]} */
function preferring(test, elements) {
  const passed = elements.length > 1 ? elements.filter(test) : [];
  return passed.length ? passed : elements;
}

/** Refuses a ref from another document, or from before the address changed. @param {Target} target */
export function checkDocument(target) {
  if (target.document !== documentToken || (target.url && target.url !== location.href)) throw new Refusal("stale", "navigated");
  return {};
}

/** @param {string} selector */
function bySelector(selector) {
  try {
    document.createDocumentFragment().querySelector(selector);
  } catch {
    throw new Refusal("invalid", `selector ${JSON.stringify(selector)} is not valid CSS; to find an element by its text, use text or role`);
  }
  const elements = allElements();
  const roots = [document, ...elements.map(shadowRoot).filter((root) => root !== null)];
  if (roots.length === 1) return [...document.querySelectorAll(selector)];
  const found = new Set(roots.flatMap((root) => [...root.querySelectorAll(selector)]));
  return elements.filter((element) => found.has(element));
}

/**
 * A name matches as a snapshot shows it, with or without entered text.
 * @param {string} role
 * @param {((name: string) => boolean) | null} fits
 */
function byRole(role, fits) {
  const [masked, full] = [new Namer(false), new Namer(true)];
  /** @param {Element} element */
  const named = (element) => {
    masked.withheld = false;
    return !fits || fits(masked.name(element, role)) || (masked.withheld && fits(full.name(element, role)));
  };
  /** @param {Element} element */
  const offered = (element) => isRendered(element) || (worksThroughLabel(element) && masked.labelsOf(element).some(isRendered));
  const found = allElements().filter((element) => roleOf(element) === role && named(element) && offered(element));
  return preferring((element) => !enclosing(element, (outer) => matches(outer, "[aria-hidden=true], [inert]")), found);
}

/** The smallest elements whose text fits. @param {(text: string) => boolean} fits */
function byText(fits) {
  /** @type {Element[]} */
  const found = [];
  /** @type {(element: Element, depth: number) => string} */
  const read = (element, depth) => {
    const before = found.length;
    let text = isInput(element, "button", "submit", "reset") ? (element.getAttribute("value") ?? "") : "";
    eachChild(element, (child) => {
      if (typeof child === "string") text += child;
      else if (depth < MAX_DEPTH) text += child.localName === "br" ? " " : read(child, depth + 1);
    });
    if (found.length === before && element.localName !== "slot" && fits(tidy(text))) found.push(element);
    return text;
  };
  read(document.body ?? document.documentElement, 0);
  return found;
}
