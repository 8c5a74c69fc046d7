// A troupe server with default settings, called over HTTP.
import { once } from "node:events";
import { join } from "node:path";

import { Pool } from "undici";

import { offline, root } from "./machine.mjs";

export const binary = join(root, "bin/troupe");
export const token = "bench";

export async function startTroupe(scope, chromium, ...moreFlags) {
  const home = scope.folder();
  const flags = ["--listen=127.0.0.1:0", `--chromium=${chromium}`, "--dns-over-https-url=https://127.0.0.1:1/", "--log-level=error", "--firefox-pref=network.dns.disabled=true", "--firefox-pref=network.trr.mode=5"];
  const server = scope.spawn(binary, ["serve", ...flags, ...moreFlags, ...offline.map((flag) => `--browser-arg=${flag}`)], {
    // An empty HOME keeps the user's own rc files out of the shells.
    env: { ...process.env, HOME: home, TROUPE_HOME: home, TROUPE_TOKEN: token },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [greeting] = await once(server.stdout, "data");
  const { host } = new URL(String(greeting).match(/http:\S+/)[0]);
  return { ...clientOf(scope, host), host, home, pid: server.pid };
}

/** Calls through undici's dispatch, which is the quickest way that its documentation gives. */
export function clientOf(scope, host) {
  const pool = new Pool(`http://${host}`);
  scope.defer(() => pool.destroy());

  /** Returns the answer as JSON, or as bytes. */
  async function send(method, path, body, headers) {
    const chunks = [];
    const { status, type } = await new Promise((resolve, reject) => {
      let head;
      pool.dispatch({ method, path, body, headers: { authorization: `Bearer ${token}`, ...headers } }, {
        onRequestStart() {},
        onResponseStart: (_, code, fields) => (head = { status: code, type: fields["content-type"] }),
        onResponseData: (_, chunk) => chunks.push(chunk),
        onResponseEnd: () => resolve(head),
        onResponseError: (_, error) => reject(error),
      });
    });
    const bytes = chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
    if (status !== 200) throw new Error(`${path}: ${status} ${bytes}`);
    return type === "application/json" ? JSON.parse(bytes) : bytes;
  }
  return { send, call: (path, body, method = body ? "POST" : "GET") => send(method, path, body && JSON.stringify(body)) };
}
