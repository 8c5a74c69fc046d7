// What surrounds the picture: the tab strip, the page's dialog, and notices.
import { byId, element } from '../shared/dom.js';

/** @typedef {import('./pointer.js').Send} Send */

/** @type {Record<string, string>} */
const dialogTitles = { alert: 'The page says', beforeunload: 'Leave this page?' };

/** @param {import('./link.js').Tab} tab */
export const nameOf = (tab) => tab.title || (tab.url === 'about:blank' ? 'New tab' : tab.url);

/** What the strip shows. It is drawn again only for a change, which would lose a click that has begun. */
let inStrip = '';

/**
 * @param {import('./link.js').State} state
 * @param {Send} send
 */
export function showTabs({ tabs, tabId }, send) {
  const wanted = JSON.stringify([tabId, tabs], ['id', 'url', 'title', 'crashed', 'claim', 'who', 'name', 'held']);
  if (wanted === inStrip) return;
  inStrip = wanted;
  const strip = byId('tabs', HTMLElement);
  strip.replaceChildren(...tabs.map((tab) => {
    const choose = element('button', { className: `grow ${tab.crashed ? 'error' : ''}`, role: 'tab', ariaSelected: String(tab.id === tabId), title: tab.url }, nameOf(tab));
    const close = element('button', { className: 'icon writes', ariaLabel: `Close ${nameOf(tab)}` }, '×');
    choose.onclick = () => send({ type: 'show', tabId: tab.id });
    close.onclick = () => send({ type: 'close', tabId: tab.id });
    const owner = tab.claim?.held ? element('span', { className: 'badge' }, tab.claim.who || tab.claim.name) : '';
    return element('div', { className: 'tab' }, choose, owner, close);
  }));
  const shown = strip.querySelector('[aria-selected="true"]');
  if (shown) strip.scrollLeft += shown.getBoundingClientRect().left - strip.getBoundingClientRect().left - strip.clientWidth / 3;
}

/**
 * @param {import('./link.js').Dialog | undefined} dialog
 * @param {Send} send
 */
export function showDialog(dialog, send) {
  const card = byId('dialog', HTMLElement);
  const answer = byId('dialog-answer', HTMLInputElement);
  const opening = card.hidden;
  card.hidden = !dialog;
  if (!dialog) return;
  byId('dialog-title', HTMLElement).textContent = dialogTitles[dialog.type] ?? 'The page asks';
  byId('dialog-text', HTMLElement).textContent = dialog.message;
  byId('dialog-cancel', HTMLElement).hidden = dialog.type === 'alert';
  answer.hidden = dialog.type !== 'prompt';
  byId('dialog-cancel', HTMLElement).onclick = () => send({ type: 'dialog', accept: false });
  byId('dialog-form', HTMLElement).onsubmit = (event) => {
    event.preventDefault();
    send({ type: 'dialog', accept: true, text: answer.value });
    answer.value = '';
  };
  if (opening) (answer.hidden ? byId('dialog-accept', HTMLElement) : answer).focus();
}

/**
 * Shows a notice over the picture, or without a title, none.
 * @param {{title?: string, text?: string, offerStart?: boolean}} notice
 */
export function showNotice({ title = '', text = '', offerStart = false }) {
  byId('notice', HTMLElement).hidden = !title;
  byId('notice-title', HTMLElement).textContent = title;
  byId('notice-text', HTMLElement).textContent = text;
  byId('start', HTMLElement).hidden = !offerStart;
}

/** @param {'connecting' | 'live' | 'ended'} state */
export function showConnection(state) {
  const dot = byId('state', HTMLElement);
  document.body.dataset.state = dot.dataset.state = dot.title = dot.ariaLabel = state;
}
