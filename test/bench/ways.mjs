// The same jobs by each way in: HTTP, the command line, MCP, and another node of a cluster.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

import { eventually, freePort, quote, root, shell } from "./machine.mjs";
import { timed } from "./report.mjs";
import { serveSite } from "./site.mjs";
import { binary, startTroupe } from "./troupe.mjs";

const goTo = (url) => ({ route: ["/browser-1/browse", { url, tabId: 1 }, "url"], tool: ["browser_go_to", { url }] });
const evaluate = (script) => ({ route: ["/browser-1/eval", { script }, "result"], tool: ["browser_eval", { script }] });
const execute = (command) => ({ route: ["/terminal-1/api/v1/terminal/execute", { command }, "stdout"], tool: ["terminal_run", { command }], words: ["-t", "1"] });

/** Each job has its route and the field of its answer, its function with arguments, and what its result, or else the page, must hold. */
function jobs(site, folder) {
  const action = (body) => ["/browser-1/action", body, "ok"];
  const [url, table] = [`${site}/form`, `${site}/table/1500`];
  return [
    ["Navigate", url, () => ({ ...goTo(url), holds: url })],
    ["Eval", url, (n) => ({ ...evaluate(`1e6 + ${n}`), holds: `${1e6 + n}` })],
    ["Fill", url, (n) => ({
      route: action({ action: "fill", target: { selector: "#email" }, value: `user${n}` }), tool: ["browser_fill", { description: "#email", text: `user${n}` }],
      page: "document.forms[0].email.value", holds: `user${n}`,
    })],
    ["Click", url, (n) => ({
      route: action({ action: "click", target: { selector: "#submit" } }), tool: ["browser_click", { description: "#submit" }],
      page: "document.getElementById('status').textContent", holds: `#${n + 1}`,
    })],
    ["Text, 1,500 nodes", table, () => ({ route: ["/browser-1/text"], tool: ["browser_get_text", {}], holds: "Note 150" })],
    ["Snapshot, 1,500 nodes", table, () => ({ route: ["/browser-1/snapshot", undefined, "snapshot"], tool: ["browser_snapshot", {}], holds: 'button "Edit 50"' })],
    ["Screenshot, JPEG", table, () => ({ route: ["/browser-1/screenshot?format=jpeg"], tool: ["browser_screenshot", {}], file: `${folder}/shot.jpg`, holds: "JFIF" })],
    ["Command", url, (n) => ({ ...execute(`echo is$((${n} + 1))`), holds: `is${n + 1}` })],
    ["Reading the screen", url, () => ({ route: ["/terminal-1/api/v1/terminal/snapshot", undefined, "lines"], tool: ["terminal_screen", {}], words: ["1"], holds: "ready" })],
    ["Command, 1 MB of output", url, () => ({ ...execute("seq 160000"), holds: "159999\n160000" })],
  ];
}

/** A way runs a job, and returns its result as text, with the time if it has its own clock. */
const overHTTP = ({ call }) => async ({ route: [path, body, field] }) => {
  const answer = await call(path, body);
  return { text: String(field ? answer[field] : answer) };
};

const byCommand = ({ home }) => async ({ tool: [name, parameters], words = [], file }) => {
  const [program, verb] = name.split(/_(.*)/);
  const line = [program, verb, ...words, ...Object.values(parameters), ...(file ? [file] : [])].map(quote).join(" ");
  const { ms } = await shell(`TROUPE_HOME=${home} ${binary} ${line} >${home}/printed`);
  return { text: readFileSync(file ?? `${home}/printed`, "latin1"), ms };
};

async function overMCP(scope, { home }) {
  const server = scope.spawn(binary, ["mcp", "--headless"], { env: { ...process.env, TROUPE_HOME: home }, stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let id = 0;
  const ask = async (method, params) => (send({ id: ++id, method, params }), JSON.parse((await lines.next()).value).result);
  await ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "1" } });
  send({ method: "notifications/initialized" });
  return async ({ tool: [name, parameters] }) => {
    const { isError, content } = await ask("tools/call", { name, arguments: parameters });
    assert.ok(!isError, content[0].text);
    return { text: content.map(({ text, data }) => text ?? atob(data)).join("") };
  };
}

/** Returns a node that has to forward everything. */
async function startEntryNode(scope, chromium) {
  const [clients, peers] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  scope.spawn(`${root}/.tools/bin/etcd`, [`--data-dir=${scope.folder()}`, `--listen-client-urls=${clients}`, `--advertise-client-urls=${clients}`,
    `--listen-peer-urls=${peers}`, `--initial-advertise-peer-urls=${peers}`, `--initial-cluster=default=${peers}`]);
  await eventually(async () => assert.ok((await fetch(`${clients}/health`)).ok));
  await startTroupe(scope, chromium, `--etcd=${clients}`);
  const entry = await startTroupe(scope, chromium, `--etcd=${clients}`);
  await entry.call("/api/v1/cluster/drain", {});
  return entry;
}

export async function ways({ report, scope, chromium }) {
  const [site, troupe] = [await serveSite(scope), await startTroupe(scope, chromium)];
  await shell(`TROUPE_HOME=${troupe.home} ${binary} browser --headless open_browser`);
  const all = { HTTP: overHTTP(troupe), forwarded: overHTTP(await startEntryNode(scope, chromium)), CLI: byCommand(troupe), MCP: await overMCP(scope, troupe) };

  for (const [work, url, jobOf] of jobs(site, scope.folder()).filter(([name]) => report.only.test(name))) {
    for (const job of [goTo(url), execute("echo ready")]) {
      for (const way of Object.values(all)) await way(job);
    }
    const sampler = (way) => async (round) => {
      const job = jobOf(round);
      let result;
      const ms = await timed(async () => (result = await way(job)));
      const { text } = job.page ? await way(evaluate(job.page)) : result;
      assert.ok(text.includes(job.holds), `${work} gave ${text.slice(0, 200)}`);
      return result.ms ?? ms;
    };
    await report.compare(work, { rounds: 11, warmUp: 2 }, Object.fromEntries(Object.entries(all).map(([name, way]) => [name, sampler(way)])));
  }
}
