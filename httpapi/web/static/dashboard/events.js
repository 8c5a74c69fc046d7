// The server's events: the stream, and the list of the latest.
import { send } from '../shared/access.js';
import { byId, element } from '../shared/dom.js';
import { detail, lineUp, moment, span } from './parts.js';
import { outcomeOf } from './terminals.js';

/**
 * @typedef {object} ServerEvent
 * @property {string} type
 * @property {string} target
 * @property {string} time
 * @property {string} [cause]
 * @property {string} [url]
 * @property {{filename: string, state: string}} [download]
 * @property {import('./terminals.js').Command} [command]
 */

const list = byId('events', HTMLElement);
const maxListed = 40;
const gatherMs = 500;
const routine = ['tabOpened', 'tabClosed', 'titled', 'commandReceived'];
const troubles = ['crashed', 'tabCrashed', 'actorRestarted', 'actorFailed'];

/**
 * Hands over each event until the stream ends.
 * @param {AbortSignal} signal
 * @param {(name: string, event: ServerEvent) => void} hear
 */
export async function follow(signal, hear) {
  const response = await send('GET', 'api/v1/events', { query: { recent: 'true' }, signal });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let read = await reader?.read(); read?.done === false; read = await reader?.read()) {
    const blocks = (rest + read.value).split('\n\n');
    rest = blocks.pop() ?? '';
    for (const block of blocks) {
      const [name, data] = block.split('\n').map((line) => line.slice(line.indexOf(' ') + 1));
      hear(name, JSON.parse(data));
    }
  }
}

/** @param {ServerEvent} event */
function draw({ type, target, time, cause, url, download, command }) {
  const verb = command ? outcomeOf(command) : type.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  const about = [command?.command, download && `${download.filename} (${download.state})`, url, cause].filter(Boolean).join(' · ');
  const what = span(`grow ${troubles.includes(type) || command?.exit_code ? 'error' : ''}`, verb);
  return element('div', {}, lineUp(span('name', target), what, element('time', {}, moment(time))), about && detail(about));
}

/** @type {ServerEvent[]} */
let undrawn = [];
/** After a lost connection, the server tells of its recent troubles again. */
const knownTroubles = new Set();

/** @param {ServerEvent} event */
export function listEvent(event) {
  const key = event.time + event.target;
  if (routine.includes(event.type) || knownTroubles.has(key)) return;
  if (troubles.includes(event.type)) knownTroubles.add(key);
  if (undrawn.length === 0) setTimeout(drawNew, gatherMs);
  undrawn = [event, ...undrawn.slice(0, maxListed)];
}

function drawNew() {
  list.prepend(...undrawn.map(draw));
  undrawn = [];
  while (list.childElementCount > maxListed) list.lastElementChild?.remove();
}
