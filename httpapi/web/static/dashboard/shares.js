import { call } from '../shared/access.js';
import { byId } from '../shared/dom.js';
import { warn } from '../shared/messages.js';
import { action, counted, lineUp, moment, span } from './parts.js';
import { Section } from './section.js';

/** @typedef {{id: string, target: string, readonly: boolean, expiresAt: string}} Share */

const dialog = byId('sharing', HTMLDialogElement);
const form = byId('sharing-form', HTMLFormElement);
const access = byId('sharing-access', HTMLSelectElement);
const url = byId('sharing-url', HTMLInputElement);
const copy = byId('sharing-copy', HTMLButtonElement);

/** @type {Record<string, string>} */
const powers = {
  terminal: 'Whoever has the link gets a full shell, with all the rights of its user.',
  browser: 'Whoever has the link can act on every site that this browser is signed in to, or can reach.',
  display: 'Whoever has the link can use every program on this display, which is as good as a shell.',
};

/** @param {string} link */
function showLink(link) {
  url.value = link;
  url.hidden = copy.hidden = !link;
  form.hidden = Boolean(link);
  copy.textContent = 'Copy';
  url.select();
}

/** @param {string} target */
function offerShare(target) {
  const explain = () => {
    const text = access.value === 'watch' ? 'Whoever has the link can watch it, and nothing else.' : powers[target.split('-')[0]];
    Object.assign(byId('sharing-text', HTMLElement), { textContent: text, className: access.value === 'watch' ? '' : 'error' });
  };
  form.reset();
  access.onchange = explain;
  form.onsubmit = (event) => {
    event.preventDefault();
    const body = { target, readonly: access.value === 'watch', ttlSeconds: Number(byId('sharing-ttl', HTMLSelectElement).value) };
    call('POST', 'api/v1/shares', { body }).then((made) => showLink(made.url), (error) => {
      dialog.close();
      warn(error.message);
    });
  };
  byId('sharing-title', HTMLElement).textContent = `Share ${target}`;
  explain();
  showLink('');
  dialog.showModal();
}

/** @param {string} target */
export const shareButton = (target) => action('Share', target, () => offerShare(target));

copy.onclick = () => {
  url.select();
  // navigator.clipboard is missing from a page that is served over plain HTTP.
  if (document.execCommand('copy')) copy.textContent = 'Copied';
};

/** @type {Section<Share>} */
export const shares = new Section('shares', {
  path: 'api/v1/shares',
  itemsIn: (answer) => answer.shares,
  draw: ({ id, target, readonly, expiresAt }) => lineUp(
    span('name', target), span('muted grow', `${readonly ? 'watch' : 'control'} until ${moment(expiresAt)}`),
    span('actions', action('End', `the share of ${target}`, () => call('DELETE', `api/v1/shares/${id}`)))),
  summarise: (all) => counted(all.length, 'link'),
  page: 10,
});
