// Makes docs/images/dashboard.png: runs bin/troupe in a folder of its own, gives it work on a local site, and pictures the dashboard.
import { execSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';

const repository = join(import.meta.dirname, '..');
const offline = [
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.*',
  '--disable-background-networking', '--disable-component-update', '--disable-sync',
];

const box = (style, content = '') => `<div style="border-radius:16px;${style}">${content}</div>`;
const samples = {
  shop: ['Spring catalogue', '#b4531f', box('display:grid;grid-template-columns:repeat(4,1fr);gap:28px',
    ['Teapot', 'Lamp', 'Rug', 'Vase', 'Clock', 'Stool', 'Mirror', 'Basket'].map((name, at) => box('', box(`height:150px;background:hsl(${at * 47} 55% 78%)`) + name)).join(''))],
  mail: ['Sign in', '#2459c4', box('width:460px;margin:auto;padding:40px;background:#eef2fa',
    `Enter the code we sent you${box('margin:24px 0;padding:16px;background:#fff;font-size:44px;letter-spacing:16px', '41 7')}${box('padding:16px;background:#2459c4;color:#fff;text-align:center', 'Continue')}`)],
  reports: ['Weekly orders', '#1d7a55', box('display:flex;align-items:end;gap:24px;height:440px',
    [35, 52, 44, 61, 58, 76, 70, 88, 96].map((height) => box(`flex:1;height:${height}%;background:#6cc3a0`)).join(''))],
};

const site = createServer((request, response) => {
  const [title, colour, content] = samples[request.headers.host.split('.')[0]];
  response.setHeader('Content-Type', 'text/html; charset=utf-8').end(`<!doctype html><title>${title}</title><body style="margin:0;zoom:1.5;font:28px sans-serif">
    <h1 style="margin:0;padding:32px 56px;background:${colour};color:#fff">${title}</h1><main style="padding:48px 56px">${content}</main>`);
}).listen(0, '127.0.0.1');

const home = mkdtempSync(join(tmpdir(), 'troupe-image'));
const token = randomUUID();
const troupe = spawn(join(repository, 'bin/troupe'), ['serve', '--listen', '127.0.0.1:0', '--log-level', 'error', ...offline.map((flag) => `--browser-arg=${flag}`)], {
  env: { ...process.env, TROUPE_HOME: home, TROUPE_TOKEN: token, TROUPE_DNS_OVER_HTTPS_URL: 'https://127.0.0.1:1/dns-query' },
  stdio: ['ignore', 'pipe', 'inherit'],
});
const exited = once(troupe, 'exit');
const server = String(await once(troupe.stdout, 'data')).match(/http\S+/)[0];

async function api(path, body = {}) {
  const response = await fetch(server + path, { method: 'POST', headers: { Authorization: `Bearer ${token}` }, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response.json();
}

async function visit(id, who, name, sample) {
  await api(`/browser-${id}/tab/open`, { who, name, needs: '10m' });
  await api(`/browser-${id}/browse`, { who, tab: name, url: `http://${sample}.localhost:${site.address().port}/` });
}

async function work() {
  process.kill((await api('/browser-3/start')).pid, 'SIGKILL');
  await visit(1, 'pricing-agent', 'orders', 'reports');
  await visit(1, 'pricing-agent', 'catalogue', 'shop');
  await visit(2, 'inbox-agent', 'login', 'mail');
  await visit(3, 'nightly-job', 'report', 'reports');
  const commands = ['git log --oneline | head -20', 'grep -rn "no such text" docs', 'sleep 600'];
  for (const [at, command] of commands.entries()) {
    await api('/api/v1/terminal/execute', { terminal_id: at + 1, command, cwd: repository, wait: !command.startsWith('sleep') });
  }
  await api('/api/v1/shares', { target: 'browser-2', readonly: false });
}

let browser;
try {
  const executablePath = execSync('command -v chromium-headless-shell || command -v chromium || command -v google-chrome').toString().trim();
  browser = await chromium.launch({ executablePath, args: offline });
  const page = await browser.newPage({ viewport: { width: 1360, height: 860 }, deviceScaleFactor: 1.5 });
  await page.goto(`${server}/?token=${token}`);
  await page.getByRole('img', { name: 'live' }).first().waitFor();
  await work();
  await sleep(20_000); // The charts gain a sample every two seconds.
  mkdirSync(join(repository, 'docs/images'), { recursive: true });
  await page.screenshot({ path: join(repository, 'docs/images/dashboard.png') });
} finally {
  await browser?.close();
  troupe.kill('SIGINT');
  await exited;
  site.close().closeAllConnections();
  rmSync(home, { recursive: true });
}
