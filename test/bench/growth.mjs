// How cost grows: each job at a usual size, and at ten times that.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";

import { quantile, timed } from "./report.mjs";
import { serveSite } from "./site.mjs";
import { terminalOf, view } from "./terminal.mjs";
import { startTroupe, token } from "./troupe.mjs";

const repeat = (count, make) => Array.from({ length: count }, (_, n) => make(n));

/** Each job takes a size, sets itself up, and returns the work to time with its check. */
function browserJobs({ call }, site, browser) {
  const api = (route, body, method) => call(`/${browser}${route}`, body, method);
  const show = (path) => api("/browse", { url: site + path, tabId: 1 });
  const build = async (script) => (await show("/page/0"), api("/eval", { script }));
  const onTable = (route, check) => async (size) => (await show(`/table/${size}`), [() => api(route), (answer) => check(answer, size / 10)]);
  const hasLastRow = (text, last) => assert.ok(String(text).includes(`Edit ${last}`));
  const cookies = (size) => repeat(size, (n) => ({ name: `c${n}`, value: "v".repeat(50), url: `http://site${n % 100}.test/` }));
  const snapshotWith = (text) => [() => api(`/snapshot?maxChars=200000&search=${text}`), ({ snapshot }) => assert.ok(snapshot.includes(text))];
  return [
    ["Text, elements", 15_000, onTable("/text", hasLastRow)],
    ["HTML, elements", 15_000, onTable("/html", hasLastRow)],
    ["Markdown, elements", 5000, onTable("/text?format=markdown", hasLastRow)],
    ["Main content, elements", 5000, onTable("/text?format=markdown&mainContent", (text) => assert.ok(text.length > 1000))],
    ["Snapshot search, elements", 15_000, onTable("/snapshot?search=Edit+1500", ({ snapshot }) => hasLastRow(snapshot, 1500))],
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
    ["Setting cookies", 300, async (size) => (await api("/cookies", undefined, "DELETE"), [() => api("/cookies", { cookies: cookies(size) }), ({ added }) => assert.equal(added, size)])],
    ["Reading cookies", 300, async (size) => {
      await api("/cookies", undefined, "DELETE");
      await api("/cookies", { cookies: cookies(size) });
      return [() => api("/cookies"), (answer) => assert.equal(answer.cookies.length, size)];
    }],
    ["Listing tabs", browser === "browser-1" ? 10 : 3, async (size) => {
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
    ["Command output, KB", 800, (size) => {
      const command = lines((size * 1000) / 80);
      return [() => terminal("execute", { command }), ({ stdout }) => assert.equal(stdout.length, size * 1000)];
    }],
    ["Scrollback search, lines", 500, async (size) => {
      await terminal("execute?reset", { command: lines(size) });
      return [() => terminal(`find?scope=all&pattern=^line ${size - 1} `.replaceAll(" ", "+")), ({ total }) => assert.equal(total, 1)];
    }],
    ["1 MB to each of some viewers", 5, async (size) => {
      const [url, command, viewers] = [`ws://${troupe.host}/terminal-${++watched}/api/v1/terminal/ws?token=${token}`, lines(12_500), []];
      for (let n = 0; n < size; n++) viewers.push(await view(scope, url));
      return [() => Promise.all(viewers.map((type, n) => type(n === 0 ? `${command}; echo DO''NE\r` : "", "DONE")))];
    }],
  ];
}

export async function growth({ report, scope, chromium }) {
  const [site, troupe] = [await serveSite(scope), await startTroupe(scope, chromium)];
  const on = (engine, jobs) => jobs.map(([work, ...rest]) => [`${engine}: ${work}`, ...rest]);
  const jobs = [...on("Chromium", browserJobs(troupe, site, "browser-1")), ...terminalJobs(troupe, scope)];
  if (report.only.test("Firefox")) {
    await troupe.call("/browser-2/start", { browser: "firefox" });
    jobs.push(...on("Firefox", browserJobs(troupe, site, "browser-2")));
  }
  for (const [work, size, prepare] of jobs.filter(([name]) => report.only.test(name))) {
    const costs = [];
    for (const scaled of [size, 10 * size]) {
      const [run, check] = await prepare(scaled);
      costs.push(quantile([await timed(run, check), await timed(run, check), await timed(run, check)], 0.5));
    }
    report.add(`${work}: ${size.toLocaleString("en")}`, { growth: true }, { usual: costs[0], "ten times": costs[1] });
  }
}
