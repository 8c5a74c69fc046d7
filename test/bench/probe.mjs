// Times control calls from a thread of its own, so that they do not queue in Node behind the callers that make the load.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";

import { Scope } from "./machine.mjs";
import { timed } from "./report.mjs";
import { terminalOf } from "./terminal.mjs";
import { clientOf } from "./troupe.mjs";

const scope = new Scope();
const [troupe, idle] = [clientOf(scope, workerData.host), clientOf(scope, workerData.idleHost)];
// Terminals take turns, so that the command that is aborted has been running for a while.
const terminals = Array.from({ length: 8 }, (_, n) => terminalOf(troupe, 2 + n));
const begin = async (terminal) => [terminal, (await terminal("execute", { command: "sleep 100", wait: false, timeout: 100 })).command_id];
for (const terminal of terminals) await terminal("execute", { command: "true" });
const running = await Promise.all(terminals.map(begin));
const took = { list: [], status: [], abort: [], floor: [] };
for (let round = -10; round < workerData.rounds; round++) {
  const [terminal, id] = running.shift();
  const calls = {
    list: [() => troupe.call("/api/v1/browsers"), ({ browsers }) => assert.ok(Array.isArray(browsers))],
    status: [() => troupe.call("/api/v1/server"), ({ pid }) => assert.equal(pid, workerData.pid)],
    abort: [() => terminal(`execute/${id}/abort`, {}), ({ status }) => assert.equal(status, "cancelled")],
    floor: [() => idle.call("/")],
  };
  for (const [name, call] of Object.entries(calls)) {
    await sleep(10);
    const ms = await timed(...call);
    if (round >= 0) took[name].push(ms);
  }
  running.push(await begin(terminal));
}
await scope.close();
parentPort.postMessage(took);
