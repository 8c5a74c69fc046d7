// One Chromium for a file of page tests. With SCREENSHOTS set to a folder, they leave pictures there.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { after } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';

export const { TROUPE_URL: server, TROUPE_TOKEN: token } = process.env;
const patience = 60_000;

const browser = await chromium.launch({
  executablePath: execSync('command -v chromium-headless-shell || command -v chromium || command -v chromium-browser || command -v google-chrome').toString().trim(),
  args: process.env.OFFLINE_FLAGS.split('\n'),
});
after(() => browser.close());

/** Opens a tab of its own for a test, which fails if the page throws or breaks its content policy. */
export async function newPage(t, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1100, height: 640 }, ...options });
  context.setDefaultTimeout(patience);
  const page = await context.newPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.stack));
  page.on('console', (message) => message.text().includes('Content Security Policy') && errors.push(message.text()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  return page;
}

export async function picture(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
}

export async function api(path, body) {
  const response = await fetch(server + path, { method: body ? 'POST' : 'GET', headers: { Authorization: `Bearer ${token}` }, body: JSON.stringify(body) });
  assert.ok(response.ok, await response.clone().text());
  return response.json();
}

export async function eventually(holds) {
  for (const deadline = Date.now() + patience; !(await holds()); await sleep(30)) {
    assert.ok(Date.now() < deadline, `gave up waiting for ${holds}`);
  }
}

export const phone = { viewport: { width: 390, height: 760 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };
