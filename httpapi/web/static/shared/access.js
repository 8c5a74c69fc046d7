// The page's token, and calls to the API with it. Importing this moves the token
// from the address bar to sessionStorage.
import { element } from './dom.js';

/** The page's query as it was opened, without the token. */
export const parameters = new URLSearchParams(location.search);

const given = parameters.get('token');

/**
 * Whether the page's URL itself carried a token. Any site can send this tab to
 * a URL without one, so such a URL must not make the page do anything.
 */
export const urlCarriedToken = Boolean(given);

// Frames of one tab share its storage, and each may hold a share of its own.
const ownKey = `token ${location.pathname}`;

/**
 * Reads a value that lasts as long as the tab, after setting it if one is given.
 * @param {string} key
 * @param {string | null} [value]
 */
function kept(key, value) {
  try {
    if (value) sessionStorage.setItem(key, value);
    return sessionStorage.getItem(key);
  } catch {
    return value; // A sandboxed frame has no storage.
  }
}

/** @param {string | null} value */
function keepToken(value) {
  const latest = kept('token', value);
  return kept(ownKey, value) ?? latest ?? '';
}

let current = keepToken(given);

/** The token, or '' when the page has none. */
export const token = () => current;

/**
 * Takes parameters out of the address bar, and so out of reloads and bookmarks.
 * @param {string[]} names
 */
export function hideParameters(...names) {
  const url = new URL(location.href);
  for (const name of names) url.searchParams.delete(name);
  history.replaceState(null, '', url);
}

parameters.delete('token');
hideParameters('token');

/** @type {Promise<void> | undefined} */
let asking;

/** Asks for a token in place of a missing or refused one. */
export function askForToken() {
  asking ??= new Promise((resolve) => {
    // Anybody can write a URL with a wrong token. What it asks for must not run with the one that is typed in.
    const wasTrusted = urlCarriedToken || history.state?.trusted === true;
    history.replaceState(null, '');
    const field = element('input', { type: 'password', className: 'grow', required: true, ariaLabel: 'Token', autocomplete: 'off' });
    const form = element('form', {}, field, element('button', { className: 'primary' }, 'Continue'));
    const dialog = element('dialog', { className: 'card notice' },
      element('h1', {}, current ? 'That token is not accepted' : 'This page needs a token'),
      element('p', {}, 'Use a shared link that is still valid, or enter the server’s token. By default it is in ',
        element('code', {}, '~/.troupe/token'), '.'),
      form);
    dialog.oncancel = (event) => event.preventDefault();
    form.onsubmit = (event) => {
      event.preventDefault();
      current = keepToken(field.value.trim());
      if (wasTrusted) return location.reload();
      asking = undefined;
      dialog.remove();
      resolve();
    };
    document.body.append(dialog);
    dialog.showModal();
  });
  return asking;
}

/** @typedef {Record<string, string> | URLSearchParams} Query */

/**
 * Returns the URL of a path, such as 'api/v1/terminal/snapshot', at the page's own address.
 * @param {string} path
 * @param {Query} [query]
 */
export function urlOf(path, query = {}) {
  const url = new URL(path, location.href);
  for (const name of ['terminal_id', 'browser_id', 'browser_port']) {
    const selector = parameters.get(name);
    if (selector && !new URLSearchParams(query).has(name)) url.searchParams.set(name, selector);
  }
  for (const [name, value] of new URLSearchParams(query)) url.searchParams.append(name, value);
  return url;
}

/**
 * Is urlOf for a WebSocket. It has no token unless the query does.
 * @param {string} path
 * @param {Query} [query]
 */
export function socketUrlOf(path, query) {
  return urlOf(path, query).href.replace(/^http/, 'ws');
}

/** An error that the API answered with. */
export class Failure extends Error {
  /**
   * @param {number} status
   * @param {{error?: string, code?: string, details?: Record<string, unknown>}} body
   */
  constructor(status, body) {
    super(body.error ?? `the server answered ${status}`);
    this.status = status;
    this.code = body.code;
    this.details = body.details ?? {};
  }
}

/** @typedef {{query?: Query, body?: unknown, signal?: AbortSignal}} Request */

/**
 * Calls the API and returns its response, or throws a Failure. A body that is not a Blob goes as JSON.
 * @param {string} method
 * @param {string} path
 * @param {Request} [request]
 */
export async function send(method, path, { query, body, signal } = {}) {
  const response = await fetch(urlOf(path, query), {
    method,
    headers: { Authorization: `Bearer ${current}` },
    body: body instanceof Blob ? body : JSON.stringify(body),
    signal,
  });
  if (!response.ok) throw new Failure(response.status, await response.json().catch(() => ({})));
  return response;
}

/**
 * Is send for an answer in JSON.
 * @param {string} method
 * @param {string} path
 * @param {Request} [request]
 * @returns {Promise<any>}
 */
export async function call(method, path, request) {
  return (await send(method, path, request)).json();
}
