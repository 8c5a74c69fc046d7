// Pictures of the browsers whose cards are in view, fetched one at a time.
import { send } from '../shared/access.js';
import { element } from '../shared/dom.js';

const [width, height] = [560, 315];
const pauseMs = 150;
/** How old a picture may get: soon after its page has changed, and otherwise. */
const [changedMs, unchangedMs] = [700, 15_000];

/** @type {Map<string, {canvas: HTMLCanvasElement, due: number}>} */
const thumbnails = new Map();
/** @type {WeakSet<Element>} */
const inView = new WeakSet();
const observer = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) inView[isIntersecting ? 'add' : 'delete'](target);
});

/** @param {string} target */
export function thumbnailOf(target) {
  const known = thumbnails.get(target) ?? { canvas: element('canvas', { width, height }), due: 0 };
  thumbnails.set(target, known);
  observer.observe(known.canvas);
  return known.canvas;
}

/** @param {string} target */
export function thumbnailChanged(target) {
  const known = thumbnails.get(target);
  if (known) known.due = Math.min(known.due, Date.now() + changedMs);
}

/** @param {Set<string>} targets */
export function keepThumbnails(targets) {
  for (const [target, { canvas }] of thumbnails) {
    if (targets.has(target)) continue;
    observer.unobserve(canvas);
    thumbnails.delete(target);
  }
}

/**
 * @param {string} target
 * @param {HTMLCanvasElement} canvas
 */
async function paint(target, canvas) {
  const response = await send('GET', `${target}/thumbnail`);
  const image = await createImageBitmap(await response.blob(), { resizeWidth: width, resizeQuality: 'high' });
  const context = canvas.getContext('2d');
  context?.clearRect(0, 0, width, height);
  context?.drawImage(image, 0, 0);
  image.close();
}

async function paintNext() {
  const wanted = [...thumbnails].filter(([, { canvas, due }]) => inView.has(canvas) && due <= Date.now());
  if (wanted.length > 0 && !document.hidden) {
    const [target, thumbnail] = wanted.reduce((first, other) => (other[1].due < first[1].due ? other : first));
    thumbnail.due = Date.now() + unchangedMs;
    // A browser that is starting or busy keeps its last picture.
    await paint(target, thumbnail.canvas).catch(() => {});
  }
  setTimeout(paintNext, pauseMs);
}

void paintNext();
