import { flash, warn } from '../shared/messages.js';

/** @typedef {import('@xterm/xterm').Terminal} Terminal */

/**
 * Copies the selection, or else the rows in sight.
 * @param {Terminal} terminal
 */
export function copy(terminal) {
  const whole = !terminal.hasSelection();
  const top = terminal.buffer.active.viewportY;
  if (whole) terminal.selectLines(top, top + terminal.rows - 1);
  const text = whole ? terminal.getSelection().trimEnd() : terminal.getSelection();
  // Unlike navigator.clipboard, a copy event also works over plain HTTP.
  addEventListener('copy', (event) => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  }, { once: true });
  flash(document.execCommand('copy') ? 'Copied' : 'The browser did not allow copying');
  terminal.clearSelection();
  terminal.focus();
}

/** @param {Terminal} terminal */
export async function paste(terminal) {
  try {
    terminal.paste(await navigator.clipboard.readText());
  } catch {
    warn('The browser does not let this page read the clipboard. Use its own Paste, or serve over HTTPS.');
  }
}

/**
 * Keeps the keys for copy, paste and find from the program.
 * @param {Terminal} terminal
 * @param {() => void} find
 */
export function addShortcuts(terminal, find) {
  terminal.attachCustomKeyEventHandler((event) => {
    if (event.type !== 'keydown' || event.altKey) return true;
    const key = event.key.toLowerCase();
    const command = event.metaKey || (event.ctrlKey && event.shiftKey);
    if (key === 'v' && command) return false; // The browser pastes.
    if (key === 'c' && (command || (event.ctrlKey && terminal.hasSelection()))) {
      if (terminal.hasSelection()) copy(terminal);
    } else if (key === 'f' && command) {
      find();
    } else {
      return true;
    }
    event.preventDefault();
    return false;
  });
}
