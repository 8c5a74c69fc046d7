// Each contender behind the same few steps, used as its own documentation advises.
// A step returns its result, and adds the time that it took to the driver's `spent`.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

import { chromium as playwright } from "playwright-core";

import { markOf, offline, quote, root, sandbox, shell } from "./machine.mjs";

const peers = join(root, ".tools/peers/node_modules/");

export const viewport = { width: 1280, height: 720 };

function clocked(steps) {
  const driver = { spent: 0 };
  for (const [name, step] of Object.entries(steps)) {
    driver[name] = async (...args) => {
      const began = performance.now();
      const result = await step(...args);
      driver.spent += performance.now() - began;
      return result;
    };
  }
  return driver;
}

export async function troupeDriver({ call }) {
  await call("/browser-1/start", { viewport });
  const act = (action, selector, value) => call("/browser-1/action", { action, target: { selector }, value });
  return clocked({
    goto: (url) => call("/browser-1/browse", { url, tabId: 1 }),
    evaluate: async (script) => (await call("/browser-1/eval", { script })).result,
    async snapshot() {
      let [part, whole] = [{ nextOffset: 0 }, ""];
      while (part.nextOffset !== undefined) {
        part = await call(`/browser-1/snapshot?maxChars=200000${part.nextOffset ? `&offset=${part.nextOffset}` : ""}`);
        whole += part.snapshot;
      }
      return whole;
    },
    fill: (selector, value) => act("fill", selector, value),
    click: (selector) => act("click", selector),
    waitForText: (text) => call("/browser-1/wait", { condition: { kind: "text", text } }),
    screenshot: () => call("/browser-1/screenshot"),
    pdf: () => call("/browser-1/pdf"),
  });
}

export async function launchPlaywright(scope, executablePath) {
  const browser = await playwright.launch({ executablePath, handleSIGINT: false, args: [...offline, markOf("playwright")] });
  scope.defer(() => browser.close());
  return browser;
}

export async function launchPuppeteer(scope, executablePath) {
  const puppeteer = createRequire(peers)("puppeteer-core");
  const headless = executablePath.includes("shell") ? "shell" : true;
  const browser = await puppeteer.launch({ executablePath, handleSIGINT: false, headless, defaultViewport: viewport, args: [...offline, ...sandbox, markOf("puppeteer")] });
  scope.defer(() => browser.close());
  return browser;
}

const sharedSteps = (page) => ({
  goto: (url) => page.goto(url),
  evaluate: (script) => page.evaluate(script),
  fill: (selector, value) => page.locator(selector).fill(value),
  click: (selector) => page.locator(selector).click(),
  screenshot: () => page.screenshot(),
  pdf: () => page.pdf(),
});

export async function playwrightDriver(browser) {
  const page = await browser.newPage({ viewport });
  return clocked({
    ...sharedSteps(page),
    snapshot: () => page.ariaSnapshot({ mode: "ai" }),
    waitForText: (text) => page.getByText(text).waitFor(),
  });
}

export async function puppeteerDriver(browser) {
  const page = await browser.newPage();
  return clocked({
    ...sharedSteps(page),
    snapshot: async () => JSON.stringify(await page.accessibility.snapshot()),
    waitForText: (text) => page.locator(`::-p-text("${text}")`).wait(),
  });
}

/** Returns a function that runs one command in a session of its own. The mark lets its browser be found. */
export function agentBrowser(folder, chromium, session) {
  const program = join(peers, `agent-browser/bin/agent-browser-linux-${process.arch}`);
  const settings = { HOME: folder, AGENT_BROWSER_SOCKET_DIR: folder, AGENT_BROWSER_SESSION: session, AGENT_BROWSER_EXECUTABLE_PATH: chromium, AGENT_BROWSER_ARGS: [...offline, ...sandbox, markOf("agent-browser")].join("\n") };
  return (...args) => shell(`${Object.entries(settings).map(([name, value]) => `${name}=${quote(value)}`).join(" ")} ${program} ${args.map(quote).join(" ")}`);
}

export async function agentBrowserDriver(scope, chromium) {
  const folder = scope.folder();
  const command = agentBrowser(folder, chromium, "default");
  async function run(...args) {
    const { output, ms } = await command(...args);
    driver.spent += ms;
    return output;
  }
  const saved = async (command, file) => (await run(command, join(folder, file)), readFileSync(join(folder, file)));
  const driver = {
    spent: 0,
    run,
    goto: (url) => run("open", url),
    evaluate: async (script) => JSON.parse(await run("eval", script)),
    snapshot: () => run("snapshot"),
    fill: (selector, value) => run("fill", selector, value),
    click: (selector) => run("click", selector),
    waitForText: (text) => run("wait", "--text", text),
    screenshot: () => saved("screenshot", "shot.png"),
    pdf: () => saved("pdf", "page.pdf"),
  };
  scope.defer(() => run("close"));
  await run("set", "viewport", String(viewport.width), String(viewport.height));
  return driver;
}

/** The least that a snapshot must ask the browser: each element's kind, style and text. It applies no naming rule. */
function bareWalk(element) {
  const { display, visibility, cursor } = getComputedStyle(element);
  if (display === "none" || visibility !== "visible") return "";
  let lines = `- ${element.localName} ${cursor}\n`;
  if (!element.firstElementChild) return lines + element.textContent;
  for (let child = element.firstChild; child; child = child.nextSibling) lines += child.nodeType === 1 ? bareWalk(child) : child.data;
  return lines;
}

function bareWait(text) {
  return new Promise((resolve) => {
    const look = () => document.body.textContent.includes(text) && resolve(observer.disconnect());
    const observer = new MutationObserver(look);
    observer.observe(document, { subtree: true, childList: true });
    look();
  });
}

export async function floorDriver(browser) {
  const page = await browser.openPage();
  await page.call("Emulation.setFocusEmulationEnabled", { enabled: true });
  const bytes = async (method, params) => Buffer.from((await page.call(method, params)).data, "base64");
  return clocked({
    goto: page.goto,
    evaluate: page.evaluate,
    snapshot: () => page.evaluate(`(${bareWalk})(document.body)`),
    async fill(selector, text) {
      await page.evaluate(`document.querySelector("${selector}").select()`);
      await page.call("Input.insertText", { text });
    },
    async click(selector) {
      const { x, y } = await page.evaluate(`document.querySelector("${selector}").getBoundingClientRect().toJSON()`);
      const events = [{ type: "mouseMoved" }, { type: "mousePressed", button: "left", clickCount: 1 }, { type: "mouseReleased", button: "left", clickCount: 1 }];
      await Promise.all(events.map((event) => page.call("Input.dispatchMouseEvent", { ...event, x: x + 5, y: y + 5 })));
    },
    waitForText: (text) => page.evaluate(`(${bareWait})(${JSON.stringify(text)})`),
    screenshot: () => bytes("Page.captureScreenshot", { optimizeForSpeed: true }),
    pdf: () => bytes("Page.printToPDF"),
  });
}
