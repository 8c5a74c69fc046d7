// What a touch screen needs: the keys that its keyboard lacks, and scrolling by a finger.
import { byId, element } from '../shared/dom.js';
import { paste } from './clipboard.js';

/** @typedef {import('@xterm/xterm').Terminal} Terminal */

const labels = ['Esc', '/', '-', '|', '~', '↑', 'Paste', 'Tab', 'Ctrl', 'Alt', '^C', '←', '↓', '→'];
/** @type {Record<string, string>} */
const characters = { Esc: '\x1b', Tab: '\t', '^C': '\x03' };
/** @type {Record<string, string>} */
const arrows = { '↑': 'A', '↓': 'B', '→': 'C', '←': 'D' };

/**
 * Shows the key bar. Ctrl and Alt hold for the next key, from the bar or the
 * keyboard: the returned function applies them to typed text.
 * @param {Terminal} terminal
 */
export function addKeyBar(terminal) {
  const bar = byId('keybar', HTMLElement);
  const buttons = Object.fromEntries(labels.map((label) => [label, element('button', { onclick: () => press(label) }, label)]));

  /** @param {string} modifier */
  function release(modifier) {
    const held = buttons[modifier].ariaPressed === 'true';
    buttons[modifier].ariaPressed = 'false';
    return held;
  }

  /** @param {string} label */
  function press(label) {
    if (label === 'Paste') {
      void paste(terminal);
    } else if (label === 'Ctrl' || label === 'Alt') {
      buttons[label].ariaPressed = String(!release(label));
      terminal.focus();
    } else if (label in arrows) {
      const modifiers = 1 + (release('Alt') ? 2 : 0) + (release('Ctrl') ? 4 : 0);
      const plain = terminal.modes.applicationCursorKeysMode ? 'O' : '[';
      terminal.input(`\x1b${modifiers > 1 ? `[1;${modifiers}` : plain}${arrows[label]}`);
    } else {
      terminal.input(characters[label] ?? label);
    }
  }

  bar.append(...Object.values(buttons));
  bar.onmousedown = (event) => event.preventDefault(); // The keyboard stays up.
  bar.hidden = false;

  return (/** @type {string} */ typed) => {
    if (typed.length !== 1) return typed;
    const control = release('Ctrl') && /[ @-~]/.test(typed);
    return (release('Alt') ? '\x1b' : '') + (control ? String.fromCharCode(typed.charCodeAt(0) & 0x1f) : typed);
  };
}

/**
 * Makes a swipe scroll back, or turn the wheel for a program that takes over the screen.
 * @param {Terminal} terminal
 * @param {HTMLElement} area
 */
export function addSwiping(terminal, area) {
  // Touch events would stop when the row under the finger is drawn anew.
  let lastY = 0;
  area.onpointerdown = (event) => {
    lastY = event.clientY;
  };
  area.onpointermove = ({ pointerType, pointerId, clientX, clientY }) => {
    const screen = area.querySelector('.xterm-screen');
    if (pointerType !== 'touch' || !screen) return;
    area.setPointerCapture(pointerId);
    const rowHeight = screen.clientHeight / terminal.rows;
    const rows = Math.trunc((lastY - clientY) / rowHeight);
    lastY -= rows * rowHeight;
    if (terminal.buffer.active.type === 'normal' && terminal.modes.mouseTrackingMode === 'none') {
      terminal.scrollLines(rows);
      return;
    }
    for (let i = 0; i < Math.abs(rows); i++) {
      const turn = { deltaY: Math.sign(rows), deltaMode: WheelEvent.DOM_DELTA_LINE, clientX, clientY, bubbles: true };
      screen.dispatchEvent(new WheelEvent('wheel', turn));
    }
  };
}

/** Keeps the page above the on-screen keyboard, which iOS lays over it. */
export function avoidKeyboard() {
  const viewport = window.visualViewport;
  viewport?.addEventListener('resize', () => {
    document.documentElement.style.setProperty('--visible-height', `${viewport.height * viewport.scale}px`);
    if (viewport.scale === 1) scrollTo(0, 0);
  });
}
