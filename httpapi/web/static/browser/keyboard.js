// Keys, input methods and pasting, caught in a field that cannot be seen.
import { modifiersOf } from './pointer.js';

const [control, meta, shift] = [2, 4, 8];
/** The key code of a stroke that belongs to an input method, as all do on some phones. */
const composingCode = 229;
/** Keeps a long paste under the server's limit on a message. */
const textPiece = /.{1,100000}/gsu;
/** A phone reports Backspace only if there is something to delete. */
const padding = ' ';

/** @type {Record<string, {key: string, keyCode: number, text?: string}>} */
const strokesByInputType = {
  deleteContentBackward: { key: 'Backspace', keyCode: 8 },
  insertLineBreak: { key: 'Enter', keyCode: 13, text: '\r' },
};

/** @param {KeyboardEvent} event */
function textOf(event) {
  const plain = event.getModifierState('AltGraph') || !(event.ctrlKey || event.metaKey);
  if (event.key === 'Enter') return '\r';
  return plain && /^.$/su.test(event.key) ? event.key : '';
}

/** @param {KeyboardEvent} event */
function isPaste(event) {
  return ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === 'v') || (event.shiftKey && event.key === 'Insert');
}

/**
 * @param {HTMLTextAreaElement} field
 * @param {import('./pointer.js').Send} send
 * @param {() => void} onLeave for the shortcut that leaves the page, since Tab goes to it
 */
export function forwardKeyboard(field, send, onLeave) {
  /** @type {Map<string, Record<string, unknown>>} */
  const held = new Map();

  /** @param {string} code */
  function release(code) {
    if (held.has(code)) send({ ...held.get(code), type: 'key', phase: 'up' });
    held.delete(code);
  }

  /** @param {string} text */
  function insert(text) {
    for (const piece of text.match(textPiece) ?? []) send({ type: 'text', text: piece });
    field.value = padding;
  }

  field.onkeydown = (event) => {
    if (event.isComposing || event.keyCode === composingCode || event.key === 'Dead' || isPaste(event)) return;
    event.preventDefault();
    if ((event.ctrlKey || event.metaKey) && event.key === 'l') return onLeave();
    const text = textOf(event);
    // Command on a Mac means what Control does in the browser; a key that types has no part in a shortcut.
    let modifiers = event.metaKey ? (modifiersOf(event) & ~meta) | control : modifiersOf(event);
    if (text && event.key !== 'Enter') modifiers &= shift;
    held.set(event.code, { key: event.key, code: event.code, keyCode: event.keyCode });
    send({ ...held.get(event.code), type: 'key', phase: 'down', text, modifiers });
    // A Mac does not report the release of a key that was pressed with Command.
    if (event.metaKey && event.key !== 'Meta') release(event.code);
  };
  field.onkeyup = (event) => release(event.code);
  field.onblur = () => held.forEach((_, code) => release(code));
  field.onfocus = () => insert('');

  field.onbeforeinput = (event) => {
    if (event.isComposing || event.inputType.includes('Composition')) return;
    event.preventDefault();
    const stroke = strokesByInputType[event.inputType];
    if (!stroke) return insert(event.data ?? '');
    for (const phase of ['down', 'up']) send({ type: 'key', phase, code: stroke.key, ...stroke });
  };
  field.addEventListener('compositionstart', () => field.classList.add('composing'));
  field.addEventListener('compositionend', (event) => {
    field.classList.remove('composing');
    insert(event.data);
  });
  field.onpaste = (event) => {
    event.preventDefault();
    insert(event.clipboardData?.getData('text/plain') ?? '');
  };
}
