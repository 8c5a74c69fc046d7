import { element } from '../shared/dom.js';
import { drawField, drawFields, typeOf } from './schema.js';

/**
 * @typedef {import('./schema.js').Schema} Schema
 * @typedef {{content?: Record<string, {schema?: Schema}>}} Body
 * @typedef {{name: string, in: string, required?: boolean, description?: string, schema: Schema}} Parameter
 * @typedef {object} Operation
 * @property {string} method
 * @property {string} path
 * @property {string} operationId
 * @property {string} summary
 * @property {string[]} tags
 * @property {Parameter[]} parameters
 * @property {Body} [requestBody]
 * @property {Record<string, Body>} responses
 * @property {unknown[]} [security]
 */

/**
 * @param {string} title
 * @param {(Node | string)[]} content
 */
const part = (title, content) => (content.length > 0 ? [element('h3', {}, title), ...content] : []);

/** @param {Body} [body] */
function drawBody(body) {
  return Object.entries(body?.content ?? {}).flatMap(([mediaType, { schema }]) => {
    if (!schema) return [element('code', {}, mediaType), ' '];
    return [schema.items ? element('div', { className: 'type' }, typeOf(schema)) : '', ...drawFields(schema)];
  });
}

/**
 * A command with a placeholder for each thing that is required.
 * @param {Operation} operation
 */
function example({ method, path, parameters, requestBody, security }) {
  const url = new URL(`.${path}`, location.href).href.replace(/%7B(\w+)%7D/g, (_, name) => name.toUpperCase());
  const query = parameters.filter((parameter) => parameter.in === 'query' && (parameter.required || parameter.name === 'terminal_id'))
    .map(({ name }) => `${name}=${name.toUpperCase()}`).join('&');
  const required = requestBody?.content?.['application/json']?.schema?.required ?? [];
  return [
    `curl ${method === 'get' ? '' : `-X ${method.toUpperCase()} `}'${url}${query && '?'}${query}'`,
    security?.length !== 0 && '-H "Authorization: Bearer $(cat ~/.troupe/token)"',
    required.length > 0 && `-d '${JSON.stringify(Object.fromEntries(required.map((name) => [name, name.toUpperCase()])))}'`,
  ].filter(Boolean).join(' \\\n  ');
}

/** @param {Operation} operation */
function drawDetails(operation) {
  /** @param {string} place */
  const parameters = (place) => operation.parameters.filter((parameter) => parameter.in === place)
    .map(({ name, schema, description, required }) => drawField(name, { description, ...schema }, Boolean(required)));
  const socket = '101' in operation.responses;
  return element('div', {},
    ...part('Example', socket ? [] : [element('pre', {}, example(operation))]),
    ...part('Path', parameters('path')), ...part('Query', parameters('query')), ...part('Body', drawBody(operation.requestBody)),
    element('div', { className: 'answer' }, ...part('Answer', socket ? ['A WebSocket.'] : drawBody(operation.responses[200]))));
}

/**
 * Draws one line, whose details are drawn when it is first opened.
 * @param {Operation} operation
 */
export function drawOperation(operation) {
  const { method, path, operationId, summary } = operation;
  const line = element('summary', {},
    element('span', { className: `method ${method}` }, method.toUpperCase()), element('span', { className: 'path' }, path), element('span', { className: 'muted' }, summary));
  const drawn = element('details', { className: 'operation', id: operationId }, line);
  drawn.ontoggle = () => {
    if (drawn.childElementCount === 1) drawn.append(drawDetails(operation));
    if (drawn.open) history.replaceState(null, '', `#${operationId}`);
  };
  return drawn;
}
