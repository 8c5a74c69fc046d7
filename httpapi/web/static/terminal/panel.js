import { parameters } from '../shared/access.js';
import { element } from '../shared/dom.js';
import { warn } from '../shared/messages.js';
import { choice } from './settings.js';

/**
 * Shows another page beside the terminal, behind a divider that can be dragged.
 * @param {string} address
 */
export function addPanel(address) {
  const url = URL.canParse(address, location.href) && new URL(address, location.href);
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    warn('The panel needs an http or https URL.');
    return;
  }
  const frame = element('iframe', { id: 'panel', title: 'Side panel', referrerPolicy: 'no-referrer' });
  frame.sandbox.add('allow-scripts', 'allow-forms', 'allow-popups', 'allow-downloads', 'allow-modals');
  // With our own origin, the panel could read the token from storage.
  if (url.origin !== location.origin) frame.sandbox.add('allow-same-origin');
  frame.src = url.href;

  const side = choice('panel-position', 'right', 'left', 'top', 'bottom');
  const size = (parameters.get('panel-width') ?? parameters.get('panel-height') ?? '').replace(/^\d+$/, '$&px');
  const { body } = document;
  const setSize = (/** @type {string} */ length) => body.style.setProperty('--panel-size', `clamp(10%, ${length}, 90%)`);
  setSize(CSS.supports('width', `calc(${size})`) ? size : '40%');
  body.dataset.panel = side;

  const divider = element('div', { id: 'divider', role: 'separator' });
  divider.onpointerdown = ({ pointerId }) => divider.setPointerCapture(pointerId);
  divider.onpointermove = ({ pointerId, clientX, clientY }) => {
    const distance = { left: clientX, top: clientY, right: body.clientWidth - clientX, bottom: body.clientHeight - clientY };
    if (divider.hasPointerCapture(pointerId)) setSize(`${distance[side]}px`);
  };
  body.append(divider, frame);
}
