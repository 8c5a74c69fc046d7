// Telling a caller about elements.

import { elementAt } from "./aim.js";
import { boxesOf, encloses, isFrame, isInput, isRichText, isVisible } from "./dom.js";
import { Namer } from "./names.js";
import { identity, refOf, sweepRefs } from "./refs.js";
import { CHECKABLE, checkedState, holdsEntry, isDisabled, isReadOnly, isTextField, isWithinEntry, valueOf } from "./states.js";
import { roleOf } from "./roles.js";
import { findAll } from "./targets.js";
import { shorten, shownText, tidy } from "./text.js";
import { HIDDEN_VALUE, Tree, controlsIn, worksThroughLabel } from "./tree.js";

/** @import { Target } from "./targets.js" */

/**
 * Enough to tell an element from others, and nothing that was typed.
 * @param {Element} element
 * @param {Namer} namer
 */
export function identify(element, namer = new Namer(false)) {
  const role = roleOf(element);
  const name = isWithinEntry(element)
    ? namer.given(element) || namer.hint(element)
    : namer.name(element, role) || tidy(shownText(element, false));
  return {
    role,
    name: shorten(name, 100),
    tag: element.localName,
    id: element.getAttribute("id") ?? undefined,
    visible: isVisible(element),
  };
}

/** An element in a sentence, like <div id="banner"> "We use cookies". @param {Element} element */
export function mention(element) {
  const { tag, id, name } = identify(element);
  const classes = element.getAttribute("class");
  const mark = id ? ` id="${id}"` : classes ? ` class="${shorten(classes, 60)}"` : "";
  return `<${tag}${mark}>${name ? ` ${JSON.stringify(name)}` : ""}`;
}

/**
 * @typedef {object} Query
 * @property {Target} [target] Without one, the controls are listed.
 * @property {string} name If not empty, only the controls with this name, in any case.
 * @property {string} prefix What this frame's refs begin with.
 * @property {number} limit
 * @property {number} maxChars
 * @property {string[]} [attributes]
 * @property {boolean} includeValues
 * @property {boolean} exposed Leave out controls that are covered or outside the viewport.
 *
 * @typedef {{element: Element, name?: string, surface?: Element}} Found The surface is what is drawn for it, such as its label.
 */

/** @param {Query} request */
export function query(request) {
  sweepRefs();
  const tree = new Tree(false);
  const { namer } = tree;
  const controls = request.target ? [] : listControls(tree, request.exposed);
  const frames = controls.filter(({ element }) => isFrame(element)).map(({ element }) => refOf(element));
  const wanted = request.name.toLowerCase();
  /** @param {Found} control */
  const isWanted = ({ element, name }) => !wanted || (name || namer.name(element, roleOf(element))).toLowerCase() === wanted;
  const found = request.target
    ? findAll(request.target).map((element) => ({ element }))
    : controls.filter((control) => !isFrame(control.element) && isWanted(control));
  const elements = found.slice(0, request.limit).map((item) => describe(item, namer, request));
  return { count: found.length, elements, frames, cut: tree.cut, ...identity() };
}

/** @type {(tree: Tree, exposed: boolean) => Found[]} */
function listControls(tree, exposed) {
  const controls = controlsIn(tree.read(document.body ?? document.documentElement)).map(({ seen, name }) => ({ element: seen.element, name }));
  if (!exposed) return controls;
  return controls.flatMap(({ element, name }) => {
    const surface = [element, ...(worksThroughLabel(element) ? tree.namer.labelsOf(element) : [])].find(isOnTop);
    return surface ? { element, name, surface } : [];
  });
}

/** @param {Element} element */
function isOnTop(element) {
  return boxesOf(element).some((box) => encloses(element, elementAt({ x: box.x + box.width / 2, y: box.y + box.height / 2 })));
}

/** @type {(found: Found, namer: Namer, request: Query) => object} */
function describe({ element, name, surface = element }, namer, request) {
  const role = roleOf(element);
  const secret = isWithinEntry(element) || holdsEntry(element, role);
  const masked = secret && (!request.includeValues || isPassword(element));
  const text = shownText(element, request.includeValues && !masked)
    .replace(/ *\n\s*/g, "\n")
    .replace(/ {2,}/g, " ")
    .trim();
  const value = valueOf(element) ?? (secret ? tidy(shownText(element, true)) : "");
  const attribute = (/** @type {string} */ key) =>
    masked && /^(aria-)?value/i.test(key) && element.hasAttribute(key) ? HIDDEN_VALUE : element.getAttribute(key);
  return {
    ref: `${request.prefix}e${refOf(element)}`,
    role,
    name: shorten(name || namer.name(element, role), request.maxChars),
    tag: element.localName,
    text: masked ? "" : shorten(text, request.maxChars),
    value: masked && value ? HIDDEN_VALUE : shorten(value, request.maxChars),
    attributes: request.attributes && Object.fromEntries(request.attributes.map((key) => [key, attribute(key)])),
    visible: isVisible(element),
    disabled: isDisabled(element),
    editable: (isTextField(element) || isRichText(element)) && !isReadOnly(element) && !isDisabled(element),
    checked: CHECKABLE.has(role) ? checkedState(element) === "true" : undefined,
    box: outline(surface),
  };
}

/** A field that shows its password is still one. @param {Element} element */
function isPassword(element) {
  return isInput(element, "password") || /password/.test(element.getAttribute("autocomplete") ?? "");
}

/** The smallest box around all that the element draws. @param {Element} element */
export function outline(element) {
  const own = element.getBoundingClientRect();
  const { x, y, width, height } = own.width && own.height ? own : (boxesOf(element)[0] ?? own);
  return { x, y, width, height };
}
