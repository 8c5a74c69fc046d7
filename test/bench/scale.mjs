// Troupe alone, at the sizes that a farm reaches. Any failed or mixed-up job ends the run.
import assert from "node:assert/strict";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";

import { openInTroupe, throughput } from "./farm.mjs";
import { eventually, freePort, memoryOf, withDescendants } from "./machine.mjs";
import { quantile, timed } from "./report.mjs";
import { serveSite } from "./site.mjs";
import { terminalOf } from "./terminal.mjs";
import { startTroupe } from "./troupe.mjs";

async function liveInstances(report, troupe, site) {
  const [count, instances] = [300, []];
  const rate = await throughput(count, 16, async (n) => (instances[n] = await openInTroupe(troupe, `${site}/page/${n}`)));
  report.add("300 live instances: starting them", { unit: "instances/s" }, { troupe: rate });
  await sleep(5000);
  report.add("300 live instances: all memory", { unit: "MB" }, { troupe: memoryOf(withDescendants([troupe.pid])) });
  report.add("300 live instances: the server's", { unit: "MB" }, { troupe: memoryOf([troupe.pid], "Rss") });
  const reads = [];
  for (const [n, instance] of instances.entries()) reads.push(await timed(instance.text, (text) => assert.equal(text, `Page ${n}`)));
  report.add("300 live instances: reading each, p99", {}, { troupe: quantile(reads, 0.99) });
  await throughput(count, 16, (n) => instances[n].close());
}

const renderJob = (troupe, site) => async (n) =>
  assert.equal(String(await troupe.call("/api/v1/render", { url: `${site}/page/${n}`, output: "text" })), `Page ${n}`);

async function renderJobs(report, troupe, site) {
  const settledMemory = async () => (await sleep(10_000), memoryOf(withDescendants([troupe.pid])));
  await throughput(500, 64, renderJob(troupe, site));
  report.add("5,000 jobs, 64 callers: memory before", { unit: "MB" }, { troupe: await settledMemory() });
  report.add("5,000 jobs, 64 callers", { unit: "jobs/s" }, { troupe: await throughput(5000, 64, renderJob(troupe, site)) });
  report.add("5,000 jobs, 64 callers: memory after", { unit: "MB" }, { troupe: await settledMemory() });
}

/** The floor is a server that does nothing, on the same busy machine. */
async function tails(report, scope, troupe, site) {
  const port = await freePort();
  scope.spawn(process.execPath, ["-e", `http.createServer((_, response) => response.end()).listen(${port}, "127.0.0.1")`]);
  await eventually(() => fetch(`http://127.0.0.1:${port}/`));
  const flooded = terminalOf(troupe, 1);
  const { command_id: flood } = await flooded("execute", { command: "yes", wait: false, timeout: 600 });
  const workerData = { host: troupe.host, pid: troupe.pid, idleHost: `127.0.0.1:${port}`, rounds: 200 };
  const probe = new Worker(new URL("probe.mjs", import.meta.url), { workerData });

  let [jobs, probing] = [0, true];
  const caller = async () => {
    while (probing) await renderJob(troupe, site)(jobs++);
  };
  const began = performance.now();
  const [[{ floor, ...took }]] = await Promise.all([once(probe, "message").finally(() => (probing = false)), ...Array.from({ length: 64 }, caller)]);
  report.add("Tails: jobs of 64 callers, beside a flooding terminal", { unit: "jobs/s" }, { troupe: (1000 * jobs) / (performance.now() - began) });
  await flooded(`execute/${flood}/abort`, {});
  for (const [name, times] of Object.entries(took)) {
    for (const [label, q] of [["median", 0.5], ["p99", 0.99]]) report.add(`Tails: ${name}, ${label}`, {}, { troupe: quantile(times, q), floor: quantile(floor, q) });
  }
}

async function manyTerminals(report, troupe) {
  const [count, took] = [1000, []];
  await throughput(count, 8, (n) => terminalOf(troupe, 100 + n)("create", { shell: "sh" }));
  for (let n = 0; n < count; n++) {
    took.push(await timed(() => terminalOf(troupe, 100 + n)("execute", { command: `echo ${n}` }), (result) => assert.equal(result.stdout, `${n}\n`)));
  }
  report.add("1,000 terminals: a command in each, p99", {}, { troupe: quantile(took, 0.99) });
  report.add("1,000 terminals: listing them", {}, { troupe: await timed(() => troupe.call("/api/v1/terminal/sessions")) });
}

export async function scale({ report, scope, chromium }) {
  const [site, troupe] = [await serveSite(scope), await startTroupe(scope, chromium)];
  if (report.only.test("live instances")) await liveInstances(report, troupe, site);
  if (report.only.test("jobs")) await renderJobs(report, troupe, site);
  if (report.only.test("Tails")) await tails(report, scope, troupe, site);
  if (report.only.test("terminals")) await manyTerminals(report, troupe);
}
