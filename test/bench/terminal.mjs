// Shells: commands, streaming, typing and memory.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import WebSocket from "ws";

import { eventually, freePort, memoryOf, pidsWith, root, shell, withDescendants } from "./machine.mjs";
import { timed } from "./report.mjs";
import { startTroupe, token } from "./troupe.mjs";

export const terminalOf = ({ call }, id) => (route, body) => call(`/terminal-${id}/api/v1/terminal/${route}`, body);

/** A viewer that speaks ttyd's protocol, which both contenders do. */
export async function view(scope, url) {
  const socket = new WebSocket(url, "tty", { perMessageDeflate: false, skipUTF8Validation: true });
  await once(socket, "open");
  scope.defer(() => socket.terminate());
  socket.send(JSON.stringify({ columns: 80, rows: 24 }));
  let listen = () => {};
  socket.on("message", (frame) => frame[0] === 48 && listen(frame.subarray(1)));

  /** Types, and returns how many bytes came until the wanted text did. */
  const type = (input, wanted) => new Promise((resolve) => {
    let [bytes, tail] = [0, ""];
    listen = (output) => {
      bytes += output.length;
      tail = tail.slice(-200) + output.toString("latin1", Math.max(0, output.length - 400));
      if (tail.includes(wanted)) resolve(bytes);
    };
    socket.send(Buffer.from(`0${input}`));
  });
  await type("echo RE''ADY\r", "READY");
  return type;
}

/** sshd runs unprivileged, with an account that exists for it alone. */
async function startSSH(scope) {
  const [port, folder, uid, gid] = [await freePort(), scope.folder(), process.getuid() || 65534, process.getgid() || 65534];
  writeFileSync(`${folder}/passwd`, `bench:x:${uid}:${gid}::${folder}:/bin/bash\n`);
  writeFileSync(`${folder}/group`, `bench:x:${gid}:\n`);
  await shell(`cd ${folder} && cp -R ${root}/.tools/sshd/usr . && ssh-keygen -q -t ed25519 -N '' -f key && chown -R ${uid} . && cd /`);
  const settings = ["ListenAddress=127.0.0.1", "StrictModes=no", "PidFile=none", `AuthorizedKeysFile=${folder}/key.pub`];
  scope.spawn(`${folder}/usr/sbin/sshd`, ["-D", "-f", "/dev/null", "-p", port, "-h", `${folder}/key`, ...settings.map((setting) => `-o${setting}`)], {
    uid,
    gid,
    env: { LD_PRELOAD: "libnss_wrapper.so", NSS_WRAPPER_PASSWD: `${folder}/passwd`, NSS_WRAPPER_GROUP: `${folder}/group` },
  });
  const ssh = `ssh -F /dev/null -p ${port} -i ${folder}/key -oUserKnownHostsFile=${folder}/hosts -oStrictHostKeyChecking=accept-new -oLogLevel=error -S ${folder}/master bench@127.0.0.1`;
  await eventually(() => shell(`${ssh} -MNf >/dev/null 2>&1`));
  scope.defer(() => shell(`${ssh} -O exit 2>/dev/null`));
  return { ssh, session: { ssh_host: "127.0.0.1", ssh_port: port, ssh_user: "bench", ssh_key: readFileSync(`${folder}/key`, "base64") } };
}

async function commands({ report, scope }, troupe, folder) {
  const subshell = (code) => `(exit ${code})`;
  const exitCodeIn = (terminal, command) => (code) =>
    timed(() => terminal("execute", { command: command(code) }), (result) => assert.equal(result.exit_code, code));
  async function exitCodeOf(command, round) {
    const { output, ms } = await shell(command);
    return (assert.equal(output, String(round)), ms);
  }

  const tmux = `tmux -f /dev/null -S ${folder}/tmux`;
  await shell(`${tmux} new-session -d 'bash --norc'`);
  scope.defer(() => shell(`${tmux} kill-server`));
  await terminalOf(troupe, 1)("create", { shell: "bash" });
  const inTmux = (command) => (code) =>
    exitCodeOf(`${tmux} send-keys '${command(code)}; tmux set -g @code $? \\; wait-for -S done' Enter \\; wait-for done \\; show -gv @code`, code);
  const forkless = (code) => `f() { return ${code}; }; f`;
  for (const [work, command] of [["Command with exit code, live shell", subshell], ["Command that does not fork", forkless]]) {
    await report.compare(work, { times: 4, rounds: 100, pause: 5 }, { troupe: exitCodeIn(terminalOf(troupe, 1), command), tmux: inTmux(command) });
  }

  const { ssh, session } = await startSSH(scope);
  await terminalOf(troupe, 2)("create", session);
  await report.compare("Command over an open SSH session", { times: 1, rounds: 100, pause: 5 }, {
    troupe: exitCodeIn(terminalOf(troupe, 2), subshell),
    "ssh ControlMaster": (round) => exitCodeOf(`${ssh} '${subshell(round)}'; echo $?`, round),
  });
}

async function viewers({ report, scope }, troupe, folder) {
  const port = await freePort();
  scope.spawn("ttyd", ["-i", "127.0.0.1", "-p", port, "-W", "bash", "--norc"]);
  const typists = {
    troupe: await view(scope, `ws://${troupe.host}/terminal-3/api/v1/terminal/ws?shell=bash&token=${token}`),
    ttyd: await eventually(() => view(scope, `ws://127.0.0.1:${port}/ws`)),
  };
  const both = (sampler) => Object.fromEntries(Object.entries(typists).map(([name, type]) => [name, (round) => sampler(type, round)]));

  const megabytes = 50;
  writeFileSync(`${folder}/text`, Array.from({ length: (megabytes * 1e6) / 80 }, (_, n) => `${n} `.padEnd(79, "of plain text ") + "\n").join(""));
  await report.compare("cat of 50 MB to a viewer", { unit: "MB/s", times: 1.2, rounds: 5, warmUp: 1, pause: 200 }, both(async (type) => {
    const ms = await timed(() => type(`cat ${folder}/text; echo DO''NE\r`, "DONE"), (bytes) => assert.ok(bytes > megabytes * 1e6));
    return (1000 * megabytes) / ms;
  }));
  assert.match((await terminalOf(troupe, 3)("snapshot")).lines.join("\n"), /DONE|READY/);

  const echo = both((type, round) => timed(() => type(String(round % 10), String(round % 10))));
  await report.compare("Keystroke echo", { times: 0.5, rounds: 300, pause: 1 }, echo);
  const flooded = terminalOf(troupe, 4);
  const { command_id: flood } = await flooded("execute", { command: "yes", wait: false, timeout: 60 });
  await report.compare("Keystroke echo beside a flood", { atMost: 5, rounds: 300, pause: 1 }, { troupe: echo.troupe });
  await flooded(`execute/${flood}/abort`, {});
}

async function memory({ report, scope, chromium }) {
  const [troupe, count] = [await startTroupe(scope, chromium), 200];
  const open = (id) => terminalOf(troupe, id)("create", { shell: "sh" });
  const keeper = () => withDescendants([troupe.pid]).find((pid) => pidsWith("\0keeper\0").includes(pid));
  const used = async () => (await sleep(1000), memoryOf([troupe.pid, keeper()], "Rss"));
  await report.compare("Idle terminal, shell aside", { unit: "KiB", atMost: 200, rounds: 1, warmUp: 0 }, {
    async troupe() {
      await open(count + 1);
      const before = await used();
      for (let id = 1; id <= count; id++) await open(id);
      return (((await used()) - before) * 1024) / count;
    },
  });
}

export async function terminal(bench) {
  const [troupe, folder] = [await startTroupe(bench.scope, bench.chromium), bench.scope.folder()];
  await commands(bench, troupe, folder);
  await viewers(bench, troupe, folder);
  await memory(bench);
}
