// The floor: Chromium's own port, with no driver and no checks.
import { once } from "node:events";
import { readFileSync } from "node:fs";

import WebSocket from "ws";

import { viewport } from "./drivers.mjs";
import { eventually, markOf, offline, sandbox } from "./machine.mjs";

export async function connect(scope, url) {
  const socket = new WebSocket(url, { perMessageDeflate: false });
  await once(socket, "open");
  scope.defer(() => socket.terminate());
  const waiting = new Map();
  socket.on("message", (data) => {
    const { id, sessionId, method, result, error } = JSON.parse(data);
    const key = id ?? `${sessionId} ${method}`;
    waiting.get(key)?.[error ? "reject" : "resolve"](error ?? result);
    waiting.delete(key);
  });
  const next = (key) => new Promise((resolve, reject) => waiting.set(key, { resolve, reject }));
  let lastId = 0;
  const send = (method, params, sessionId) => (socket.send(JSON.stringify({ id: ++lastId, method, params, sessionId })), next(lastId));

  async function openPage(browserContextId) {
    const { targetId } = await send("Target.createTarget", { url: "about:blank", browserContextId });
    const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
    const call = (method, params) => send(method, params, sessionId);
    await Promise.all([call("Page.enable"), call("Emulation.setDeviceMetricsOverride", { ...viewport, deviceScaleFactor: 1, mobile: false })]);
    return {
      call,
      goto: (address) => Promise.all([next(`${sessionId} Page.loadEventFired`), call("Page.navigate", { url: address })]),
      evaluate: async (expression) => (await call("Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true })).result.value,
    };
  }
  return { send, openPage };
}

/** Launches Chromium with the flags that make troupe's fast, and connects to it. */
export async function launchBare(scope, chromium) {
  const profile = scope.folder();
  scope.spawn(chromium, [
    ...offline, ...sandbox, markOf("floor"), "--headless", "--remote-debugging-port=0", `--user-data-dir=${profile}`, "--no-first-run",
    "--enable-features=CDPScreenshotNewSurface",
    "--disable-features=RenderDocument,SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,PreloadTopChromeWebUI",
  ]);
  const [, port, path] = await eventually(() => readFileSync(`${profile}/DevToolsActivePort`, "utf8").match(/(\d+)\n(.+)/).slice());
  return connect(scope, `ws://127.0.0.1:${port}${path}`);
}
