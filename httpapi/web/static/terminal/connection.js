// The terminal's WebSocket, in ttyd's protocol, kept open across lost links and server restarts.
import { askForToken, socketUrlOf, token } from '../shared/access.js';
import { element } from '../shared/dom.js';
import { show } from '../shared/messages.js';

/**
 * @typedef {{columns: number, rows: number}} Size
 * @typedef {{sessionSize?: Size, theme?: import('@xterm/xterm').ITheme, disableStdin?: boolean, error?: string}} Preferences
 * @typedef {object} Page
 * @property {() => Size} size how much fits in the window
 * @property {(state: 'connecting' | 'live' | 'ended') => void} onState
 * @property {(preferences: Preferences) => void} onPreferences
 * @property {(title: string) => void} onTitle
 * @property {(id: string) => void} onId
 * @property {(shell: string) => void} onShell
 */

// The server sends at most this much that is not drawn yet. Asking it to pause
// would come too late: megabytes would be on their way, ahead of any prompt.
const backlog = 96 << 10;
const inputFrame = 256 << 10;
const longestRetry = 5000;
const normalClosure = 1000;
const unauthorized = 4401;

export class Connection {
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {HTMLElement | undefined} */
  #message;
  #ended = false;
  #retries = 0;
  #timer = 0;
  #drawn = 0;
  #error = '';
  #terminal;
  #query;
  #page;

  /**
   * @param {import('@xterm/xterm').Terminal} terminal
   * @param {URLSearchParams} query
   * @param {Page} page
   */
  constructor(terminal, query, page) {
    this.#terminal = terminal;
    this.#query = query;
    this.#page = page;
    terminal.onKey(({ key }) => {
      if (this.#ended && key === '\r') this.open();
    });
  }

  async open() {
    clearTimeout(this.#timer);
    this.#ended = false;
    this.#drawn = 0;
    this.#error = '';
    this.#page.onState('connecting');
    if (!token()) await askForToken();
    const socket = new WebSocket(socketUrlOf('api/v1/terminal/ws', this.#query), 'tty');
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => socket.send(JSON.stringify({ ...this.#page.size(), backlog, token: token() }));
    socket.onmessage = ({ data }) => this.#receive(new Uint8Array(data));
    socket.onclose = (event) => this.#closed(event);
    this.#socket = socket;
  }

  /** Tells the server how much fits in the window now. */
  resize() {
    this.#send(`1${JSON.stringify(this.#page.size())}`);
  }

  /** @param {string | Uint8Array<ArrayBuffer>} frame */
  #send(frame) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(frame);
  }

  /** @param {Uint8Array} input */
  type(input) {
    for (let from = 0; from < input.length; from += inputFrame) {
      const part = input.subarray(from, from + inputFrame);
      const frame = new Uint8Array(1 + part.length);
      frame[0] = '0'.charCodeAt(0);
      frame.set(part, 1);
      this.#send(frame);
    }
  }

  /** @param {Uint8Array} frame */
  #receive(frame) {
    const kind = String.fromCharCode(frame[0]);
    if (kind === '0') {
      this.#draw(frame.subarray(1));
      return;
    }
    const text = new TextDecoder().decode(frame.subarray(1));
    if (kind === '1') this.#page.onTitle(text);
    else if (kind === '2') this.#prefer(JSON.parse(text));
    else if (kind === '3') this.#joined(text);
    else if (kind === '4') this.#page.onShell(text);
  }

  /** @param {Uint8Array} output */
  #draw(output) {
    this.#terminal.write(output, () => {
      this.#drawn += output.length;
      if (this.#drawn < backlog / 4) return;
      this.#send(`4${this.#drawn}`);
      this.#drawn = 0;
    });
  }

  /** @param {Preferences} preferences */
  #prefer(preferences) {
    this.#error = preferences.error ?? '';
    // A new size applies once the output before it is drawn.
    this.#terminal.write('', () => this.#page.onPreferences(preferences));
  }

  /** @param {string} id */
  #joined(id) {
    for (const once of ['cmd', 'reset', 'pid']) this.#query.delete(once);
    this.#query.set('terminal_id', id);
    this.#retries = 0;
    this.#message?.remove();
    this.#page.onId(id);
    this.#page.onState('live');
  }

  /** @param {CloseEvent} event */
  #closed({ code, reason }) {
    this.#message?.remove();
    if (code === unauthorized) {
      void askForToken().then(() => this.open());
    } else if (code === normalClosure || code >= 4000) {
      this.#ended = true;
      this.#page.onState('ended');
      const again = element('button', { className: 'primary', title: 'Or press Enter' }, 'Reconnect');
      again.onclick = () => this.#ended && this.open();
      this.#message = show((this.#error || reason).replace(/^./, (first) => first.toUpperCase()), again);
    } else {
      this.#page.onState('connecting');
      this.#message = show('The connection was lost. Reconnecting…');
      this.#timer = setTimeout(() => this.open(), Math.min(longestRetry, 200 * 1.5 ** this.#retries++));
    }
  }
}
