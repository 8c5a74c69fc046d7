import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect, createServer as createRelay } from 'node:net';
import { tmpdir } from 'node:os';
import { test } from 'node:test';
import { api, eventually, newPage, picture, server, token } from './browser.mjs';

const { port } = new URL(server);
const encoded = (command) => encodeURIComponent(Buffer.from(command).toString('base64'));
const sees = (page, text) => page.locator('.xterm-rows', { hasText: text }).waitFor();
const live = (page) => page.locator('#state[data-state=live]').waitFor({ state: 'attached' });
const snapshot = (id) => api(`/terminal-${id}/api/v1/terminal/snapshot`);

async function open(t, id, query = '', options = {}) {
  const page = await newPage(t, options);
  await page.goto(`${server}/terminal-${id}/?token=${token}&rendererType=dom&${query}`);
  await live(page);
  return page;
}

async function run(page, line) {
  await page.keyboard.insertText(line);
  await page.keyboard.press('Enter');
}

async function listening(t, listener) {
  await new Promise((resolve) => listener.listen(0, '127.0.0.1', resolve));
  t.after(() => listener.close());
  return `http://127.0.0.1:${listener.address().port}`;
}

test('every form of address shows the same session, and hides the token', async (t) => {
  const page = await open(t, 1, `cmd=${encoded('echo ran$((1+1))')}`);
  await sees(page, 'ran2');
  assert.equal(page.url(), `${server}/terminal-1/?rendererType=dom`);
  for (const address of [`${server}/terminal-1?`, `${server}/?terminal_id=1&`, `http://box-terminal-1.localhost:${port}/?token=${token}&`]) {
    await page.goto(`${address}rendererType=dom`);
    await sees(page, 'ran2');
  }
});

test('a URL without the token runs nothing', async (t) => {
  const page = await newPage(t);
  await page.goto(`${server}/terminal-2/?rendererType=dom&cmd=${encoded('echo planted')}&panel=${server}/health`);
  await page.getByLabel('Token').fill('wrong');
  await page.keyboard.press('Enter');
  await page.getByText('not accepted').waitFor();
  await picture(page, 'token');
  await page.getByLabel('Token').fill(token);
  await page.keyboard.press('Enter');
  await live(page);
  await run(page, 'echo typed$((1+1))');
  await sees(page, 'typed2');
  await page.goto(`${server}/terminal-2/?rendererType=dom&reset=true&cmd=${encoded('echo planted')}&panel=${server}/health`);
  await page.getByText('Ignored reset, cmd, panel').waitFor();
  await sees(page, 'typed2');
  assert.doesNotMatch((await snapshot(2)).lines.join(), /planted/);
  assert.equal(await page.locator('iframe').count(), 0);

  await page.goto(`${server}/terminal-2/?rendererType=dom&token=wrong&cmd=${encoded('echo planted')}&panel=${server}/health`);
  await page.getByLabel('Token').fill(token);
  await page.keyboard.press('Enter');
  await page.getByText('Ignored panel').waitFor();
  await live(page);
  await run(page, 'echo typed$((1+2))');
  await sees(page, 'typed3');
  assert.doesNotMatch((await snapshot(2)).lines.join(), /planted/);
});

test('the look follows the URL, and a panel gets no token', async (t) => {
  const requests = [];
  const site = await listening(t, createServer((request, response) => {
    requests.push(request.url, request.headers.referer);
    response.writeHead(200, { 'Content-Type': 'text/html', Connection: 'close' }).end('<h1>Notes</h1>');
  }));
  const page = await open(t, 3, `title=<b>Logs</b>&fontSize=18&theme=light&backgroundColor=fffbee&panel=${site}/notes&panel-width=30%25&panel-position=left`);
  await page.frameLocator('#panel').getByText('Notes').waitFor();
  assert.deepEqual(requests, ['/notes', undefined]);
  assert.deepEqual(await page.locator('#panel').boundingBox(), { x: 0, y: 0, width: 330, height: 640 });
  assert.deepEqual([await page.title(), await page.locator('#title').textContent()], ['<b>Logs</b>', '<b>Logs</b>']);
  assert.equal(await page.locator('.xterm-rows').evaluate((rows) => getComputedStyle(rows).fontSize), '18px');
  assert.equal(await page.locator('#stage').evaluate((stage) => getComputedStyle(stage).backgroundColor), 'rgb(255, 251, 238)');
  await run(page, 'ls --color /; echo listed$((1+1))');
  await sees(page, 'listed2');
  await run(page, String.raw`printf '🥲\033[3G<wide>\n'`);
  await sees(page, '🥲<wide>');
  await picture(page, 'light');

  const { cols } = await snapshot(3);
  await page.locator('#divider').dragTo(page.locator('#stage'));
  await eventually(async () => (await snapshot(3)).cols < cols);
});

test('find, copy, paste and links', async (t) => {
  const page = await open(t, 4, '', { permissions: ['clipboard-read', 'clipboard-write'] });
  await run(page, `clear; echo ${server}/health; echo needle$((1+1)) needle$((1+1))`);
  await sees(page, 'needle2 needle2');
  await page.keyboard.press('Control+Shift+F');
  await page.keyboard.type('needle2');
  await page.getByText('2 of 2').waitFor();
  await page.keyboard.press('Enter');
  await page.getByText('1 of 2').waitFor();
  await picture(page, 'find');
  await page.keyboard.press('Escape');
  await page.keyboard.press('Control+C');
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), 'needle2');
  await page.keyboard.type('echo [');
  await page.keyboard.press('Control+Shift+V');
  await sees(page, 'echo [needle2');

  const { x, y } = await page.locator('.xterm-screen').boundingBox();
  await page.mouse.move(x + 40, y + 8, { steps: 3 });
  await page.locator('.xterm-cursor-pointer').waitFor();
  const [opened] = await Promise.all([page.context().waitForEvent('page'), page.mouse.click(x + 40, y + 8)]);
  await opened.waitForURL(`${server}/health`);
});

test('a lost link is restored, and an ended shell waits for Enter', async (t) => {
  const links = [];
  const relay = await listening(t, createRelay((link) => {
    const onward = connect(port, '127.0.0.1');
    links.push(link, onward);
    link.on('error', () => {}).pipe(onward.on('error', () => {})).pipe(link);
  }));
  const page = await newPage(t);
  await page.goto(`${relay}/terminal-5/?token=${token}&rendererType=dom&cmd=${encoded('runs=$((runs+1)); echo first$runs')}`);
  await sees(page, 'first1');
  for (const link of links) link.destroy();
  await api('/terminal-5/api/v1/terminal/execute', { command: 'echo meanwhile$runs' });
  await sees(page, 'meanwhile1');
  await run(page, 'exit $runs');
  await page.getByRole('button', { name: 'Reconnect' }).waitFor();
  assert.doesNotMatch(await page.locator('.xterm-rows').textContent(), /first2/);
  await picture(page, 'ended');
  await page.keyboard.press('Enter');
  await live(page);
  await run(page, 'echo "new[$runs]"');
  await sees(page, 'new[]');
});

test('a read-only page follows a flood, and the default renderer draws', async (t) => {
  const page = await newPage(t);
  await page.goto(`${server}/terminal-6/?token=${token}`);
  await live(page);
  await page.locator('.xterm-screen canvas').first().waitFor();
  await run(page, `ls --color -l /; printf '╭──┬──╮\\n│漢│😀│\\n╰──┴──╯\\n'`);
  await api('/terminal-6/api/v1/terminal/wait', { pattern: '^╰', timeout_ms: 60_000 });
  const watcher = await open(t, 6, 'readonly');
  await watcher.getByText('read-only').waitFor();
  await sees(watcher, '╰──┴──╯');
  await picture(page, 'laptop');
  await page.close();
  await api('/terminal-6/api/v1/terminal/execute', { command: 'yes "$(seq -s " " 30)" | head -c 3000000; echo flooded$((1+1))', wait: false });
  await sees(watcher, 'flooded2');
});

test('a phone has a key bar, and scrolls by swiping', async (t) => {
  const page = await open(t, 7, 'rendererType=webgl', { viewport: { width: 390, height: 560 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true });
  const tap = (name) => page.locator('#keybar').getByRole('button', { name, exact: true }).tap();
  await run(page, 'seq 1000 1099; ls --color /; cat -v');
  await sees(page, '1099');
  for (const key of ['Esc', '|', '↑', 'Ctrl', '→', 'Ctrl']) await tap(key);
  await picture(page, 'phone');
  await page.keyboard.type('aa\n');
  await sees(page, '^[|^[[A^[[1;5C^Aa');

  const input = await page.context().newCDPSession(page);
  for (const [type, y] of [['touchStart', 60], ['touchMove', 100], ['touchMove', 250], ['touchMove', 440], ['touchEnd']]) {
    await input.send('Input.dispatchTouchEvent', { type, touchPoints: y ? [{ x: 150, y }] : [] });
  }
  await sees(page, '1065');
});

test('files are dropped, pasted and chosen', async (t) => {
  const folder = mkdtempSync(`${tmpdir()}/dropped-`);
  t.after(() => rmSync(folder, { recursive: true }));
  const content = randomBytes(9 << 20);
  mkdirSync(`${folder}/sub/empty`, { recursive: true });
  writeFileSync(`${folder}/sub/big file`, content);
  const page = await open(t, 8);
  const finish = async (pasted, rest, result) => {
    await sees(page, pasted);
    await run(page, rest);
    await sees(page, result);
  };

  // The second slice fails once, and is held until the progress has been seen.
  await page.route(/upload.*offset=4194304/, async (route) => {
    await page.locator('progress[value="4194304"]').waitFor();
    await picture(page, 'upload');
    await route.abort();
  }, { times: 1 });
  await page.keyboard.type('cd ');
  const input = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await input.send('Input.dispatchDragEvent', { type, x: 300, y: 300, data: { items: [], files: [folder], dragOperationsMask: 1 } });
  }
  await finish('/dropped-', '&& test -d sub/empty && sha256sum sub/big*', createHash('sha256').update(content).digest('hex'));

  await page.keyboard.type('cat ');
  await page.locator('.xterm-helper-textarea').evaluate((field) => {
    const clipboardData = new DataTransfer();
    for (const text of ['pasted ', 'pictures']) clipboardData.items.add(new File([text], 'image.png'));
    field.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
  });
  await finish('/image.png', '', 'picturespasted');

  await page.keyboard.type('cat ');
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.getByLabel('Send files').click()]);
  await chooser.setFiles({ name: 'chosen.txt', mimeType: 'text/plain', buffer: Buffer.from('was chosen') });
  await finish('chosen.txt', '', 'was chosen');
});
