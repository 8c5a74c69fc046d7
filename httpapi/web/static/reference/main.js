import { askForToken, call, Failure } from '../shared/access.js';
import { byId, element } from '../shared/dom.js';
import { drawOperation } from './operation.js';

/** @returns {Promise<{info: {version: string, description: string}, paths: Record<string, Record<string, any>>}>} */
async function load() {
  try {
    return await call('GET', 'openapi.json');
  } catch (error) {
    byId('overview', HTMLElement).textContent = String(error);
    if (!(error instanceof Failure) || ![401, 403].includes(error.status)) throw error;
    await askForToken();
    return load();
  }
}

const { info, paths } = await load();
byId('version', HTMLElement).textContent = info.version;
byId('overview', HTMLElement).textContent = info.description;

/** @type {import('./operation.js').Operation[]} */
const operations = Object.entries(paths).flatMap(([path, methods]) => Object.entries(methods).map(([method, operation]) => ({ ...operation, method, path })));

const groups = [...Map.groupBy(operations, ({ tags }) => tags[0])].sort(([a], [b]) => a.localeCompare(b)).map(([name, members]) => {
  const entries = members.map((operation) => ({
    node: drawOperation(operation),
    text: JSON.stringify([operation.method, operation.path, operation.summary, operation.parameters, operation.requestBody]).toLowerCase(),
  }));
  const section = element('section', { id: `group-${name}` }, element('h2', {}, name), ...entries.map(({ node }) => node));
  byId('operations', HTMLElement).append(section);
  byId('groups', HTMLElement).append(element('a', { href: `#${section.id}` }, name));
  return { section, entries };
});

const search = byId('search', HTMLInputElement);
search.oninput = () => {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const { section, entries } of groups) {
    for (const { node, text } of entries) node.hidden = !words.every((word) => text.includes(word));
    section.hidden = entries.every(({ node }) => node.hidden);
  }
};

const linked = document.getElementById(location.hash.slice(1));
if (linked instanceof HTMLDetailsElement) linked.open = true;
linked?.scrollIntoView();
