// Timing contenders turn by turn, and the table of results.
import { setTimeout as sleep } from "node:timers/promises";

export const quantile = (values, q) => values.toSorted((a, b) => a - b)[Math.floor(q * (values.length - 1))];

/** Times work in milliseconds, and then checks its result. */
export async function timed(work, check = () => {}) {
  const began = performance.now();
  const result = await work();
  const ms = performance.now() - began;
  await check(result);
  return ms;
}

function inTime(sample, contender) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`${contender} took over a minute`)), 60_000);
    sample.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

const shown = (value) => (value === undefined ? "" : String(Number(value.toPrecision(3))));

export class Report {
  rows = [];

  constructor(title, only) {
    this.title = title;
    this.only = only;
  }

  /**
   * Takes a sample from each contender in turn, and keeps the medians. The goal is how many
   * `times` better troupe is than the peer it is `against` (by default the best), or `atMost` a value.
   */
  async compare(work, { unit = "ms", rounds = 15, warmUp = 3, pause = 20, ...goal }, contenders) {
    if (!this.only.test(work)) return;
    const samples = Object.entries(contenders).map(([name, sample]) => ({ name, sample, values: [] }));
    for (let round = -warmUp; round < rounds; round++) {
      for (const { name, sample, values } of samples) {
        // What the last contender left running gets time to finish.
        if (pause > 0) await sleep(pause);
        const value = await inTime(sample(round + warmUp), name);
        if (round >= 0) values.push(value);
      }
      samples.push(samples.shift());
    }
    const medians = Object.fromEntries(samples.map(({ name, values }) => [name, quantile(values, 0.5)]));
    this.add(work, { unit, ...goal }, Object.fromEntries(Object.keys(contenders).map((name) => [name, medians[name]])));
  }

  add(work, { unit = "ms", times, against, atMost, growth }, values) {
    console.error(`${work} (${unit}): ${Object.entries(values).map(([name, value]) => `${name} ${shown(value)}`).join(", ")}`);
    if (growth) {
      this.rows.push({ work, unit, values, ratio: values["ten times"] / values.usual, goal: "", met: "" });
      return;
    }
    const advantage = (peer) => (unit.endsWith("/s") ? values.troupe / values[peer] : values[peer] / values.troupe);
    const peers = against ? [against] : Object.keys(values).filter((name) => name !== "troupe" && name !== "floor");
    const ratio = peers.length > 0 ? Math.min(...peers.map(advantage)) : undefined;
    const row = { work, unit, values, ratio, goal: "", met: "" };
    if (times) Object.assign(row, { times, goal: `${times}x ${against ?? "the best"}`, met: ratio >= times ? "yes" : "no" });
    if (atMost !== undefined) Object.assign(row, { goal: `at most ${atMost}`, met: values.troupe <= atMost ? "yes" : "no" });
    this.rows.push(row);
  }

  print() {
    const names = [...new Set(this.rows.flatMap((row) => Object.keys(row.values)))];
    const line = (cells) => console.log(`| ${cells.join(" | ")} |`);
    const heads = ["Work", "Unit", ...names, "Ratio", "Goal", "Met"];
    console.log(`\n### ${this.title}\n`);
    line(heads);
    line(heads.map(() => "---"));
    for (const { work, unit, values, ratio, goal, met } of this.rows) {
      line([work, unit, ...names.map((name) => shown(values[name])), ratio ? `${ratio.toFixed(2)}x` : "", goal, met]);
    }
  }
}
