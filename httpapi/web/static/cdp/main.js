import { askForToken, call, Failure, token, urlCarriedToken, urlOf } from '../shared/access.js';
import { byId, element } from '../shared/dom.js';

const refreshMs = 2000;
const picker = byId('targets', HTMLSelectElement);
const tools = byId('tools', HTMLIFrameElement);
let inspected = '';

/** @param {string} id A target, or '' for none. */
function inspect(id) {
  picker.value = id;
  tools.hidden = !id;
  if (id === inspected) return;
  inspected = id;
  tools.contentWindow?.location.replace(id ? urlOf('devtools/inspector.html', { ws: `/devtools/page/${id}`, token: token() }) : 'about:blank');
}

/**
 * Keeps to the inspected target while it is open, and then moves to the active tab.
 * @param {{id: string, title: string, url: string}[]} targets
 * @param {string} reason Why there are none, if so.
 */
function show(targets, reason) {
  const options = targets.map(({ id, title, url }) => element('option', { value: id }, title === url ? url : `${title} — ${url}`));
  if (options.length !== picker.length || options.some((option, at) => !option.isEqualNode(picker.item(at)))) picker.replaceChildren(...options);
  inspect((targets.find(({ id }) => id === inspected) ?? targets[0])?.id ?? '');
  byId('ended', HTMLElement).hidden = targets.length > 0;
  byId('reason', HTMLElement).textContent = reason;
}

/** @param {boolean} start Only a person's own action starts a browser, so that one which was stopped stays so. */
async function refresh(start) {
  try {
    show(await call('GET', 'json/list', { query: { start: String(start) } }), 'The browser has no page open.');
  } catch (error) {
    if (error instanceof Failure && error.status === 401) {
      await askForToken();
      await refresh(true);
    } else {
      show([], error instanceof Failure ? error.message : 'The server does not answer.');
    }
  }
}

/** @param {boolean} start */
async function follow(start) {
  if (start || !document.hidden) await refresh(start);
  setTimeout(follow, refreshMs, false);
}

picker.onchange = () => inspect(picker.value);
byId('again', HTMLFormElement).onsubmit = (event) => {
  event.preventDefault();
  void refresh(true);
};
void follow(urlCarriedToken);
