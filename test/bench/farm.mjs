// Many isolated instances.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import { launchBare } from "./cdp.mjs";
import { agentBrowser, launchPlaywright, launchPuppeteer, viewport } from "./drivers.mjs";
import { cpuSecondsOf, markOf, memoryOf, pidsWith, withDescendants } from "./machine.mjs";
import { timed } from "./report.mjs";
import { serveSite } from "./site.mjs";
import { startTroupe } from "./troupe.mjs";

/** Runs so many jobs from so many callers, and returns the jobs per second. */
export async function throughput(jobs, callers, job) {
  let next = 0;
  const caller = async () => {
    while (next < jobs) await job(next++);
  };
  return (1000 * jobs) / (await timed(() => Promise.all(Array.from({ length: callers }, caller))));
}

let lastInstance = 0;

/** Starts an instance in a shared process by loading its first page. */
export async function openInTroupe({ call }, url) {
  const instance = `/browser-${++lastInstance}`;
  await call(`${instance}/browse`, { url, tabId: 1, isolation: "context", viewport });
  return { text: async () => String(await call(`${instance}/text`)), close: () => call(`${instance}/stop`) };
}

async function openIn(context, url) {
  const page = await context.newPage();
  await page.goto(url);
  return { text: () => page.evaluate("document.body.innerText"), close: () => context.close() };
}

async function openBare(browser, url) {
  const { browserContextId } = await browser.send("Target.createBrowserContext");
  const page = await browser.openPage(browserContextId);
  await page.goto(url);
  return { text: () => page.evaluate("document.body.innerText"), close: () => browser.send("Target.disposeBrowserContext", { browserContextId }) };
}

async function openInAgentBrowser(run, url) {
  await run("open", url);
  return { text: async () => (await run("get", "text", "body")).output, close: () => run("close") };
}

export async function farm({ report, scope, chromium }) {
  const [site, troupe] = [await serveSite(scope), await startTroupe(scope, chromium)];
  if (report.only.test("Idle server")) {
    const before = cpuSecondsOf(troupe.pid);
    await sleep(5000);
    report.add("Idle server", { unit: "MB", atMost: 35 }, { troupe: memoryOf([troupe.pid], "Rss") });
    report.add("Idle server", { unit: "% CPU", atMost: 1 }, { troupe: (100 * (cpuSecondsOf(troupe.pid) - before)) / 5 });
  }

  const [playwright, puppeteer, bare] = [await launchPlaywright(scope, chromium), await launchPuppeteer(scope, chromium), await launchBare(scope, chromium)];
  const folder = scope.folder();
  const openers = {
    troupe: (url) => openInTroupe(troupe, url),
    Playwright: async (url) => openIn(await playwright.newContext({ viewport }), url),
    Puppeteer: async (url) => openIn(await puppeteer.createBrowserContext(), url),
    "agent-browser": (url) => openInAgentBrowser(agentBrowser(folder, chromium, `s${++lastInstance}`), url),
    floor: (url) => openBare(bare, url),
  };
  const each = (sampler) => Object.fromEntries(Object.entries(openers).map(([name, open]) => [name, (round) => sampler(open, round, name)]));
  async function finish(instance, n) {
    assert.equal(await instance.text(), `Page ${n}`);
    await instance.close();
  }

  await report.compare("New isolated instance, first page loaded", { times: 2.5, rounds: 9, pause: 400 },
    each((open, n) => timed(() => open(`${site}/page/${n}`), (instance) => finish(instance, n))));

  const render = async (n) => assert.equal(String(await troupe.call("/api/v1/render", { url: `${site}/page/${n}`, output: "text", viewport })), `Page ${n}`);
  await report.compare("Farm: fresh context, load, text, close; 4 at once", { unit: "jobs/s", times: 1, rounds: 5, warmUp: 1, pause: 1000 },
    each((open, _, name) => throughput(32, 4, name === "troupe" ? render : async (n) => finish(await open(`${site}/page/${n}`), n))));

  const count = 20;
  const memoryPerInstance = each(async (open, _, name) => {
    const memory = async () => (await sleep(3000), memoryOf(withDescendants(name === "troupe" ? [troupe.pid] : pidsWith(markOf(name.toLowerCase())))));
    // One instance is open throughout, so that what all renderers share is counted on both sides.
    const instances = [await open(`${site}/page/0`)];
    const before = await memory();
    for (let n = 1; n <= count; n++) instances.push(await open(`${site}/page/${n}`));
    const after = await memory();
    for (const [n, instance] of instances.entries()) await finish(instance, n);
    return (after - before) / count;
  });
  await report.compare("Memory per isolated instance", { unit: "MB", atMost: 14, rounds: 1, warmUp: 0 }, memoryPerInstance);
}
