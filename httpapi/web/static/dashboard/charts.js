import { call } from '../shared/access.js';
import { byId, element } from '../shared/dom.js';
import { span } from './parts.js';

/**
 * @typedef {{time: string, cpuPercent: number, memoryUsedBytes: number, memoryTotalBytes: number, calls: number, queued: number}} Sample
 * @typedef {{label: string, of: (sample: Sample) => number, say: (value: number) => string, full?: (sample: Sample) => number}} Measure
 */

const maxSamples = 900;
/** A count's chart is at least this high, so that one request is no peak. */
const lowestTop = 5;

/** @param {number} bytes */
const gibibytes = (bytes) => `${(bytes / 2 ** 30).toFixed(1)} GiB`;

/** @type {Measure[]} */
const measures = [
  { label: 'CPU', of: (sample) => sample.cpuPercent, say: (value) => `${Math.round(value)}%`, full: () => 100 },
  { label: 'Memory', of: (sample) => sample.memoryUsedBytes, say: gibibytes, full: (sample) => sample.memoryTotalBytes },
  { label: 'Open requests', of: (sample) => sample.calls, say: String },
  { label: 'Queued for a browser', of: (sample) => sample.queued, say: String },
];

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function shape(tag, attributes) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/** @type {Sample[]} */
let samples = [];

/** @param {Measure} measure */
function draw({ label, of, say, full }) {
  const values = samples.map(of);
  const [latest, peak] = [samples.at(-1), Math.max(...values)];
  const picture = shape('svg', { viewBox: '0 -4 100 106', preserveAspectRatio: 'none', 'aria-hidden': 'true' });
  const caption = element('figcaption', {}, span('label', label), element('strong', {}, latest ? say(of(latest)) : '–'));
  if (latest && values.length > 1) {
    const top = full?.(latest) ?? Math.max(peak, lowestTop);
    const points = values.map((value, at) => `${(100 * at) / (values.length - 1)},${100 - (100 * value) / top}`).join(' ');
    picture.append(shape('polygon', { class: 'area', points: `0,102 ${points} 100,102` }), shape('polyline', { class: 'line', points }));
    const minutes = Math.ceil((Date.parse(latest.time) - Date.parse(samples[0].time)) / 60_000);
    caption.append(span('grow', label === 'Memory' ? `of ${say(top)}` : `peak ${say(peak)} in ${minutes} min`));
  }
  return element('figure', { className: 'chart', ariaLabel: label }, caption, picture);
}

export async function refreshCharts() {
  const since = samples.at(-1)?.time;
  /** @type {{samples: Sample[]}} */
  const answer = await call('GET', 'api/v1/usage', { query: since ? { since } : {} });
  if (since !== samples.at(-1)?.time) return;
  samples = [...samples, ...answer.samples].slice(-maxSamples);
  byId('charts', HTMLElement).replaceChildren(...measures.map(draw));
}
