import { FitAddon, Terminal, Unicode11Addon, WebglAddon, WebLinksAddon } from '../libraries/xterm.js';
import { parameters } from '../shared/access.js';
import { byId } from '../shared/dom.js';
import { addShortcuts, copy } from './clipboard.js';
import { Connection } from './connection.js';
import { acceptFiles } from './files.js';
import { warn } from '../shared/messages.js';
import { addPanel } from './panel.js';
import { addSearch } from './search.js';
import { flag, ignored, panelUrl, session, terminalOptions, touchScreen, wantsWebgl } from './settings.js';
import { applyTheme } from './theme.js';
import { addKeyBar, addSwiping, avoidKeyboard } from './touch.js';

const area = byId('terminal', HTMLElement);
const terminal = new Terminal(terminalOptions());
const fit = new FitAddon();
const known = { id: '', shell: '', title: '' };

function useWebgl() {
  try {
    const webgl = new WebglAddon();
    webgl.onContextLoss(() => webgl.dispose());
    terminal.loadAddon(webgl);
  } catch {
    // Without a GPU context, the terminal goes on drawing with page elements.
  }
}

/** The addon's widths date from Unicode 11. Later emoji are wide too, to programs and to the server. */
function useCurrentWidths() {
  /** @param {import('@xterm/xterm').IUnicodeVersionProvider} widths */
  function register(widths) {
    const dated = widths.wcwidth.bind(widths);
    widths.wcwidth = (code) => (code > 0x1f300 && /\p{Emoji_Presentation}/u.test(String.fromCodePoint(code)) ? 2 : dated(code));
    terminal.unicode.register(widths);
    terminal.unicode.activeVersion = widths.version;
  }
  new Unicode11Addon().activate(/** @type {Terminal} */ ({ unicode: { register } }));
}

function size() {
  const { cols, rows } = fit.proposeDimensions() ?? {};
  return { columns: cols || 80, rows: rows || 24 };
}

/** @param {Partial<typeof known>} news */
function learn(news) {
  Object.assign(known, news);
  const title = parameters.get('title') || known.title || known.shell;
  byId('name', HTMLElement).textContent = `Terminal ${known.id}`;
  byId('title', HTMLElement).textContent = title;
  document.title = parameters.get('title') || `${title} · Terminal ${known.id}`;
}

/** @param {import('./connection.js').Preferences} preferences */
function prefer({ sessionSize, theme, disableStdin }) {
  if (sessionSize) terminal.resize(sessionSize.columns, sessionSize.rows);
  if (theme) applyTheme(terminal, theme);
  if (disableStdin !== undefined) {
    terminal.options.disableStdin = disableStdin;
    document.body.classList.toggle('readonly', disableStdin);
    byId('readonly', HTMLElement).hidden = !disableStdin;
  }
  area.classList.toggle('taller', terminal.rows > size().rows);
}

byId('toolbar', HTMLElement).hidden = flag('hide-toolbar');
if (panelUrl) addPanel(panelUrl);
if (ignored.length > 0) warn(`Ignored ${ignored.join(', ')}: that needs the token in the same URL.`);

applyTheme(terminal, {});
terminal.loadAddon(fit);
terminal.loadAddon(new WebLinksAddon());
useCurrentWidths();
terminal.open(area);
if (wantsWebgl()) useWebgl();
addShortcuts(terminal, addSearch(terminal));
addSwiping(terminal, area);
avoidKeyboard();
acceptFiles(terminal, () => known.id);
byId('copy', HTMLElement).onclick = () => copy(terminal);
const withHeldKeys = flag('keybar', touchScreen) ? addKeyBar(terminal) : String;

const connection = new Connection(terminal, session, {
  size,
  onPreferences: prefer,
  onTitle: (title) => learn({ title }),
  onId: (id) => learn({ id }),
  onShell: (shell) => learn({ shell }),
  onState(state) {
    const dot = byId('state', HTMLElement);
    dot.dataset.state = dot.title = dot.ariaLabel = state;
    // In a frame, taking the focus would scroll the page around it.
    if (state === 'live' && window === window.top && !document.activeElement?.matches('input')) terminal.focus();
  },
});
terminal.onData((text) => connection.type(new TextEncoder().encode(withHeldKeys(text))));
terminal.onBinary((text) => connection.type(Uint8Array.from(text, (char) => char.charCodeAt(0))));
new ResizeObserver(() => connection.resize()).observe(area);
void connection.open();
