// Sends dropped, pasted and chosen files. The server then types their paths.
import { call, Failure } from '../shared/access.js';
import { byId, element } from '../shared/dom.js';
import { show, warn } from '../shared/messages.js';

/** @typedef {{path: string, file?: File}} Item a folder has no file */

const sliceSize = 4 << 20;
const attempts = 20;
const retryDelay = 1500;

/**
 * @param {FileSystemEntry} entry
 * @returns {AsyncGenerator<Item>}
 */
async function* itemsUnder(entry) {
  const path = entry.fullPath.slice(1);
  if (entry.isFile) {
    yield { path, file: await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject)) };
    return;
  }
  yield { path };
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return;
    for (const child of batch) yield* itemsUnder(child);
  }
}

/**
 * Lists files, numbering those whose name is taken: pasted images are all image.png.
 * @param {Iterable<File>} files
 */
function itemsOfFiles(files) {
  /** @type {Map<string, Item>} */
  const items = new Map();
  for (const file of files) {
    let path = file.name;
    for (let n = 2; items.has(path); n++) path = `${n}-${file.name}`;
    items.set(path, { path, file });
  }
  return [...items.values()];
}

/** @param {DataTransfer} transfer which is readable only during its event */
async function itemsOfDrop(transfer) {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return itemsOfFiles(transfer.files);
  const items = [];
  for (const entry of entries) {
    for await (const item of itemsUnder(entry)) items.push(item);
  }
  return items;
}

/**
 * Sends one slice, again and again while the link or the server is down.
 * @param {Record<string, string>} query
 * @param {Blob} body
 * @param {AbortSignal} signal
 */
async function sendSlice(query, body, signal) {
  for (let attempt = 1; ; attempt++) {
    try {
      await call('POST', 'api/v1/terminal/upload', { query, body, signal });
      return;
    } catch (error) {
      const passing = !(error instanceof Failure) || [408, 502, 503, 504].includes(error.status);
      if (!passing || signal.aborted || attempt === attempts) throw error;
      await new Promise((resolve) => setTimeout(resolve, retryDelay));
    }
  }
}

/**
 * @param {string} terminalId
 * @param {Item[] | Promise<Item[]>} listing
 */
async function send(terminalId, listing) {
  const cancel = new AbortController();
  const { signal } = cancel;
  const label = element('span', {}, 'Reading…');
  const progress = element('progress', { ariaLabel: 'Progress' });
  const message = show(label, progress, element('button', { onclick: () => cancel.abort() }, 'Cancel'));
  try {
    const items = await listing;
    progress.max = items.reduce((sum, { file }) => sum + (file?.size ?? 0), 0) || 1;
    progress.value = 0;
    const terminal = { terminal_id: terminalId };
    const query = { ...terminal, ...await call('POST', 'api/v1/terminal/drop-begin', { query: terminal, signal }) };
    for (const { path, file } of items) {
      label.textContent = `Sending ${path}`;
      let offset = 0;
      do {
        const slice = file?.slice(offset, offset + sliceSize) ?? new Blob();
        await sendSlice({ ...query, path, offset: String(offset), dir: String(!file) }, slice, signal);
        progress.value += slice.size;
        offset += sliceSize;
      } while (file && offset < file.size);
    }
    await call('POST', 'api/v1/terminal/drop-commit', { query, signal });
  } catch (error) {
    if (!signal.aborted) warn(`The files were not sent: ${error instanceof Error ? error.message : String(error)}`);
  } finally {
    message.remove();
  }
}

/**
 * @param {import('@xterm/xterm').Terminal} terminal
 * @param {() => string} terminalId
 */
export function acceptFiles(terminal, terminalId) {
  const writable = () => !terminal.options.disableStdin;
  const picker = byId('files', HTMLInputElement);
  /** @param {Item[] | Promise<Item[]>} items */
  function take(items) {
    void send(terminalId(), items);
    terminal.focus();
  }

  byId('upload', HTMLElement).onclick = () => picker.click();
  picker.onchange = () => {
    if (picker.files?.length) take(itemsOfFiles(picker.files));
    picker.value = '';
  };
  document.ondragover = (event) => {
    event.preventDefault();
    document.body.classList.toggle('dropping', writable() && event.dataTransfer?.types.includes('Files') === true);
  };
  document.ondragleave = () => document.body.classList.remove('dropping');
  document.ondrop = (event) => {
    event.preventDefault();
    document.body.classList.remove('dropping');
    const transfer = event.dataTransfer;
    if (!transfer || !writable()) return;
    if (transfer.files.length > 0) take(itemsOfDrop(transfer));
    else terminal.paste(transfer.getData('text/plain'));
  };
  // Office programs put a picture beside the text that they copy; then the text is meant.
  terminal.element?.addEventListener('paste', (event) => {
    const transfer = event.clipboardData;
    const richText = transfer?.types.includes('text/html') && transfer.getData('text/plain') !== '';
    if (!transfer?.files.length || richText || !writable()) return;
    event.preventDefault();
    event.stopPropagation();
    take(itemsOfDrop(transfer));
  }, { capture: true });
}
