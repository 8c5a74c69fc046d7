import { call } from '../shared/access.js';
import { byId } from '../shared/dom.js';
import { action, counted, dot, firstFree, lineUp, onClick, pageLink, span, stopButton } from './parts.js';
import { Section } from './section.js';
import { shareButton } from './shares.js';

/** @typedef {{target: string, id: number, running: boolean, desktop: string | undefined, restarts: number}} Display */

/** @param {number} id */
const start = (id) => call('POST', `display-${id}/start`);

/** @param {Display} display */
function draw({ target, id, running, desktop, restarts }) {
  const actions = running
    ? [pageLink(target, 'Open', 'wide'), shareButton(target), stopButton(target, () => call('DELETE', `api/v1/system/displays/${id}`))]
    : [action('Start', target, () => start(id))];
  return lineUp(
    dot(running ? 'live' : 'ended'), pageLink(target, target, 'name'), span('muted grow', running ? desktop ?? '' : 'idle until a program draws on it'),
    restarts > 0 ? span('badge error', counted(restarts, 'restart')) : '', span('actions', ...actions));
}

/** @type {Section<Display>} */
export const displays = new Section('displays', {
  path: 'api/v1/system/displays',
  itemsIn: (/** @type {any[]} */ answer) => answer
    .map(({ display: id, state, desktop, restarts }) => ({ target: `display-${id}`, id, running: state === 'running', desktop, restarts }))
    .sort((a, b) => Number(b.running) - Number(a.running)),
  draw,
  summarise: (all) => `${all.filter(({ running }) => running).length} running`,
  page: 10,
});

onClick(byId('new-display', HTMLButtonElement), () => start(firstFree(displays.items)));
