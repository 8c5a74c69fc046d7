import { RFB } from '../libraries/novnc.js';
import { askForToken, call, Failure, parameters, socketUrlOf, token, urlCarriedToken } from '../shared/access.js';
import { byId } from '../shared/dom.js';

const retryMs = 1500;
const normalClosure = 1000;
const screen = byId('screen', HTMLElement);
const size = byId('size', HTMLSelectElement);
const clipboard = byId('clipboard', HTMLTextAreaElement);
const readonly = ['', '1', 'true'].includes(parameters.get('readonly') ?? 'false');

/** @type {RFB | undefined} */
let viewer;

/**
 * @param {'connecting' | 'live' | 'ended'} state
 * @param {string} [reason]
 */
function show(state, reason = '') {
  const dot = byId('state', HTMLElement);
  dot.dataset.state = dot.title = dot.ariaLabel = state;
  byId('ended', HTMLElement).hidden = state !== 'ended';
  byId('reason', HTMLElement).textContent = reason;
}

function applySize() {
  if (!viewer) return;
  viewer.scaleViewport = size.value !== 'off';
  viewer.resizeSession = size.value === 'remote';
}

function watch() {
  const socket = new WebSocket(socketUrlOf('websockify', { token: token(), start: 'false', readonly: String(readonly) }));
  // noVNC does not pass on why its socket closed.
  socket.addEventListener('close', ({ code, reason }) => {
    viewer = undefined;
    if (code === normalClosure && reason) show('ended', reason);
    else retry();
  });
  viewer = new RFB(screen, socket);
  viewer.viewOnly = readonly;
  viewer.background = 'none';
  applySize();
  viewer.addEventListener('connect', () => {
    show('live');
    // In a frame, taking the focus would scroll the page around it.
    if (window === window.top) viewer?.focus();
  });
  viewer.addEventListener('desktopname', ({ detail }) => {
    document.title = byId('name', HTMLElement).textContent = detail.name.replace('display-', 'Display ');
  });
  viewer.addEventListener('clipboard', ({ detail }) => { clipboard.value = detail.text; });
}

function retry() {
  show('connecting');
  setTimeout(connect, retryMs, false);
}

/**
 * Asks over HTTP first, since a WebSocket cannot say why it was refused.
 * @param {boolean} start Only a person's own action starts a display, so that one which was stopped stays so.
 */
async function connect(start) {
  const desktop = start && urlCarriedToken ? parameters.get('desktop') : null;
  try {
    await call('POST', 'start', { body: { start, desktop } });
    watch();
  } catch (error) {
    if (!(error instanceof Failure)) {
      retry();
    } else if (error.status === 401) {
      await askForToken();
      await connect(start);
    } else {
      show('ended', error.message);
    }
  }
}

byId('readonly', HTMLElement).hidden = !readonly;
byId('again', HTMLFormElement).hidden = readonly;
if (readonly) for (const control of document.querySelectorAll('.writes')) control.remove();
size.value = parameters.get('resize') ?? '';
size.value ||= 'scale';
size.onchange = applySize;
clipboard.oninput = () => viewer?.clipboardPasteFrom(clipboard.value);
byId('fullscreen', HTMLElement).onclick = () => screen.requestFullscreen();
byId('again', HTMLFormElement).onsubmit = (event) => {
  event.preventDefault();
  show('connecting');
  void connect(true);
};
void connect(!readonly);
