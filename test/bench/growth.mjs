// How cost grows: each job at a usual size, and at ten times that.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";

import { quantile, timed } from "./report.mjs";
import { serveSite } from "./site.mjs";
import { terminalOf, view } from "./terminal.mjs";
import { startTroupe, token } from "./troupe.mjs";

const repeat = (count, make) => Array.from({ length: count }, (_, n) => make(n));

/** Each job takes a size, sets itself up, and returns the work to time with its check. */
function browserJobs({ call }, site, browser) {
  // Firefox takes too long to lay out the largest tables, and to open 100 tabs.
  const sized = (count) => (browser === "browser-1" ? count : count / 5);
  const api = (route, body, method) => call(`/${browser}${route}`, body, method);
  const show = (path) => api("/browse", { url: site + path, tabId: 1 });
  const build = async (script) => (await show("/page/0"), api("/eval", { script }));
  const onTable = (route, check) => async (size) => (await show(`/table/${size}`), [() => api(route), (answer) => check(answer, size / 10)]);
  const hasLastRow = (text, last) => assert.ok(String(text).includes(`Edit ${last}`));
  const cookies = (size) => repeat(size, (n) => ({ name: `c${n}`, value: "v".repeat(50), url: `http://site${n % 100}.test/` }));
  const snapshotWith = (text) => [() => api(`/snapshot?maxChars=200000&search=${text}`), ({ snapshot }) => assert.ok(snapshot.includes(text), snapshot)];
  return [
    ["Text, elements", sized(15_000), onTable("/text", hasLastRow)],
    ["HTML, elements", sized(15_000), onTable("/html", hasLastRow)],
    ["Markdown, elements", sized(5000), onTable("/text?format=markdown", hasLastRow)],
    ["Main content, elements", sized(5000), onTable("/text?format=markdown&mainContent", (text) => assert.ok(text.length > 1000))],
    ["Snapshot search, elements", sized(15_000), onTable("/snapshot?search=Edit+300", ({ snapshot }) => hasLastRow(snapshot, 300))],
    ["Full-page screenshot, elements", 1000, onTable("/screenshot?fullPage", (png, rows) => assert.ok(png.readUInt32BE(20) > rows * 20))],
    ["PDF, elements", 1000, onTable("/pdf", (pdf) => assert.equal(String(pdf.subarray(0, 4)), "%PDF"))],
    ["Snapshot, frames", 10, async (size) => {
      await build(`Promise.all(Array.from({length: ${size}}, (_, n) => new Promise(onload =>
        document.body.append(Object.assign(document.createElement("iframe"), {onload, srcdoc: "<button>Frame" + n + "</button>"}))))).then(() => 0)`);
      return snapshotWith(`Frame${size - 1}`);
    }],
    ["Snapshot, depth", 40, async (size) => {
      await build(`document.body.innerHTML = "<div role=group>text".repeat(${size}) + "<button>Deepest</button>", 0`);
      return snapshotWith("Deepest");
    }],
    ["Eval, result in KB", 2000, (size) => [() => api("/eval", { script: `"x".repeat(${size * 1000})` }), ({ result }) => assert.equal(result.length, size * 1000)]],
    // Browsers keep about 3,000 cookies, and evict the rest.
    ["Setting cookies", 300, async (size) => (await api("/cookies", undefined, "DELETE"), [() => api("/cookies", { cookies: cookies(size) }), ({ added }) => assert.equal(added, size)])],
    ["Reading cookies", 300, async (size) => {
      await api("/cookies", undefined, "DELETE");
      await api("/cookies", { cookies: cookies(size) });
      return [() => api("/cookies"), (answer) => assert.equal(answer.cookies.length, size)];
    }],
    ["Listing tabs", sized(10), async (size) => {
      for (let open = (await api("/tabs")).length; open < size; open++) await api("/browse", { url: `${site}/page/${open}`, active: false });
      return [() => api("/tabs"), (tabs) => assert.equal(tabs.length, size)];
    }],
  ];
}

function terminalJobs(troupe, scope) {
  const [terminal, folder] = [terminalOf(troupe, 1), scope.folder()];
  const lines = (count) => (writeFileSync(`${folder}/text`, repeat(count, (n) => `line ${n} `.padEnd(79, ".") + "\n").join("")), `cat ${folder}/text`);
  let watched = 1;
  return [
    ["Command output, KB", 828, (size) => {
      const command = lines((size * 1000) / 80);
      return [() => terminal("execute", { command }), ({ stdout }) => assert.equal(stdout.length, size * 1000)];
    }],
    ["Scrollback search, lines", 200, async (size) => {
      await terminal("execute?reset", { command: lines(size) });
      return [() => terminal("find?scope=all&case_insensitive&pattern=LINE+[0-9]*0+"), ({ total }) => assert.equal(total, size / 10)];
    }],
    ["Upload, MB", 20, async (size) => {
      await terminal("execute", { command: "true" });
      const bytes = randomBytes(size * 1e6);
      async function upload() {
        const drop = new URLSearchParams(await terminal("drop-begin", {}));
        await troupe.send("POST", `/terminal-1/api/v1/terminal/upload?${drop}&offset=0&path=file`, bytes);
        return terminal(`drop-commit?${drop}`, {});
      }
      return [upload, ({ paths: [path] }) => (assert.ok(readFileSync(path).equals(bytes)), rmSync(path))];
    }],
    ["1 MB to each of some viewers", 5, async (size) => {
      const [url, command, viewers] = [`ws://${troupe.host}/terminal-${++watched}/api/v1/terminal/ws?token=${token}`, lines(12_500), []];
      for (let n = 0; n < size; n++) viewers.push(await view(scope, url));
      return [() => Promise.all(viewers.map((type, n) => type(n === 0 ? `${command}; echo DO''NE\r` : "", "DONE")))];
    }],
  ];
}

/** The median of three runs. After a slow one, which may have waited for the page's layout, the second alone. */
async function costOf([run, check]) {
  const first = await timed(run, check);
  return first > 2000 ? timed(run, check) : quantile([first, await timed(run, check), await timed(run, check)], 0.5);
}

export async function growth({ report, scope, chromium }) {
  const [site, troupe] = [await serveSite(scope), await startTroupe(scope, chromium)];
  async function measure(prefix, jobs, start) {
    const chosen = jobs.filter(([work]) => report.only.test(prefix + work));
    if (chosen.length === 0) return;
    const stop = await start?.();
    for (const [work, size, prepare] of chosen) {
      const [usual, larger] = [await costOf(await prepare(size)), await costOf(await prepare(10 * size))];
      report.add(`${prefix}${work}: ${size.toLocaleString("en")}`, { growth: true }, { usual, "ten times": larger });
    }
    await stop?.();
  }
  for (const [name, browser] of [["Chromium", "browser-1"], ["Firefox", "browser-2"]]) {
    await measure(`${name}: `, browserJobs(troupe, site, browser), async () => {
      await troupe.call(`/${browser}/start`, { browser: name.toLowerCase() });
      return () => troupe.call(`/${browser}/stop`);
    });
  }
  await measure("Terminal: ", terminalJobs(troupe, scope));
}
