// The live view's WebSocket. It is open only while the page can be seen, so a hidden page costs the browser nothing.
import { askForToken, Failure, parameters, send, socketUrlOf, token } from '../shared/access.js';

/**
 * @typedef {{id: number, url: string, title: string, crashed?: boolean, claim?: {who: string, name: string, held: boolean}}} Tab
 * @typedef {{type: string, message: string}} Dialog
 * @typedef {{target: string, readonly: boolean, running: boolean, tabs: Tab[], tabId: number, following: boolean, dialog?: Dialog, withheld?: boolean}} State
 * @typedef {{tabId: number, width: number, height: number, image: ImageBitmap}} Picture
 * @typedef {object} Page
 * @property {(state: State) => void} onState
 * @property {(picture: Picture) => void} onPicture
 * @property {(error?: string) => void} onOutcome
 * @property {(why: 'lost' | 'stopped' | 'refused', reason: string) => void} onClosed
 */

const retryMs = 1500;
const headerBytes = 12;
const normalClosure = 1000;

export class Link {
  /** @type {WebSocket | undefined} */
  #socket;
  #timer = 0;
  /** Pictures are decoded in the order in which they came. */
  #decoding = Promise.resolve();
  #page;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    document.addEventListener('visibilitychange', () => this.open());
  }

  open() {
    clearTimeout(this.#timer);
    this.#socket?.close();
    this.#socket = undefined;
    if (document.hidden) return;
    const socket = new WebSocket(socketUrlOf('live', { token: token(), readonly: parameters.get('readonly') ?? 'false' }));
    socket.binaryType = 'arraybuffer';
    socket.onmessage = ({ data }) => (typeof data === 'string' ? this.#hear(JSON.parse(data)) : this.#see(data));
    socket.onclose = (event) => socket === this.#socket && this.#closed(event);
    this.#socket = socket;
  }

  /** @param {{type: string} & Record<string, unknown>} order */
  send(order) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(order));
  }

  /** @param {State & {type: string, error?: string}} message */
  #hear(message) {
    if (message.type === 'state') this.#page.onState(message);
    else this.#page.onOutcome(message.error);
  }

  /** @param {ArrayBuffer} frame */
  #see(frame) {
    const header = new DataView(frame);
    const [tabId, width, height] = [0, 4, 8].map((at) => header.getUint32(at));
    this.#decoding = this.#decoding
      .then(() => createImageBitmap(new Blob([new Uint8Array(frame, headerBytes)])))
      .then((image) => this.#page.onPicture({ tabId, width, height, image }))
      .finally(() => this.send({ type: 'seen' }))
      .catch(reportError);
  }

  /** @param {CloseEvent} event */
  async #closed({ code, reason }) {
    if (code === normalClosure) {
      this.#page.onClosed('refused', reason);
      return;
    }
    // A WebSocket cannot say why it was refused, but a plain request can.
    const refusal = await send('GET', 'live').catch((error) => error);
    const status = refusal instanceof Failure ? refusal.status : 0;
    if (status === 403) {
      this.#page.onClosed('refused', refusal.message);
      return;
    }
    if (status === 401) await askForToken();
    else this.#page.onClosed(status === 404 ? 'stopped' : 'lost', '');
    this.#timer = setTimeout(() => this.open(), status === 401 ? 0 : retryMs);
  }
}
