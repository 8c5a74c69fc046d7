// Processes, and what they cost.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

export const root = join(import.meta.dirname, "../..");

/** Keeps every browser on loopback. */
export const offline = [
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
export const sandbox = process.getuid() === 0 ? ["--no-sandbox"] : [];

/** What a section has started, to be undone in reverse. */
export class Scope {
  #undo = [];

  defer(undo) {
    this.#undo.unshift(undo);
  }

  folder() {
    const path = mkdtempSync(join(tmpdir(), "bench-"));
    this.defer(() => rmSync(path, { recursive: true, force: true, maxRetries: 5 }));
    return path;
  }

  spawn(program, args, options = {}) {
    const child = spawn(program, args, { stdio: "ignore", detached: true, ...options });
    const exited = once(child, "exit");
    // The whole group, because Debian's browsers run under a shell script.
    this.defer(() => (process.kill(-child.pid, "SIGINT"), exited));
    return child;
  }

  async close() {
    for (const undo of this.#undo.splice(0)) await undo();
  }
}

// Commands are started and timed by a shell: spawning from Node would add milliseconds to each.
const idleShells = [];

function startShell() {
  const bash = spawn("bash", ["--norc"], { detached: true, stdio: ["pipe", "pipe", "inherit"] });
  return { bash, lines: createInterface({ input: bash.stdout })[Symbol.asyncIterator]() };
}

/** Runs a command that must succeed, and returns its output and its time in milliseconds. */
export async function shell(command) {
  const { bash, lines } = idleShells.pop() ?? startShell();
  bash.stdin.write(`a=$EPOCHREALTIME; { ${command}; } </dev/null; s=$? b=$EPOCHREALTIME; printf '\\n@done %s %s %s\\n' $s $a $b\n`);
  const output = [];
  for (;;) {
    const { value: line } = await lines.next();
    const [mark, status, began, ended] = line.replaceAll(",", ".").split(" ");
    if (mark !== "@done") {
      output.push(line);
      continue;
    }
    idleShells.push({ bash, lines });
    if (status !== "0") throw new Error(`${command} failed: ${output.join("\n")}`);
    return { output: output.join("\n").trim(), ms: (ended - began) * 1000 };
  }
}

export const quote = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  server.close();
  return port;
}

/** Tries until attempt succeeds, for up to a minute. */
export async function eventually(attempt) {
  for (const deadline = Date.now() + 60_000; ; await sleep(50)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

function proc(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}

const allPids = () => readdirSync("/proc").map(Number).filter(Boolean);
const statOf = (pid) => proc(pid, "stat").split(") ").at(-1).split(" ");

/** A flag that lets a contender's browsers be found. */
export const markOf = (contender) => `--bench-${process.pid}-${contender}`;

export const pidsWith = (word) => allPids().filter((pid) => proc(pid, "cmdline").includes(word));

/** The processes and all that descend from them. */
export function withDescendants(pids) {
  const parents = allPids().map((pid) => [pid, Number(statOf(pid)[1])]);
  const family = new Set(pids);
  for (const member of family) for (const [pid, parent] of parents) if (parent === member) family.add(pid);
  return [...family];
}

/** Memory in MB: "Pss" divides shared pages among those who share them, and "Rss" does not. */
export function memoryOf(pids, kind = "Pss") {
  const pattern = new RegExp(`^${kind}: +(\\d+)`, "m");
  return pids.reduce((sum, pid) => sum + Number(proc(pid, "smaps_rollup").match(pattern)?.[1] ?? 0), 0) / 1024;
}

export const cpuSecondsOf = (pid) => (Number(statOf(pid)[11]) + Number(statOf(pid)[12])) / 100;
