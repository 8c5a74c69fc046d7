// Troupe alone, at the sizes that a farm reaches. Any failed or mixed-up job ends the run.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import { openInTroupe, throughput } from "./farm.mjs";
import { memoryOf, withDescendants } from "./machine.mjs";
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

async function renderJobs(report, troupe, site) {
  const job = async (n) => assert.equal(String(await troupe.call("/api/v1/render", { url: `${site}/page/${n}`, output: "text" })), `Page ${n}`);
  const settledMemory = async () => (await sleep(10_000), memoryOf(withDescendants([troupe.pid])));
  await throughput(500, 64, job);
  report.add("5,000 jobs, 64 callers: memory before", { unit: "MB" }, { troupe: await settledMemory() });

  const jobs = throughput(5000, 64, job);
  const [flooded, aborted] = [terminalOf(troupe, 1), terminalOf(troupe, 2)];
  const { command_id: flood } = await flooded("execute", { command: "yes", wait: false, timeout: 600 });
  const took = { list: [], status: [], abort: [] };
  for (let round = 0; round < 100; round++, await sleep(50)) {
    const { command_id: id } = await aborted("execute", { command: "sleep 100", wait: false, timeout: 100 });
    took.list.push(await timed(() => troupe.call("/api/v1/browsers")));
    took.status.push(await timed(() => troupe.call("/api/v1/server")));
    took.abort.push(await timed(() => aborted(`execute/${id}/abort`, {})));
  }
  await flooded(`execute/${flood}/abort`, {});
  report.add("5,000 jobs, 64 callers", { unit: "jobs/s" }, { troupe: await jobs });
  report.add("5,000 jobs, 64 callers: memory after", { unit: "MB" }, { troupe: await settledMemory() });
  for (const [name, times] of Object.entries(took)) {
    report.add(`Beside them and a flooding terminal: ${name}, median`, {}, { troupe: quantile(times, 0.5) });
    report.add(`Beside them and a flooding terminal: ${name}, p99`, {}, { troupe: quantile(times, 0.99) });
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
  if (report.only.test("terminals")) await manyTerminals(report, troupe);
}
