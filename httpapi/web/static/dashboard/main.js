// The dashboard is plain lists, each asked for again when an event says that it has changed.
import { askForToken, call, Failure } from '../shared/access.js';
import { byId } from '../shared/dom.js';
import { actors } from './actors.js';
import { browsers } from './browsers.js';
import { refreshCharts } from './charts.js';
import { displays } from './displays.js';
import { follow, listEvent } from './events.js';
import { refreshHistory } from './history.js';
import { moment } from './parts.js';
import { shares } from './shares.js';
import { noteCommand, terminals } from './terminals.js';
import { thumbnailChanged } from './thumbnails.js';

const retryMs = 1500;
const chartsMs = 2000;
/** Claims, viewers and open requests change without an event. */
const everythingMs = 10_000;

/** @type {Record<string, {refresh: () => Promise<void>}>} */
const lists = { browser: browsers, terminal: terminals, display: displays, shares, actors };

function refreshEverything() {
  for (const list of Object.values(lists)) void list.refresh();
  refreshHistory();
}

/** @param {'connecting' | 'live'} state */
function showConnection(state) {
  const dot = byId('state', HTMLElement);
  dot.dataset.state = dot.title = dot.ariaLabel = state;
}

/**
 * @param {string} name
 * @param {import('./events.js').ServerEvent} event
 */
function hear(name, event) {
  if (name === 'ready' || name === 'lagged' || name === 'nodeLost') {
    showConnection('live');
    refreshEverything();
  } else if (event.target) {
    listEvent(event);
    update(event);
  }
}

/** @param {import('./events.js').ServerEvent} event */
function update({ type, target, command }) {
  if (command) return noteCommand(target, command);
  if (type === 'shared' || type === 'unshared') return void shares.refresh();
  if (type.startsWith('actor')) return refreshEverything();
  if (type === 'navigated' || type === 'titled') refreshHistory();
  if (type === 'started' || type === 'stopped') void actors.refresh();
  void lists[target.split('-')[0]].refresh();
  thumbnailChanged(target);
}

/** @param {AbortSignal} signal */
async function connect(signal) {
  const { version, pid, startedAt, services } = await call('GET', 'api/v1/server', { signal });
  byId('server', HTMLElement).textContent = `${version} · pid ${pid} · up since ${moment(startedAt)}`;
  byId('browsers', HTMLElement).hidden ||= !services.includes('browsers');
  byId('terminals', HTMLElement).hidden ||= !services.includes('terminals');
  const chart = () => refreshCharts().catch(() => {});
  const timers = [setInterval(chart, chartsMs), setInterval(refreshEverything, everythingMs)];
  void chart();
  await follow(signal, hear).finally(() => timers.forEach(clearInterval));
}

let visit = new AbortController();

/** Follows the server for as long as the page can be seen. */
async function run() {
  visit.abort();
  const { signal } = visit = new AbortController();
  while (!signal.aborted && !document.hidden) {
    const error = await connect(signal).catch((failure) => failure);
    showConnection('connecting');
    if (error instanceof Failure && [401, 403].includes(error.status)) await askForToken();
    else await new Promise((resolve) => setTimeout(resolve, retryMs));
  }
}

document.addEventListener('visibilitychange', run);
void run();
