// What state a control is in, and what has been entered in it.

import { attribute, hasAttribute, hasAttributes, localName, matches } from "../../pagescript/native.js";
import { enclosing, isRichText } from "./dom.js";
import { WIDGETS, isEditingHost, roleOf, words } from "./roles.js";

export const CHECKABLE = words("checkbox menuitemcheckbox menuitemradio radio switch");
const ENTRY_ROLES = words("combobox searchbox slider spinbutton textbox");

/**
 * Whether the element's value or content may have been typed, and so may be a secret.
 * A plain select holds only the page's own words.
 * @param {Element} element
 * @param {string} role
 */
export function holdsEntry(element, role = roleOf(element)) {
  const tag = localName(element);
  if (tag === "select") return element.querySelector(":not(option, optgroup, hr), [contenteditable]") !== null;
  return ENTRY_ROLES.has(role) || ((tag === "body" || hasAttributes(element)) && (isEditingHost(element) || isTextField(element)));
}

/** Whether the element is, or lies within, something whose text may have been typed. @param {Element} element */
export function isWithinEntry(element) {
  return isRichText(element) || enclosing(element, (outer) => holdsEntry(outer) && roleOf(outer) !== "combobox") !== null;
}

/**
 * @param {Element} element
 * @returns {element is HTMLInputElement | HTMLTextAreaElement}
 */
export function isTextField(element) {
  const tag = localName(element);
  if (tag !== "input") return tag === "textarea";
  return !/^(button|checkbox|file|hidden|image|radio|reset|submit)$/.test(/** @type {HTMLInputElement} */ (element).type);
}

/** The value that a control reports, or null if its content is its value. @param {Element} element */
export function valueOf(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.label).join(" ");
  const declared = attribute(element, "aria-valuetext") ?? attribute(element, "aria-valuenow");
  if (isTextField(element)) return attribute(element, "aria-valuetext") ?? element.value;
  if (element instanceof HTMLProgressElement && element.position < 0) return declared;
  return declared ?? (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement ? String(element.value) : null);
}

/** @param {Element} element */
export function checkedState(element) {
  if (!(element instanceof HTMLInputElement)) return attribute(element, "aria-checked") ?? "false";
  return element.indeterminate && element.type === "checkbox" ? "mixed" : String(element.checked);
}

/** Whether the element decides if those within it are disabled. @type {(element: Element) => boolean} */
export const governsDisabling = (element) => hasAttribute(element, "aria-disabled") || matches(element, "button:disabled");

/**
 * @param {Element} element
 * @param {Element | null} governor The nearest that governs disabling, from the element outwards.
 */
export function isDisabled(element, governor = enclosing(element, governsDisabling)) {
  return matches(element, ":disabled") || (governor !== null && (governor.getAttribute("aria-disabled") ?? "true") === "true");
}

/** @param {Element} element */
export function isReadOnly(element) {
  return isTextField(element) ? element.readOnly : attribute(element, "aria-readonly") === "true";
}

/** @type {(name: string, value: string | boolean | null) => string} */
const state = (name, value) => (value === true || value === "true" ? ` [${name}]` : value === "mixed" ? ` [${name}=mixed]` : "");

/**
 * The states that a snapshot shows, like " [checked] [disabled]".
 * @param {import("./tree.js").Seen} seen
 */
export function statesOf({ element, tag, role, plain, governor }) {
  let states = "";
  if (role === "heading") states += ` [level=${Number(attribute(element, "aria-level")) || Number(tag[1]) || 2}]`;
  if (plain && !governor) return states;
  if (CHECKABLE.has(role)) states += state("checked", checkedState(element));
  if (WIDGETS.has(role)) states += state("disabled", isDisabled(element, governor));
  /** @type {(name: string) => string | null} */
  const declared = hasAttributes(element) ? (name) => attribute(element, name) : () => null;
  states += state("expanded", tag === "summary" && role === "button" ? element.parentElement?.hasAttribute("open") === true : declared("aria-expanded"));
  states += state("invalid", declared("aria-invalid")) + state("pressed", declared("aria-pressed"));
  states += state("selected", tag === "option" ? /** @type {HTMLOptionElement} */ (element).selected : declared("aria-selected"));
  return ENTRY_ROLES.has(role) ? states + state("readonly", isReadOnly(element)) : states;
}
