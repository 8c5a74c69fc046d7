// What the page's URL asks for.
import { hideParameters, parameters, urlCarriedToken } from '../shared/access.js';

/** Parameters that only choose a session, so any URL may give them. */
const harmless = ['terminal_id', 'ephemeral', 'pid', 'readonly', 'cwd', 'display'];
const usualShells = ['bash', 'zsh', 'fish', 'sh', 'tmux'];
/** Parameters that run something or reach another machine. */
const powerful = /^(cmd|reset|shell|user|env|startup_script|cwd_auto_create|desktop|panel|ssh_\w+|socks5_\w+)$/;

export const touchScreen = matchMedia('(pointer: coarse)').matches;

// A reload of an address that came with its token is as good as that address.
const trusted = urlCarriedToken || history.state?.trusted === true;
hideParameters('cmd', 'reset', 'env', 'ssh_password', 'ssh_key', 'socks5_pass');
history.replaceState({ trusted }, '');

/**
 * @param {string} name
 * @param {string} value
 */
function honoured(name, value) {
  return trusted || !powerful.test(name) || (name === 'shell' && usualShells.includes(value));
}

/** The names of the parameters that were left out for want of a token in the URL. */
export const ignored = [...parameters].filter(([name, value]) => !honoured(name, value)).map(([name]) => name);

/** What the server is asked for. */
export const session = new URLSearchParams([...parameters].filter(([name, value]) =>
  name !== 'panel' && (harmless.includes(name) || powerful.test(name)) && honoured(name, value)));

export const panelUrl = trusted ? parameters.get('panel') : null;

/**
 * @param {string} name
 * @param {boolean} fallback
 */
export function flag(name, fallback = false) {
  const value = parameters.get(name);
  return value === null ? fallback : ['', '1', 'true'].includes(value.toLowerCase());
}

/**
 * @param {string} name
 * @param {number} fallback
 * @param {number} low
 * @param {number} high
 */
function number(name, fallback, low, high) {
  const value = Number.parseFloat(parameters.get(name) ?? '');
  return Number.isNaN(value) ? fallback : Math.min(high, Math.max(low, value));
}

/**
 * Returns a parameter's value if it is one of the choices, else the first choice.
 * @template {string} T
 * @param {string} name
 * @param {T[]} choices
 */
export function choice(name, ...choices) {
  return choices.find((known) => known === parameters.get(name)) ?? choices[0];
}

/** @returns {import('@xterm/xterm').ITerminalOptions} */
export function terminalOptions() {
  const monospace = getComputedStyle(document.documentElement).getPropertyValue('--mono');
  return {
    allowProposedApi: true,
    fontSize: number('fontSize', touchScreen ? 13 : 14, 6, 72),
    fontFamily: [parameters.get('fontFamily'), monospace].filter(Boolean).join(', '),
    fontWeight: number('fontWeight', parameters.get('fontWeight') === 'bold' ? 700 : 400, 100, 900),
    lineHeight: number('lineHeight', 1.1, 1, 3),
    letterSpacing: number('letterSpacing', 0, -2, 20),
    cursorStyle: choice('cursorStyle', 'block', 'underline', 'bar'),
    cursorBlink: flag('cursorBlink'),
    scrollback: Math.round(number('scrollback', 10_000, 0, 100_000)),
    screenReaderMode: flag('screenReaderMode'),
    macOptionClickForcesSelection: true,
  };
}

export function wantsWebgl() {
  if (parameters.get('rendererForce') === 'webgl') return true;
  const usual = navigator.userAgent.includes('Firefox') ? 'dom' : 'webgl';
  return !touchScreen && choice('rendererType', usual, 'dom', 'webgl', 'canvas') !== 'dom';
}
