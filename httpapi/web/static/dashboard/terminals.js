import { call } from '../shared/access.js';
import { byId, element } from '../shared/dom.js';
import { action, counted, dot, firstFree, lineUp, onClick, pageLink, span, stopButton } from './parts.js';
import { Section } from './section.js';
import { shareButton } from './shares.js';

/**
 * @typedef {{command_id: string, command: string, status: string, exit_code: number | null}} Command
 * @typedef {{target: string, id: number, running: boolean, about: string, viewers: number, exitCode?: number, last?: Command}} Terminal
 */

const longestCommand = 300;

/** @param {Command} command */
const brief = ({ command_id, command, status, exit_code }) => ({ command_id, command: command.slice(0, longestCommand), status, exit_code });

/**
 * @param {any} listed
 * @returns {Terminal}
 */
function terminalOf(listed) {
  const last = listed.command_history?.at(-1);
  const about = listed.daemon_program ? `${listed.program_name}: ${listed.program_state}` : [listed.shell, listed.ssh_host].filter(Boolean).join(' on ');
  return {
    target: `terminal-${listed.terminal_id}`, id: Number(listed.terminal_id), running: listed.running,
    about: listed.node ? `${about} · ${new URL(listed.node).host}` : about,
    viewers: listed.clients, exitCode: listed.exit_code, last: last && brief(last),
  };
}

/** @param {Command} command */
export const outcomeOf = ({ status, exit_code: code }) => (code === null ? status : `exit ${code}`);

/** @param {Terminal} terminal */
function draw({ target, id, running, about, viewers, exitCode, last }) {
  const outcome = running ? last && span(`badge ${last.exit_code ? 'error' : ''}`, outcomeOf(last)) : span('badge', `ended${exitCode ? ` with ${exitCode}` : ''}`);
  const remove = async () => {
    await call('DELETE', `api/v1/terminal/${id}`);
    void terminals.refresh();
  };
  const actions = running
    ? [pageLink(target, 'Open', 'wide'), shareButton(target), stopButton(target, remove)]
    : [action('Start', target, () => create(id)), action('Remove', target, remove)];
  return lineUp(
    dot(running ? 'live' : 'ended'), pageLink(target, target, 'name'), span('muted wide', about),
    element('code', { className: 'grow', title: last?.command ?? '' }, last?.command ?? ''),
    viewers > 0 ? span('muted wide', counted(viewers, 'viewer')) : '', outcome ?? '',
    span('actions', ...actions));
}

/** @param {number} id */
const create = (id) => call('POST', 'api/v1/terminal/create', { body: { terminal_id: id } });

/** @type {Section<Terminal>} */
export const terminals = new Section('terminals', {
  path: 'api/v1/terminal/sessions',
  itemsIn: (answer) => answer.map(terminalOf),
  draw,
  summarise: (all) => `${all.filter(({ running }) => running).length.toLocaleString()} running`,
  page: 30,
});

/**
 * Shows a terminal's newest command, without asking for the whole list.
 * @param {string} target
 * @param {Command} command
 */
export function noteCommand(target, command) {
  const terminal = terminals.items.find((item) => item.target === target);
  if (!terminal) return void terminals.refresh();
  if (Number(command.command_id) >= Number(terminal.last?.command_id ?? 0)) terminal.last = brief(command);
  terminals.redraw();
}

onClick(byId('new-terminal', HTMLButtonElement), () => create(firstFree(terminals.items)));
