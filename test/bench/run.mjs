// Runs troupe beside its peers, and prints each result as a ratio against its goal.
// Usage: node test/bench/run.mjs [--chromium PATH]... [--only PATTERN] [--chart FILE] [SECTION...]
import { writeFileSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";

import { browser } from "./browser.mjs";
import { chart } from "./chart.mjs";
import { farm } from "./farm.mjs";
import { growth } from "./growth.mjs";
import { Scope, shell } from "./machine.mjs";
import { Report } from "./report.mjs";
import { scale } from "./scale.mjs";
import { terminal } from "./terminal.mjs";
import { ways } from "./ways.mjs";

const sections = { browser, farm, terminal, ways, growth, scale };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    chromium: { type: "string", multiple: true, default: ["chromium-headless-shell", "chromium"] },
    only: { type: "string", default: "" },
    chart: { type: "string" },
  },
});

console.log(`${cpus().length} x ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`);
const reports = [];
for (const name of positionals.length > 0 ? positionals : Object.keys(sections)) {
  if (!sections[name]) throw new Error(`there is no section ${name}; choose from ${Object.keys(sections).join(", ")}`);
  for (const program of name === "browser" || name === "farm" ? values.chromium : values.chromium.slice(0, 1)) {
    const chromium = (await shell(`command -v ${program}`)).output;
    const version = (await shell(`${chromium} --version 2>/dev/null`)).output.match(/[\d.]{5,}/)[0];
    const report = new Report(name === "terminal" ? name : `${name}, on ${program} ${version}`, new RegExp(values.only, "i"));
    const scope = new Scope();
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => scope.close().then(() => process.exit(130)));
    try {
      await sections[name]({ report, scope, chromium });
    } catch (error) {
      console.error(error);
      process.exitCode = 1;
    } finally {
      await scope.close();
    }
    report.print();
    if (program === values.chromium[0]) reports.push(report);
  }
}
if (values.chart) writeFileSync(values.chart, chart(reports.flatMap((report) => report.rows)));
process.exit();
