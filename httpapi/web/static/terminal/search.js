import { SearchAddon } from '../libraries/xterm.js';
import { byId } from '../shared/dom.js';

const decorations = {
  matchBackground: '#6b5a2c', matchOverviewRuler: '#6b5a2c',
  activeMatchBackground: '#b0631c', activeMatchColorOverviewRuler: '#b0631c',
};

/**
 * Adds the find box, and returns what opens it.
 * @param {import('@xterm/xterm').Terminal} terminal
 */
export function addSearch(terminal) {
  const box = byId('search', HTMLFormElement);
  const needle = byId('needle', HTMLInputElement);
  const matches = byId('matches', HTMLOutputElement);
  const search = new SearchAddon();
  terminal.loadAddon(search);
  search.onDidChangeResults(({ resultIndex, resultCount }) => {
    const position = resultIndex < 0 ? '' : `${resultIndex + 1} of `;
    matches.value = needle.value && (resultCount ? `${position}${resultCount}` : 'No match');
  });

  const next = () => search.findNext(needle.value, { decorations });
  const previous = () => search.findPrevious(needle.value, { decorations });
  function open() {
    box.hidden = false;
    needle.focus();
    needle.select();
  }
  function close() {
    box.hidden = true;
    search.clearDecorations();
    terminal.focus();
  }

  // The latest output is at the bottom, so a search goes upwards.
  needle.oninput = () => search.findPrevious(needle.value, { decorations, incremental: true });
  needle.onkeydown = (event) => {
    if (event.key === 'Enter') (event.shiftKey ? next : previous)();
    if (event.key === 'Escape') close();
  };
  box.onsubmit = (event) => event.preventDefault();
  byId('next', HTMLElement).onclick = next;
  byId('previous', HTMLElement).onclick = previous;
  byId('close-search', HTMLElement).onclick = close;
  byId('open-search', HTMLElement).onclick = open;
  return open;
}
