// Draws JSON Schemas as lists of fields.
import { element } from '../shared/dom.js';

/**
 * @typedef {object} Schema
 * @property {string | string[]} [type]
 * @property {string} [format]
 * @property {string} [description]
 * @property {unknown[]} [enum]
 * @property {number} [minimum]
 * @property {number} [maximum]
 * @property {Schema} [items]
 * @property {Record<string, Schema>} [properties]
 * @property {string[]} [required]
 */

/**
 * @param {Schema} schema
 * @returns {string}
 */
export function typeOf({ type = 'any', format, enum: choices, items, minimum, maximum }) {
  if (choices) return choices.join(' | ');
  const range = minimum === undefined && maximum === undefined ? '' : ` ${minimum ?? ''}…${maximum ?? ''}`;
  return [type].flat().map((name) => (name === 'array' && items ? `list of ${typeOf(items)}` : name)).join(' or ') + (format ? ` (${format})` : '') + range;
}

/**
 * @param {string} name
 * @param {Schema} schema
 * @param {boolean} required
 * @returns {HTMLElement}
 */
export function drawField(name, schema, required) {
  const about = element('span', {},
    element('span', { className: 'type' }, typeOf(schema)), required ? element('span', { className: 'required' }, 'required') : '', schema.description ?? '');
  const inner = drawFields(schema);
  return element('div', { className: 'field' }, element('span', { className: 'field-name' }, name), about,
    inner.length > 0 ? element('details', {}, element('summary', {}, `${inner.length} fields`), ...inner) : '');
}

/**
 * Draws the fields of an object, or of the objects in a list, with those that are required first.
 * @param {Schema} schema
 */
export function drawFields(schema) {
  const { properties = {}, required = [] } = schema.items ?? schema;
  return Object.entries(properties)
    .sort(([a], [b]) => Number(required.includes(b)) - Number(required.includes(a)))
    .map(([name, field]) => drawField(name, field, required.includes(name)));
}
