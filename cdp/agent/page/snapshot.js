// The tree as YAML.

import { attribute } from "../../pagescript/native.js";
import { focusedElement } from "./dom.js";
import { identity, refOf, sweepRefs } from "./refs.js";
import { WIDGETS } from "./roles.js";
import { statesOf } from "./states.js";
import { findOne } from "./targets.js";
import { tidy } from "./text.js";
import { Tree, controlsIn } from "./tree.js";
import { NO_MATCH, until } from "./waiting.js";

/** @import { Target } from "./targets.js" */
/** @import { TreeItem, TreeNode } from "./tree.js" */

/**
 * @typedef {object} SnapshotRequest
 * @property {Target} [target] The root, when it is not the whole document.
 * @property {string} prefix What this frame's refs begin with.
 * @property {string} indent
 * @property {string} known
 * @property {boolean} interactive
 * @property {boolean} includeValues
 * @property {boolean} includeUrls
 *
 * @typedef {{text: string, frame?: number, indent?: string}} Part Lines, and the frame whose own lines follow them.
 */

/** @param {SnapshotRequest} request */
export const snapshot = (request) => until(request.known, () => readPage(request));

/** @type {(request: SnapshotRequest) => {obstacle?: string, parts?: Part[], cut?: string}} */
function readPage(request) {
  const root = request.target ? findOne(request.target) : (document.body ?? document.documentElement);
  if (!root && request.target) return NO_MATCH;
  sweepRefs();
  const tree = new Tree(request.includeValues);
  const items = root ? tree.read(root) : [];
  const parts = render(request.interactive ? controlsIn(items) : items, request);
  return { parts, cut: tree.cut, ...identity() };
}

/**
 * @param {TreeItem[]} roots
 * @param {SnapshotRequest} request
 */
function render(roots, request) {
  const focused = focusedElement();
  /** @type {Part[]} */
  const parts = [];
  let text = "";
  /** @type {(items: TreeItem[], indent: string) => void} */
  const write = (items, indent) => {
    for (const item of items) {
      if (typeof item === "string") {
        text += `${indent}- text: ${yamlValue(item)}\n`;
        continue;
      }
      const { children } = item;
      const key = heading(item, request, item.seen.element === focused);
      text += `${indent}- ${item.name || item.control ? yamlKey(key) : key}`;
      if (item.role === "iframe") {
        parts.push({ text: text.toWellFormed(), frame: refOf(item.seen.element), indent: `${indent}  ` });
        text = "";
      } else if (children.length === 1 && typeof children[0] === "string") {
        text += `: ${yamlValue(children[0])}\n`;
      } else {
        text += children.length ? ":\n" : "\n";
        if (children.length) write(children, `${indent}  `);
      }
    }
  };
  write(roots, request.indent);
  return [...parts, { text: text.toWellFormed() }];
}

/** @type {(node: TreeNode, request: SnapshotRequest, focused: boolean) => string} */
function heading({ seen, role, name, control }, request, focused) {
  const { element } = seen;
  let line = (name ? `${role} ${JSON.stringify(name)}` : role) + statesOf(seen);
  // The options of a closed select cannot be pointed at.
  if (role === "option" && !control) return line;
  if (focused) line += " [active]";
  if (control) {
    const placeholder = !seen.plain && tidy(attribute(element, "placeholder") ?? "");
    if (placeholder && placeholder !== name) line += ` [placeholder=${JSON.stringify(placeholder)}]`;
    if (!WIDGETS.has(role)) line += " [clickable]";
    const url = request.includeUrls && role === "link" && attribute(element, "href");
    if (url) line += ` [url=${JSON.stringify(url)}]`;
  }
  return `${line} [ref=${request.prefix}e${refOf(element)}]`;
}

/** YAML allows these characters only as escapes, and JSON.stringify leaves them alone. @param {string} text */
function escapeControls(text) {
  return text.replace(/[\x7f-\x9f\ufffe\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** @param {string} key */
function yamlKey(key) {
  return /: | #|[\x7f-\x9f\ufffe\uffff]/.test(key) ? `'${escapeControls(key).replaceAll("'", "''")}'` : key;
}

/** Quotes what YAML would read as anything but this text. @param {string} text */
function yamlValue(text) {
  const special = /^[-?:,[\]{}#&*!|>'"%@`]|: | #|:$|[\p{Cc}\ufffe\uffff]|^(?:[+.\d][\w.:+-]*|true|false|null|yes|no|on|off|[yn~=]|<<)$/iu;
  return special.test(text) ? escapeControls(JSON.stringify(text)) : text;
}
