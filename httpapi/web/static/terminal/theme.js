import { parameters } from '../shared/access.js';

/** @typedef {import('@xterm/xterm').ITheme} Theme */

/** @type {Theme} */
const light = {
  background: '#ffffff', foreground: '#1d222b',
  black: '#1d222b', red: '#c92a37', green: '#1a7f37', yellow: '#8a5d00',
  blue: '#1f68cf', magenta: '#8b3fc6', cyan: '#0f7a86', white: '#c3c8d1',
  brightBlack: '#5d6675', brightRed: '#dd3d4a', brightGreen: '#238a41', brightYellow: '#9a6700',
  brightBlue: '#3178dc', brightMagenta: '#9d54d6', brightCyan: '#16899a', brightWhite: '#e6e9ee',
};

/** @returns {Theme} */
function namedTheme() {
  const theme = parameters.get('theme') ?? '';
  try {
    return theme === 'light' ? light : { ...JSON.parse(theme) };
  } catch {
    return {};
  }
}

/** @param {string[]} names */
function color(...names) {
  const given = names.map((name) => parameters.get(name)).find(Boolean) ?? '';
  return [given, `#${given}`].find((form) => CSS.supports('color', form));
}

/**
 * Colours the terminal and the page as the URL asks.
 * @param {import('@xterm/xterm').Terminal} terminal
 * @param {Theme} server the colours of screenshots, which are the defaults
 */
export function applyTheme(terminal, server) {
  const root = document.documentElement;
  const theme = { selectionBackground: '#559cf059', ...server, ...namedTheme() };
  root.dataset.scheme = parameters.get('theme') === 'light' ? 'light' : 'dark';
  theme.background = color('backgroundColor', 'background') ?? theme.background ?? getComputedStyle(document.body).backgroundColor;
  theme.foreground = color('foregroundColor', 'foreground') ?? theme.foreground;
  theme.cursor = color('cursorColor') ?? theme.cursor ?? theme.foreground;
  theme.cursorAccent ??= theme.background;
  terminal.options.theme = theme;
  // Programs choose their colours for a dark background.
  if (root.dataset.scheme === 'light') terminal.options.minimumContrastRatio = 4.5;
  root.style.setProperty('--terminal-background', theme.background);
}
