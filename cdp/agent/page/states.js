// What state a control is in, and what has been entered in it.

import { enclosing, isRichText, matches } from "./dom.js";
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
  const tag = element.localName;
  if (tag === "select") return element.querySelector(":not(option, optgroup, hr), [contenteditable]") !== null;
  return ENTRY_ROLES.has(role) || ((tag === "body" || element.hasAttributes()) && (isEditingHost(element) || isTextField(element)));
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
  const tag = element.localName;
  if (tag !== "input") return tag === "textarea";
  return !/^(button|checkbox|file|hidden|image|radio|reset|submit)$/.test(/** @type {HTMLInputElement} */ (element).type);
}

/** The value that a control reports, or null if its content is its value. @param {Element} element */
export function valueOf(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.label).join(" ");
  const declared = element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow");
  if (isTextField(element)) return element.getAttribute("aria-valuetext") ?? element.value;
  if (element instanceof HTMLProgressElement && element.position < 0) return declared;
  return declared ?? (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement ? String(element.value) : null);
}

/** @param {Element} element */
export function checkedState(element) {
  if (!(element instanceof HTMLInputElement)) return element.getAttribute("aria-checked") ?? "false";
  return element.indeterminate && element.type === "checkbox" ? "mixed" : String(element.checked);
}

/** @param {Element} element */
export function isDisabled(element) {
  if (matches(element, ":disabled")) return true;
  const decider = enclosing(
    element,
    (outer) => outer.hasAttribute("aria-disabled") || (outer.localName === "button" && matches(outer, ":disabled")),
  );
  return decider !== null && (decider.getAttribute("aria-disabled") ?? "true") === "true";
}

/** @param {Element} element */
export function isReadOnly(element) {
  return isTextField(element) ? element.readOnly : element.getAttribute("aria-readonly") === "true";
}

/**
 * The states that a snapshot shows, like " [checked] [disabled]".
 * @param {Element} element
 * @param {string} role
 */
export function statesOf(element, role) {
  const tag = element.localName;
  let states = "";
  /** @type {(name: string, value: string | boolean | null) => void} */
  const add = (name, value) => {
    if (value === true || value === "true") states += ` [${name}]`;
    else if (value === "mixed") states += ` [${name}=mixed]`;
  };
  if (role === "heading") states += ` [level=${Number(element.getAttribute("aria-level")) || Number(tag[1]) || 2}]`;
  const widget = WIDGETS.has(role);
  if (!widget && !element.hasAttributes()) return states;
  if (CHECKABLE.has(role)) add("checked", checkedState(element));
  if (widget) add("disabled", isDisabled(element));
  add("expanded", tag === "summary" ? element.parentElement?.hasAttribute("open") === true : element.getAttribute("aria-expanded"));
  add("invalid", element.getAttribute("aria-invalid"));
  add("pressed", element.getAttribute("aria-pressed"));
  add("selected", tag === "option" ? /** @type {HTMLOptionElement} */ (element).selected : element.getAttribute("aria-selected"));
  if (ENTRY_ROLES.has(role)) add("readonly", isReadOnly(element));
  return states;
}
