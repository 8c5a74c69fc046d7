// The search of browsing history. The API filters by whole host names, so text is looked for here, a page at a time.
import { call } from '../shared/access.js';
import { byId, element } from '../shared/dom.js';
import { warn } from '../shared/messages.js';
import { detail, lineUp, moment, span } from './parts.js';

/** @typedef {{id: number, url: string, title: string, browserId: string, timestamp: string, error: string | null}} Visit */

const field = byId('search', HTMLInputElement);
const list = byId('visits', HTMLElement);
const older = byId('older', HTMLButtonElement);
const wantedAtOnce = 8;
const [pageSize, pagesAtOnce] = [500, 20];

let searching = new AbortController();
/** The time of the oldest visit that has been looked at. */
let before = '';
let extended = false;

/** @param {Visit} visit */
function draw({ url, title, browserId, timestamp, error }) {
  return element('div', {},
    lineUp(span(`grow ${error ? 'error' : ''}`, error || title || url), element('time', {}, moment(timestamp))),
    detail(`browser-${browserId} · ${url}`));
}

/**
 * @param {string} wanted
 * @param {AbortSignal} signal
 */
async function find(wanted, signal) {
  /** @type {Visit[]} */
  const found = [];
  let more = true;
  for (let page = 0; more && page < pagesAtOnce; page++) {
    const query = { limit: String(wanted ? pageSize : wantedAtOnce + 1), ...(before && { before }) };
    /** @type {{entries: Visit[], has_more: boolean}} */
    const answer = await call('GET', 'history', { query, signal });
    for (const visit of answer.entries) {
      if (found.length === wantedAtOnce) return { found, more: true };
      before = visit.timestamp;
      if (`${visit.title}\n${visit.url}`.toLowerCase().includes(wanted)) found.push(visit);
    }
    more = answer.has_more;
  }
  return { found, more };
}

/** @param {boolean} further whether to go on from the last search */
async function search(further) {
  searching.abort();
  const { signal } = searching = new AbortController();
  extended = further;
  if (!further) before = '';
  const { found, more } = await find(field.value.trim().toLowerCase(), signal);
  list[further ? 'append' : 'replaceChildren'](...found.map(draw));
  older.hidden = !more;
}

/** @param {Error} error */
const report = (error) => error.name === 'AbortError' || warn(error.message);

let timer = 0;

/** Shows the newest visits soon, unless the person is looking at others. */
export function refreshHistory() {
  timer ||= setTimeout(() => {
    timer = 0;
    if (!field.value && !extended) search(false).catch(() => {});
  }, list.childElementCount > 0 ? 1000 : 0);
}

field.oninput = () => search(false).catch(report);
older.onclick = () => search(true).catch(report);
