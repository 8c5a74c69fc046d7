import assert from 'node:assert/strict';
import { test } from 'node:test';
import { api, newPage, phone, picture, server, token } from './browser.mjs';

test('the reference shows every operation, with nothing from elsewhere', async (t) => {
  const page = await newPage(t);
  const origins = new Set();
  page.on('request', (request) => origins.add(new URL(request.url()).origin));
  await page.goto(`${server}/docs/?token=${token}#createShare`);
  await page.locator('#createShare').getByText('ttlSeconds').waitFor();
  await picture(page, 'reference');
  const count = Object.values((await api('/openapi.json')).paths).flatMap(Object.keys).length;
  await page.locator('.operation').evaluateAll((all) => all.forEach((operation) => operation.setAttribute('open', '')));
  await page.locator('.operation > div').nth(count - 1).waitFor();

  await page.getByLabel('Search').fill('post TTLseconds');
  assert.deepEqual(await page.locator('.operation:visible .path').allTextContents(), ['/api/v1/shares']);
  await page.setViewportSize(phone.viewport);
  await page.emulateMedia({ colorScheme: 'dark' });
  await picture(page, 'reference-phone');
  assert.deepEqual([...origins], [server]);
});
