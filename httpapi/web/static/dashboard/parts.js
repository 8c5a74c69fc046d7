// Small pieces that the dashboard's sections are made of.
import { element } from '../shared/dom.js';
import { warn } from '../shared/messages.js';

/** @typedef {Node | string} Part */

/**
 * @param {string} className
 * @param {Part[]} parts
 */
export const span = (className, ...parts) => element('span', { className }, ...parts);

/** @param {Part[]} parts */
export const lineUp = (...parts) => element('div', { className: 'line-up' }, ...parts);

/**
 * A line of small text, whose whole shows on hover.
 * @param {string} text
 */
export const detail = (text, className = '') => element('div', { className: `detail ${className}`, title: text }, text);

/** @param {'live' | 'changing' | 'ended'} state */
export function dot(state) {
  const made = element('span', { className: 'dot', role: 'img', ariaLabel: state, title: state });
  made.dataset.state = state;
  return made;
}

/**
 * A link to the page of an address. With an opener, the new tab inherits this one's token.
 * @param {string} target
 * @param {Part} content
 */
export const pageLink = (target, content, className = '') => element('a', { href: `${target}/`, target: '_blank', rel: 'opener', className }, content);

/**
 * Has a button do some work, during which it is disabled. A failure is shown.
 * @param {HTMLButtonElement} button
 * @param {() => unknown} work
 */
export function onClick(button, work) {
  button.onclick = async () => {
    button.disabled = true;
    try {
      await work();
    } catch (error) {
      warn(error instanceof Error ? error.message : String(error));
    }
    button.disabled = false;
  };
  return button;
}

/**
 * @param {string} verb
 * @param {string} target
 * @param {() => unknown} work
 */
export const action = (verb, target, work) => onClick(element('button', { ariaLabel: `${verb} ${target}` }, verb), work);

/**
 * @param {string} target
 * @param {() => unknown} stop
 */
export const stopButton = (target, stop) => action('Stop', target, () => confirm(`Stop ${target}, and all that runs in it?`) && stop());

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`;

const timeOfDay = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const dayAndTime = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });

/** @param {string} when */
export function moment(when) {
  const date = new Date(when);
  return (date.toDateString() === new Date().toDateString() ? timeOfDay : dayAndTime).format(date);
}

/**
 * Returns the lowest number from 1 up that none of them has.
 * @param {{id: number}[]} items
 */
export function firstFree(items) {
  const taken = new Set(items.map(({ id }) => id));
  let id = 1;
  while (taken.has(id)) id++;
  return id;
}
