// A troupe server with default settings, called over HTTP.
import { once } from "node:events";
import { Agent, request } from "node:http";
import { join } from "node:path";

import { offline, root } from "./machine.mjs";

export const binary = join(root, "bin/troupe");
export const token = "bench";

export async function startTroupe(scope, chromium) {
  const home = scope.folder();
  const flags = ["--listen=127.0.0.1:0", `--chromium=${chromium}`, "--dns-over-https-url=https://127.0.0.1:1/", "--log-level=error", "--firefox-pref=network.dns.disabled=true", "--firefox-pref=network.trr.mode=5"];
  const server = scope.spawn(binary, ["serve", ...flags, ...offline.map((flag) => `--browser-arg=${flag}`)], {
    // An empty HOME keeps the user's own rc files out of the shells.
    env: { ...process.env, HOME: home, TROUPE_HOME: home, TROUPE_TOKEN: token },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [greeting] = await once(server.stdout, "data");
  const { host, port } = new URL(String(greeting).match(/http:\S+/)[0]);
  const agent = new Agent({ keepAlive: true });
  scope.defer(() => agent.destroy());

  /** Returns the answer as JSON, or as bytes. */
  async function call(path, body, method = body ? "POST" : "GET") {
    const sent = request({ host: "127.0.0.1", port, path, method, agent, headers: { authorization: `Bearer ${token}` } });
    const [response] = await once(sent.end(body && JSON.stringify(body)), "response");
    const chunks = [];
    await once(response.on("data", (chunk) => chunks.push(chunk)), "end");
    const bytes = Buffer.concat(chunks);
    if (response.statusCode !== 200) throw new Error(`${path}: ${response.statusCode} ${bytes}`);
    return response.headers["content-type"] === "application/json" ? JSON.parse(bytes) : bytes;
  }
  return { call, host, home, pid: server.pid };
}
