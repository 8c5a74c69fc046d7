import assert from 'node:assert/strict';
import { test } from 'node:test';
import { api, eventually, newPage, phone, picture, server, token } from './browser.mjs';

const markup = '<img src=x onerror=alert(1)>';
const overflows = (page) => page.evaluate(() => document.documentElement.scrollWidth > visualViewport.width + 1);

test('the dashboard follows browsers and terminals, and its buttons work', async (t) => {
  const page = await newPage(t, { viewport: { width: 1280, height: 900 } });
  const region = (name) => page.getByRole('region', { name });
  await page.goto(`${server}/?token=${token}`);
  await page.getByRole('button', { name: 'New browser' }).click();
  const card = page.getByRole('article', { name: 'browser-10001' });
  await card.getByText('about:blank').waitFor();
  await api('/browser-10001/tab/open', { name: 'checkout', who: 'buyer' });
  await api('/browser-10001/browse', { tab: 'checkout', url: `data:text/html,<title>${encodeURIComponent(markup)}</title><body style="background:rgb(0,0,255)">` });
  await card.getByText(markup).waitFor();
  await card.getByText('buyer').waitFor();
  await eventually(() => card.locator('canvas').evaluate((canvas) => {
    const [red, , blue] = canvas.getContext('2d').getImageData(99, 99, 1, 1).data;
    return red < 50 && blue > 200;
  }));

  await page.getByLabel('Search history').fill('ONERROR');
  await region('History').getByText(markup).first().waitFor();
  await page.getByLabel('Search history').fill('never visited');
  await page.locator('#visits:empty').waitFor();

  process.kill((await api('/browser-10001/metadata')).pid, 'SIGKILL');
  await card.getByText(/1 restart: .*137/).waitFor();
  await region('Events').getByText('crashed').waitFor();

  await api('/api/v1/terminal/create', { terminal_id: 7, shell: 'sh' });
  await api('/terminal-7/api/v1/terminal/execute', { command: `echo '${markup}'; (exit 3)` });
  await region('Terminals').getByText(markup).waitFor();
  await region('Terminals').getByText('exit 3', { exact: true }).waitFor();
  await page.getByRole('figure', { name: 'Memory' }).getByText(/^of .* GiB/).waitFor();

  await page.getByRole('button', { name: 'Share terminal-7' }).click();
  await page.getByLabel('Access').selectOption('control');
  await page.getByText('a full shell').waitFor();
  await page.getByRole('button', { name: 'Make link' }).click();
  await page.getByRole('button', { name: 'Copy' }).waitFor();
  await picture(page, 'dashboard-share');
  const guest = await newPage(t);
  await guest.goto(await page.getByRole('textbox', { name: 'Link' }).inputValue());
  await guest.getByRole('img', { name: 'live' }).waitFor();
  await page.getByRole('button', { name: 'Close' }).click();
  await picture(page, 'dashboard');
  await page.getByRole('button', { name: 'End the share of terminal-7' }).click();
  await guest.getByText('The share has ended').waitFor();

  const [opened] = await Promise.all([page.waitForEvent('popup'), card.getByRole('link', { name: 'Open' }).click()]);
  await opened.getByRole('tab').first().waitFor();
  await opened.close();

  const small = await newPage(t, { ...phone, colorScheme: 'dark' });
  await small.goto(`${server}/?token=${token}`);
  await small.getByRole('region', { name: 'Terminals' }).getByText(markup).waitFor();
  await picture(small, 'dashboard-phone');
  assert.equal(await overflows(small), false);

  page.on('dialog', (dialog) => dialog.accept());
  for (const target of ['browser-10001', 'terminal-7']) {
    await page.getByRole('button', { name: `Stop ${target}` }).click();
    await page.getByRole('button', { name: `Stop ${target}` }).waitFor({ state: 'detached' });
  }
});

test('of a large farm, only a page is drawn and only what is in view is pictured', async (t) => {
  const meta = { browserName: 'chromium', browserFullVersion: '1.0', pid: 1, sessionName: 'farm', restarts: 0, tabs: [{ id: 1, url: 'about:blank', title: 'A job' }] };
  const browsers = Array.from({ length: 300 }, (_, id) => ({ browser_id: String(id), state: 'running', meta }));
  const terminals = Array.from({ length: 1000 }, (_, id) => ({ terminal_id: String(id + 1), shell: 'sh', running: true, command_history: [] }));
  const page = await newPage(t);
  await page.route('**/api/v1/browsers', (route) => route.fulfill({ json: { browsers } }));
  await page.route('**/sessions', (route) => route.fulfill({ json: terminals }));
  const pictured = [];
  page.on('request', (request) => request.url().endsWith('/thumbnail') && pictured.push(Number(request.url().match(/browser-(\d+)/)[1])));
  await page.goto(`${server}/?token=${token}`);
  await page.getByText('300 instances, 300 tabs').waitFor();
  await page.getByText('Show more (970 left)').waitFor();
  assert.equal(await page.getByRole('article').count(), 24);
  await eventually(() => pictured.length > 1);
  await page.getByLabel('Filter').fill('Browser-299');
  await eventually(() => pictured.includes(299));
  assert.deepEqual(pictured.filter((id) => id > 6), [299]);
  assert.deepEqual((await api('/api/v1/browsers')).browsers, [], 'a thumbnail starts nothing');
});
