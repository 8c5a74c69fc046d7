// The top of the supervision tree, and under each supervisor, those of its actors that have a queue or have failed.
import { counted, dot, lineUp, span } from './parts.js';
import { Section } from './section.js';

/** @typedef {{path: string, calls?: number, restarts?: number, lastFailure?: string, below: number}} Actor */

/** @param {{actors: Actor[]}} answer */
function itemsIn({ actors }) {
  /** @type {Map<string, number>} */
  const sizes = new Map();
  for (const { path } of actors) {
    const [top, child] = path.split('/');
    if (child) sizes.set(top, (sizes.get(top) ?? 0) + 1);
  }
  return actors
    .map((actor) => ({ ...actor, below: sizes.get(actor.path) ?? 0 }))
    .filter(({ below, calls = 0, restarts }) => below > 0 || restarts || calls > 1);
}

/** @param {Actor} actor */
function draw({ path, calls, restarts, lastFailure, below }) {
  const about = lastFailure ? span('error grow', lastFailure) : span('muted grow', below > 0 ? `supervises ${counted(below, 'actor')}` : '');
  about.title = lastFailure ?? '';
  const row = lineUp(
    dot('live'), span('name', path), about,
    calls ? span('badge', counted(calls, 'open request')) : '', restarts ? span('badge error', counted(restarts, 'restart')) : '');
  if (path.includes('/')) row.style.paddingLeft = '28px';
  return row;
}

/** @type {Section<Actor>} */
export const actors = new Section('actors', {
  path: 'api/v1/actors',
  itemsIn,
  draw,
  summarise: (all) => `${counted(all.reduce((sum, { restarts = 0 }) => sum + restarts, 0), 'actor restart')}`,
  page: 20,
});
