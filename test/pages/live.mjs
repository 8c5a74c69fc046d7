import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { after, test } from 'node:test';
import { api, eventually, newPage, phone, picture, server, token } from './browser.mjs';

const form = `<!doctype html><meta charset="utf-8"><title>Sign in &lt;b&gt;</title>
  <body style="margin:0;height:3000px;font:24px sans-serif;background:linear-gradient(#fff,#9cf)">
  <textarea style="position:absolute;left:100px;top:100px;width:400px;height:100px;font:inherit"></textarea>
  <button style="position:absolute;left:700px;top:500px;width:100px;height:60px" onclick="document.title = prompt('Code <i>please</i>')">Ask</button>`;
const site = createServer((_, response) => response.setHeader('Content-Type', 'text/html').end(form)).listen(0, '127.0.0.1');
after(() => site.close().closeAllConnections());

const host = () => `127.0.0.1:${site.address().port}`;
const inTab = async (script) => (await api('/browser-1/eval', { script })).result;
const typed = () => inTab('document.querySelector("textarea").value');

/** Returns where a point of the remote page is on the screen. */
async function spot(page, x, y) {
  await page.locator('#picture').waitFor();
  const box = await page.locator('#picture').boundingBox();
  const scale = box.width / Number(await page.locator('#picture').getAttribute('data-width'));
  return [box.x + x * scale, box.y + y * scale];
}

test('a person starts a browser, fills in a page and answers its dialog', async (t) => {
  const page = await newPage(t, { permissions: ['clipboard-read', 'clipboard-write'] });
  await page.goto(`${server}/browser-1?token=${token}`);
  await page.getByRole('button', { name: 'Start the browser' }).click();
  await page.getByRole('tab', { name: 'New tab' }).waitFor();
  await page.getByLabel('Address').fill('file:///etc/passwd');
  await page.keyboard.press('Enter');
  await page.getByText('local schemes are refused').waitFor();
  await page.getByRole('button', { name: 'Dismiss' }).click();
  await page.getByLabel('Address').fill(host());
  await page.keyboard.press('Enter');
  await page.getByRole('tab', { name: 'Sign in <b>' }).waitFor();
  await eventually(async () => (await inTab('document.readyState')) === 'complete');

  await page.mouse.click(...await spot(page, 300, 150));
  await page.keyboard.type('gone');
  await page.keyboard.press('Control+a');
  await page.keyboard.type('Hi!x');
  for (const key of ['Backspace', 'Enter']) await page.keyboard.press(key);
  await page.evaluate(() => navigator.clipboard.writeText('pasted 🎭 '));
  await page.keyboard.press('Control+v');
  const inputMethod = await page.context().newCDPSession(page);
  await inputMethod.send('Input.imeSetComposition', { text: 'にほ', selectionStart: 2, selectionEnd: 2 });
  await inputMethod.send('Input.insertText', { text: '日本' });
  await page.keyboard.insertText('é');
  await eventually(async () => (await typed()).endsWith('é'));
  assert.equal(await typed(), 'Hi!\npasted 🎭 日本é');

  await page.mouse.click(...await spot(page, 750, 530));
  await page.getByText('Code <i>please</i>').waitFor();
  await page.keyboard.type('424242');
  await picture(page, 'live-dialog');
  await page.keyboard.press('Enter');
  await page.getByRole('tab', { name: '424242' }).waitFor();
  await page.mouse.wheel(0, 300);
  await eventually(() => inTab('scrollY > 200'));
});

test('on a phone, a tap clicks and a drag scrolls', async (t) => {
  await api('/browser-1/browse', { url: `http://${host()}/phone` });
  const page = await newPage(t, { ...phone, colorScheme: 'dark' });
  await page.goto((await api('/api/v1/shares', { target: 'browser-1', readonly: false })).url);
  const field = await spot(page, 300, 150);
  const look = () => page.locator('#picture').evaluate((canvas) => canvas.getContext('2d').getImageData(130, 110, 50, 20).data.join());
  const empty = await look();
  await page.touchscreen.tap(...field);
  await page.getByRole('button', { name: 'Keyboard' }).tap();
  await page.keyboard.insertText('thumbs');
  await eventually(async () => (await typed()) === 'thumbs' && (await look()) !== empty);
  await picture(page, 'live-phone');
  const [x, y] = await spot(page, 900, 600);
  const screen = await page.context().newCDPSession(page);
  for (const [type, touchPoints] of [['touchStart', [{ x, y }]], ['touchMove', [{ x, y: y - 40 }]], ['touchMove', [{ x, y: y - 80 }]], ['touchEnd', []]]) {
    await screen.send('Input.dispatchTouchEvent', { type, touchPoints });
  }
  await eventually(() => inTab('scrollY > 200'));
});

test('a read-only link follows the active tab, and says when it has ended', async (t) => {
  const page = await newPage(t);
  await page.goto((await api('/api/v1/shares', { target: 'browser-1' })).url);
  await page.getByText('read-only').waitFor();
  assert.equal(await page.getByRole('button', { name: 'New tab' }).count(), 0);
  await api('/browser-1/browse', { url: `http://${host()}/next` });
  await eventually(async () => (await page.getByLabel('Address').inputValue()).endsWith('/next'));
  await api('/browser-1/stop', {});
  await page.getByText('The share has ended').waitFor();
});
