import { call } from '../shared/access.js';
import { byId } from '../shared/dom.js';
import { warn } from '../shared/messages.js';
import { nameOf, showConnection, showDialog, showNotice, showTabs } from './frame.js';
import { forwardKeyboard } from './keyboard.js';
import { Link } from './link.js';
import { forwardPointer } from './pointer.js';

const picture = byId('picture', HTMLCanvasElement);
const stage = byId('stage', HTMLElement);
const address = byId('address', HTMLInputElement);
const keys = byId('keys', HTMLTextAreaElement);
const toolbar = byId('toolbar', HTMLFormElement);
const touchScreen = matchMedia('(pointer: coarse)').matches;

/** @type {import('./link.js').State | undefined} */
let state;
/** The tab that the person has picked, to come back to after a lost connection. */
let picked = 0;

const link = new Link({
  onState,
  onPicture,
  onOutcome(error) {
    toolbar.classList.remove('busy');
    if (error) warn(error);
  },
  onClosed(why, reason) {
    state = undefined;
    showConnection(why === 'lost' ? 'connecting' : 'ended');
    showDialog(undefined, order);
    showNotice({
      lost: { title: 'Reconnecting…' },
      stopped: { title: 'This browser is not running', text: 'It appears here as soon as it starts.', offerStart: true },
      refused: { title: 'Not connected', text: reason.replace(/^./, (first) => first.toUpperCase()) },
    }[why]);
  },
});

/** @type {import('./pointer.js').Send} */
function order(message) {
  if (!state || (state.readonly && message.type !== 'show')) return;
  // Whoever acts on a page stays with it, though the browser's callers move on.
  if (state.following && message.type !== 'show' && message.phase !== 'move') link.send({ type: 'show', tabId: state.tabId });
  link.send({ tabId: state.tabId, ...message });
}

/** @param {import('./link.js').State} next */
function onState(next) {
  if (!state && picked) link.send({ type: 'show', tabId: picked });
  const tab = next.tabs.find(({ id }) => id === next.tabId);
  const turned = next.tabId !== state?.tabId;
  const dialogClosed = state?.dialog && !next.dialog;
  state = next;
  picked = next.following ? 0 : next.tabId;
  const name = next.target.replace('browser-', 'Browser ');
  document.title = tab ? `${nameOf(tab)} · ${name}` : name;
  document.body.classList.toggle('readonly', next.readonly);
  byId('name', HTMLElement).textContent = name;
  byId('readonly', HTMLElement).hidden = !next.readonly;
  byId('follow', HTMLElement).hidden = next.following;
  address.readOnly = next.readonly;
  if (turned || document.activeElement !== address) showAddress();
  if (turned || next.withheld) picture.hidden = true;
  showConnection(next.running ? 'live' : 'connecting');
  showTabs(next, order);
  showDialog(next.dialog, order);
  showNotice(noticeFor(next, tab));
  if (dialogClosed) focusPage();
}

/**
 * @param {import('./link.js').State} shown
 * @param {import('./link.js').Tab | undefined} tab
 */
function noticeFor({ running, withheld }, tab) {
  if (!running) return { title: 'The browser has crashed', text: 'Another is starting in its place.' };
  if (withheld) return { title: 'This tab is not shared', text: 'It has shown a file or one of the browser’s own pages. Choose another tab.' };
  if (tab?.crashed) return { title: 'This tab has crashed', text: 'Close it, and open another.' };
  return {};
}

function showAddress() {
  const url = state?.tabs.find(({ id }) => id === state?.tabId)?.url ?? '';
  address.value = url === 'about:blank' ? '' : url;
}

/** @param {import('./link.js').Picture} frame */
function onPicture({ tabId, width, height, image }) {
  if (tabId === state?.tabId && !state.withheld) {
    if (picture.width !== image.width || picture.height !== image.height) Object.assign(picture, { width: image.width, height: image.height });
    Object.assign(picture.dataset, { width, height });
    picture.style.setProperty('--width', String(width));
    picture.style.setProperty('--height', String(height));
    picture.getContext('2d', { alpha: false })?.drawImage(image, 0, 0);
    picture.hidden = false;
  }
  image.close();
}

/** On a phone the focus would raise the keyboard, which has a button of its own. */
function focusPage() {
  if (touchScreen) address.blur();
  else keys.focus({ preventScroll: true });
}

/**
 * Gives a host name its scheme: http for one that is local, where https is rare.
 * @param {string} typed
 */
function urlFor(typed) {
  if (/^[a-z][a-z\d+.-]*:(?!\d+([/?#]|$))/i.test(typed)) return typed;
  return /^([^./:]+|[\d.]+|[^/:]+\.localhost|\[.*\])([:/?#]|$)/i.test(typed) ? `http://${typed}` : `https://${typed}`;
}

/** @type {import('./pointer.js').Send} */
function command(message) {
  toolbar.classList.toggle('busy', state?.readonly === false);
  order(message);
}

toolbar.onsubmit = (event) => {
  event.preventDefault();
  if (address.value.trim()) command({ type: 'browse', url: urlFor(address.value.trim()) });
  focusPage();
};
address.onfocus = () => address.select();
address.addEventListener('keydown', (event) => event.key === 'Escape' && showAddress());
for (const type of ['back', 'forward', 'reload']) byId(type, HTMLElement).onclick = () => command({ type });
byId('open', HTMLElement).onclick = () => {
  command({ type: 'open' });
  address.focus();
};
byId('follow', HTMLElement).onclick = () => order({ type: 'show', tabId: 0 });
byId('keyboard', HTMLElement).onclick = () => keys.focus({ preventScroll: true });
byId('zoom', HTMLElement).onclick = () => {
  byId('zoom', HTMLElement).ariaPressed = String(stage.classList.toggle('actual'));
};
byId('start', HTMLElement).onsubmit = (event) => {
  event.preventDefault();
  showNotice({ title: 'Starting…' });
  call('POST', 'start').then(() => state || link.open(), (error) => warn(error.message));
};

forwardKeyboard(keys, order, () => address.focus());
forwardPointer(picture, stage, order, ({ clientX, clientY }) => {
  Object.assign(keys.style, { left: `${clientX}px`, top: `${clientY}px` });
  focusPage();
});
link.open();
