// Compares troupe's reading of pages with Chromium's accessibility tree and Playwright's snapshot.
// Usage: API=http://HOST/browser-N CDP=http://HOST/cdp-N TOKEN=... node compare.mjs URL...
// It prints a line of JSON for each page.
import { chromium } from "playwright-core";

const { API, CDP, TOKEN } = process.env;
const headers = { Authorization: `Bearer ${TOKEN}` };
const CONTROLS =
  /^(button|checkbox|combobox|link|listbox|menuitem\w*|option|radio|searchbox|slider|spinbutton|switch|tab|textbox|treeitem)$/;
/** Chromium's words for roles that troupe names otherwise. */
const SAME_ROLE = {
  image: "img",
  DisclosureTriangle: "button",
  DisclosureTriangleGrouped: "button",
  Iframe: "iframe",
  Canvas: "canvas",
  Video: "video",
  Audio: "audio",
  Date: "textbox",
  DateTime: "textbox",
  InputTime: "textbox",
  ColorWell: "textbox",
  MathMLMath: "math",
  LayoutTable: "table",
  LayoutTableRow: "row",
  LayoutTableCell: "cell",
};

async function api(path, body) {
  const response = await fetch(API + path, { method: "POST", headers, body: JSON.stringify({ timeoutMs: 30000, tabId: 1, ...body }) });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response.json();
}

async function wholeSnapshot() {
  let [text, offset] = ["", 0];
  do {
    const part = await api("/snapshot", { offset, maxChars: 200000, includeValues: true, includeUrls: true });
    [text, offset] = [`${text}${part.snapshot}\n`, part.nextOffset];
  } while (offset);
  return text;
}

const tidy = (text = "") =>
  text
    .replace(/[\u200b\u00ad\p{Co}]/gu, "")
    .replace(/\s+/g, " ")
    .trim();

/** Numbers the elements, so that both readers' answers can be matched. */
function numberElements() {
  let count = 0;
  const number = (root) =>
    root.querySelectorAll("*").forEach((element) => {
      element.setAttribute("data-n", count++);
      if (element.shadowRoot) number(element.shadowRoot);
    });
  number(document);
}

async function againstChromium(page) {
  await page.evaluate(numberElements);
  const { elements } = await api("/elements", { target: { selector: "*" }, attributes: ["data-n"], limit: 10000, includeValues: true });
  const ours = new Map(elements.map((element) => [element.attributes["data-n"], element]));
  const session = await page.context().newCDPSession(page);
  const byNode = new Map();
  const index = (node) => {
    if (node.attributes?.includes("data-n"))
      byNode.set(node.backendNodeId, ours.get(node.attributes[node.attributes.indexOf("data-n") + 1]));
    [...(node.children ?? []), ...(node.shadowRoots ?? [])].forEach(index);
  };
  index((await session.send("DOM.getDocument", { depth: -1, pierce: true })).root);
  const result = { compared: 0, differences: [] };
  for (const node of (await session.send("Accessibility.getFullAXTree")).nodes) {
    const element = byNode.get(node.backendDOMNodeId);
    const role = SAME_ROLE[node.role?.value] ?? node.role?.value;
    // Capitalised roles are Chromium's own, for elements that ARIA gives none.
    if (!element || node.ignored || ((role === "generic" || /^[A-Z]|^section/.test(role)) && element.role === "generic")) continue;
    result.compared++;
    const name = tidy(node.name?.value);
    // Chromium leaves a row unnamed, and both cut long names.
    const sameName = name.slice(0, 500) === tidy(element.name).slice(0, 500) || (role === "row" && !name);
    if (role !== element.role || !sameName)
      result.differences.push(`<${element.tag}> ${element.role} "${element.name}" is ${role} "${name}"`);
  }
  await session.detach();
  return result;
}

function parse(snapshot) {
  const lines = [];
  for (const line of snapshot.split("\n")) {
    const [, quoted, role, name, value = ""] =
      /^ *- ('?)([\w/]+)(?: ("(?:\\.|[^"\\])*"))?(?: \[(?:"(?:\\.|[^"\\])*"|[^\]])*\])*'?(?:: (.*))?/.exec(line) ?? [];
    if (!role || role.startsWith("/")) continue;
    const text = value.startsWith('"') ? JSON.parse(value.replace(/\\x/g, "\\u00")) : value;
    lines.push({ role, name: tidy(name && JSON.parse(quoted ? name.replaceAll("''", "'") : name)), text });
  }
  return lines;
}

async function againstPlaywright(page, snapshot) {
  const written = await page.ariaSnapshot({ mode: "ai" });
  const [ours, theirs] = [parse(snapshot), parse(written)];
  const squeeze = (text) => tidy(text).replaceAll(" ", "");
  const spare = new Map(ours.map(({ role }) => [role, []]));
  for (const line of ours) spare.get(line.role).push(line);
  const controls = theirs.filter(({ role }) => CONTROLS.test(role)).sort((a, b) => b.name.length - a.name.length);
  // Playwright leaves out a name that the lines below it repeat.
  const missingControls = controls.filter(({ role, name }) => {
    const at = spare.get(role)?.findIndex((line) => !name || squeeze(line.name) === squeeze(name)) ?? -1;
    return at < 0 || !spare.get(role).splice(at, 1);
  });
  const allText = squeeze(ours.map(({ name, text }) => name + text).join(""));
  return {
    controls: controls.length,
    missingControls: missingControls.map(({ role, name }) => `${role} "${name}"`),
    missingText: [...new Set(theirs.flatMap(({ text }) => tidy(text).split(" ")))].filter((word) => !allText.includes(word)),
    chars: snapshot.length,
    playwrightChars: written.length,
  };
}

await api("/browse", { url: "about:blank" });
const browser = await chromium.connectOverCDP(CDP, { headers });
const page = browser.contexts()[0].pages()[0];
for (const url of process.argv.slice(2)) {
  await page.goto(url);
  await page.evaluate(() => globalThis.ready);
  console.log(JSON.stringify({ url, ...(await againstPlaywright(page, await wholeSnapshot())), ...(await againstChromium(page)) }));
}
await browser.close();
