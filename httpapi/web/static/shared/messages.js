import { byId, element } from './dom.js';

const messages = byId('messages', HTMLElement);

/**
 * Shows a message over the page, until the returned element is removed.
 * @param {(Node | string)[]} parts
 */
export function show(...parts) {
  const children = parts.map((part) => (typeof part === 'string' ? element('span', {}, part) : part));
  return messages.appendChild(element('div', { className: 'floating' }, ...children));
}

/**
 * Shows a message for a moment.
 * @param {string} text
 */
export function flash(text) {
  const message = show(text);
  setTimeout(() => message.remove(), 1500);
}

/**
 * Shows a message until it is dismissed.
 * @param {string} text
 */
export function warn(text) {
  const message = show(text, element('button', { onclick: () => message.remove() }, 'Dismiss'));
}
