// Readying form controls for input, and setting those that take none.

import { matches } from "../../pagescript/native.js";
import { encloses, enclosing, focusedElement, isInput, isRichText, parentOf } from "./dom.js";
import { mention } from "./elements.js";
import { roleOf } from "./roles.js";
import { CHECKABLE, checkedState, isDisabled, isTextField } from "./states.js";
import { Refusal } from "./targets.js";
import { shorten, tidy } from "./text.js";

/** Inputs that are picked from, not typed in, with a value that each accepts. */
const PICKERS = new Map(
  Object.entries({
    color: "#336699",
    date: "2030-12-31",
    "datetime-local": "2030-12-31T23:59",
    month: "2030-12",
    range: "",
    time: "23:59",
    week: "2030-W52",
  }),
);

/** @param {Element} element @returns {element is HTMLInputElement & {type: "date"}} */
export const isPicker = (element) => element instanceof HTMLInputElement && PICKERS.has(element.type);

/** The control that a label, or text in one, stands for. @param {Element} element */
export function controlOf(element) {
  if (matches(element, "input, textarea, select, button, a[href], [role]") || isRichText(element)) return element;
  const label = /** @type {HTMLLabelElement | null} */ (enclosing(element, (outer) => outer.localName === "label"));
  const inner = element.shadowRoot?.querySelectorAll("input, textarea, select");
  return label?.control ?? (inner?.length === 1 ? inner[0] : element);
}

/** Refuses a value that the field would drop or alter. @type {(element: Element, value: string) => void} */
export function checkFillable(element, value) {
  if (isRichText(element) && !isTextField(element)) return;
  if (!isTextField(element))
    throw new Refusal(
      "unsuitable",
      `${mention(element)} takes no text; use click, check, select or upload on it, or fill the field itself`,
    );
  if (isPicker(element)) return checkPickable(element, value);
  if (isInput(element, "number") && !/^(-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)?$/i.test(value.trim())) {
    throw new Refusal("invalid", "value must be a number for this field");
  }
  if (element.localName === "input" && /[\r\n]/.test(value))
    throw new Refusal("invalid", "value has a line break, which this one-line field would drop; leave it out, and press Enter to submit");
  const limit = isInput(element, "number") ? -1 : element.maxLength;
  if (limit >= 0 && value.length > limit)
    throw new Refusal(
      "invalid",
      `value is too long for this field, which takes ${limit} characters; shorten it, or use type if the page moves on to the next field`,
    );
}

/** @type {(input: HTMLInputElement, value: string) => void} */
function checkPickable(input, value) {
  const trial = /** @type {HTMLInputElement} */ (input.cloneNode());
  trial.value = value.trim();
  if (input.type === "range") {
    if (!value.trim() || trial.valueAsNumber !== Number(value))
      throw new Refusal("invalid", `value is not a position of this slider; the nearest is ${trial.value}`);
  } else if (input.type === "color" ? trial.value !== value.trim().toLowerCase() : value.trim() && !trial.value) {
    throw new Refusal("invalid", `value must be written like ${PICKERS.get(input.type)} for a ${input.type} field`);
  }
}

/**
 * Gives the element the focus.
 * @param {Element} element
 * @param {"all" | "end" | "keep"} caret "end" leaves it where it is in an element that has the focus already.
 * @returns {Element | null} What takes the keys, or null if the focus would not come.
 */
export function takeFocus(element, caret) {
  const rich = isRichText(element) && !isTextField(element);
  const host = /** @type {HTMLElement} */ (
    (rich && enclosing(element, (outer) => outer === document.body || !isRichText(parentOf(outer) ?? outer))) || element
  );
  const focused = /** @type {HTMLElement | null} */ (focusedElement());
  // The body is the active element when nothing has the focus.
  const holds = focused === host && (host !== document.body || !rich);
  // Firefox gives an editable document a caret before anyone has been in it.
  const had = host === element && (holds || (focused === host && document.hasFocus() && getSelection()?.type !== "None"));
  if (window !== top) window.focus();
  if (focused !== host && host === document.body) focused?.blur();
  if (!holds) host.focus();
  if (!encloses(host, focusedElement())) return null;
  if (caret === "keep" || (caret === "end" && had)) return host;
  if (isTextField(element)) element.select();
  else if (rich) getSelection()?.selectAllChildren(element);
  if (caret === "end" && isTextField(element) && element.selectionStart !== null) element.selectionStart = element.value.length;
  else if (caret === "end" && isTextField(element)) setAgain(element);
  else if (caret === "end" && rich) getSelection()?.modify("move", "forward", "character");
  return host;
}

/** Puts the caret at the end of a field that has no selection to set, such as one for email. @param {HTMLInputElement | HTMLTextAreaElement} field */
function setAgain(field) {
  const { value } = field;
  field.value = "";
  field.value = value;
}

/** Whether a click is needed to get the control into the wanted state. @type {(element: Element, wanted: boolean) => boolean} */
export function needsToggle(element, wanted) {
  const role = roleOf(element);
  if (!CHECKABLE.has(role) && !isInput(element, "checkbox", "radio"))
    throw new Refusal("unsuitable", `${mention(element)} is not a checkbox, radio button or switch; use click`);
  if (checkedState(element) === String(wanted)) return false;
  if (!wanted && role.endsWith("radio")) throw new Refusal("unsuitable", "a radio button cannot be unchecked; check another of its group");
  return true;
}

/**
 * The options that the values name, each by its value or else its label.
 * @param {Element} select
 * @param {string[]} values
 * @returns {{options?: HTMLOptionElement[], obstacle?: string}}
 */
export function optionsOf(select, values) {
  if (!(select instanceof HTMLSelectElement))
    throw new Refusal("unsuitable", `${mention(select)} is not a <select>; click it, then click the option`);
  if (values.length > 1 && !select.multiple) throw new Refusal("invalid", "values must hold one value for a select that takes one");
  const all = [...select.options];
  const options = [];
  for (const value of values) {
    const option = all.find((each) => each.value === value) ?? all.find((each) => tidy(each.label) === tidy(value));
    if (!option)
      return {
        obstacle: `the select has no option ${JSON.stringify(value)}; it has ${shorten(all.map((each) => JSON.stringify(each.label)).join(", "), 500)}`,
      };
    if (isDisabled(option)) return { obstacle: `the option ${JSON.stringify(value)} is disabled` };
    options.push(option);
  }
  return { options };
}

/** @type {(select: Element, options: HTMLOptionElement[]) => void} */
export function choose(select, options) {
  /** @type {HTMLSelectElement} */ (select).selectedIndex = -1;
  for (const option of options) option.selected = true;
  announceChange(select);
}

/** @type {(input: HTMLInputElement, value: string) => void} */
export function pick(input, value) {
  input.value = value.trim();
  announceChange(input);
}

/** @param {Element} element */
function announceChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}
