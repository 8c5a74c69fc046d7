// A list of the dashboard. However long it is, only its first items are drawn, and only those that have changed.
import { call } from '../shared/access.js';
import { byId, element } from '../shared/dom.js';

const filter = byId('filter', HTMLInputElement);
/** Events come in bursts, and one request or drawing answers them all. */
const gatherMs = 200;
/** Between requests, a list rests this many times as long as the last took. */
const restFactor = 5;

/**
 * @template Item
 * @typedef {object} Kind
 * @property {string} path of the operation that lists them
 * @property {(answer: any) => Item[]} itemsIn which returns only what is drawn
 * @property {(item: Item) => HTMLElement} draw
 * @property {(items: Item[]) => string} summarise
 * @property {number} page how many are drawn at first, and for each "more"
 */

/**
 * @param {unknown} value
 * @param {string} wanted in lower case
 * @returns {boolean}
 */
function mentions(value, wanted) {
  if (typeof value === 'string') return value.toLowerCase().includes(wanted);
  return typeof value === 'object' && value !== null && Object.values(value).some((inner) => mentions(inner, wanted));
}

/** @template Item */
export class Section {
  /** @type {Item[]} */
  items = [];
  /** @type {Map<string, HTMLElement>} by the JSON of what they show */
  #drawn = new Map();
  #more = element('button', { className: 'more', hidden: true });
  #stale = false;
  #loading = false;
  #timer = 0;
  #limit;
  #kind;
  #root;

  /**
   * @param {string} id
   * @param {Kind<Item>} kind
   */
  constructor(id, kind) {
    this.#root = byId(id, HTMLElement);
    this.#kind = kind;
    this.#limit = kind.page;
    this.#root.append(this.#more);
    this.#more.onclick = () => {
      this.#limit += kind.page;
      this.#draw();
    };
    filter.addEventListener('input', () => this.#draw());
  }

  /** Asks for the list again, soon. */
  async refresh() {
    this.#stale = true;
    if (this.#loading) return;
    this.#loading = true;
    while (this.#stale) {
      this.#stale = false;
      const began = performance.now();
      await this.#load();
      await new Promise((resolve) => setTimeout(resolve, Math.max(gatherMs, restFactor * (performance.now() - began))));
    }
    this.#loading = false;
  }

  async #load() {
    // The stream of events reports a server that is away, and refreshes every list when it is back.
    const answer = await call('GET', this.#kind.path).catch(() => undefined);
    if (!answer) return;
    this.items = this.#kind.itemsIn(answer);
    this.#root.hidden = false;
    this.#draw();
  }

  /** Draws the items again, soon. */
  redraw() {
    this.#timer ||= setTimeout(() => this.#draw(), gatherMs);
  }

  #draw() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    const wanted = filter.value.trim().toLowerCase();
    const matches = wanted ? this.items.filter((item) => mentions(item, wanted)) : this.items;
    const before = this.#drawn;
    this.#drawn = new Map(matches.slice(0, this.#limit).map((item) => {
      const key = JSON.stringify(item);
      return [key, before.get(key) ?? this.#kind.draw(item)];
    }));
    for (const [key, node] of before) if (!this.#drawn.has(key)) node.remove();
    const list = /** @type {HTMLElement} */ (this.#root.querySelector('.items'));
    // A node that stays in place keeps the focus, and a click that has begun on it.
    [...this.#drawn.values()].forEach((node, at) => list.children[at] === node || list.insertBefore(node, list.children[at] ?? null));
    list.dataset.empty = this.items.length > 0 ? 'None matches the filter.' : 'None.';
    this.#root.querySelector('.summary')?.replaceChildren(this.items.length > 0 ? this.#kind.summarise(this.items) : '');
    this.#more.hidden = matches.length <= this.#limit;
    this.#more.textContent = `Show more (${(matches.length - this.#limit).toLocaleString()} left)`;
  }
}
