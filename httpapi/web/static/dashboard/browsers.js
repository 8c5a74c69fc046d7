import { call } from '../shared/access.js';
import { byId, element } from '../shared/dom.js';
import { counted, detail, dot, lineUp, onClick, pageLink, span, stopButton } from './parts.js';
import { Section } from './section.js';
import { shareButton } from './shares.js';
import { keepThumbnails, thumbnailOf } from './thumbnails.js';

/**
 * @typedef {{id: number, url: string, title: string, isActive: boolean, crashed?: boolean, claim?: {name: string, who: string, purpose: string, held: boolean}}} Tab
 * @typedef {{target: string, state: string, about: string, restarts: number, lastCrash?: string, tabs: Tab[]}} Browser
 */

const tabsShown = 5;

/**
 * @param {any} listed
 * @returns {Browser}
 */
function browserOf({ browser_id: id, state, lastCrash, viewers, meta, node }) {
  const target = `browser-${id}`;
  const about = meta ? [
    `${meta.browserName} ${meta.browserFullVersion.split('.')[0]}`,
    meta.isolation === 'context' ? 'shared process' : `pid ${meta.pid}`,
    meta.sessionName !== target && `profile ${meta.sessionName}`,
    meta.display && `display ${meta.display}`,
    node && `on ${new URL(node).host}`,
    viewers > 0 && counted(viewers, 'viewer'),
  ] : [state];
  /** @type {Tab[]} */
  const tabs = (meta?.tabs ?? []).map((/** @type {Tab} */ { claim, ...tab }) =>
    ({ ...tab, claim: claim && { name: claim.name, who: claim.who, purpose: claim.purpose, held: claim.held } }));
  return { target, state, about: about.filter(Boolean).join(' · '), restarts: meta?.restarts ?? 0, lastCrash, tabs };
}

/** @param {Tab} tab */
function drawTab({ url, title, isActive, crashed, claim }) {
  const owner = claim && span(`badge ${claim.held ? 'good' : ''}`, claim.who || claim.name);
  const row = lineUp(span(`grow ${isActive ? '' : 'muted'}`, title || url), crashed ? span('badge error', 'crashed') : '', owner ?? '');
  row.classList.add('tab');
  row.title = [title, url, claim?.name, claim?.purpose].filter(Boolean).join('\n');
  return row;
}

/** @param {Browser} browser */
function draw({ target, state, about, restarts, lastCrash, tabs }) {
  const picture = pageLink(target, thumbnailOf(target));
  picture.ariaLabel = `Open ${target}`;
  const actions = span('actions', shareButton(target), stopButton(target, () => call('POST', `${target}/stop`)));
  return element('article', { className: 'card', ariaLabel: target },
    picture,
    lineUp(dot(state === 'running' ? 'live' : 'changing'), pageLink(target, target, 'name'), actions),
    detail(about),
    lastCrash ? detail(`${restarts > 0 ? counted(restarts, 'restart') : 'Crashed'}: ${lastCrash}`, 'error') : '',
    ...tabs.slice(-tabsShown).map(drawTab),
    tabs.length > tabsShown ? detail(`and ${counted(tabs.length - tabsShown, 'older tab')}`) : '');
}

/** @type {Section<Browser>} */
export const browsers = new Section('browsers', {
  path: 'api/v1/browsers',
  itemsIn(answer) {
    /** @type {Browser[]} */
    const all = answer.browsers.map(browserOf);
    keepThumbnails(new Set(all.map(({ target }) => target)));
    return all;
  },
  draw,
  summarise: (all) => `${counted(all.length, 'instance')}, ${counted(all.reduce((sum, { tabs }) => sum + tabs.length, 0), 'tab')}`,
  page: 24,
});

onClick(byId('new-browser', HTMLButtonElement), () => call('POST', 'api/v1/browsers'));
