// Drives an instance with Playwright, while Puppeteer and the HTTP API use it too.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { chromium } from "playwright-core";
import puppeteer from "puppeteer-core";

const { CDP, API, SITE, TOKEN } = process.env;
const headers = { Authorization: `Bearer ${TOKEN}` };
const call = (url, init) => fetch(url, { headers, ...init });
const api = async (path) => (await call(API + path)).json();
const until = async (find) => {
  for (;;) {
    const found = await find();
    if (found) return found;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
};
const step = (name) => console.log(name);
const dir = mkdtempSync(`${tmpdir()}/troupe-client`);
process.on("exit", () => rmSync(dir, { recursive: true }));

step("discovery starts the instance, with the options in its URL");
const geolocation = encodeURIComponent('{"latitude":10,"longitude":20}');
const browser = await chromium.connectOverCDP(`${CDP}?token=${TOKEN}&geolocation=${geolocation}`, { timeout: 0 });
// Clients must get on with the hidden page that this opens.
assert.equal((await call(`${CDP}/devtools/inspector.html`)).status, 200);
const other = await puppeteer.connect({ browserWSEndpoint: CDP.replace("http", "ws"), headers, defaultViewport: null });

step("pages of either client, in any context, are tabs");
const page = await browser.contexts()[0].newPage();
await page.goto(`${SITE}/form?default`);
const context = await browser.newContext();
const apart = await context.newPage();
await apart.goto(`${SITE}/form?apart`);
const theirs = await other.newPage();
await theirs.goto(`${SITE}/form?puppeteer`);
const tabOf = (name) => until(async () => (await api("/tabs")).find((tab) => tab.url.endsWith(name)));
const tab = await tabOf("?default");
for (const name of ["?apart", "?puppeteer"]) {
  const { id } = await tabOf(name);
  await until(async () => (await api(`/network?tabId=${id}`)).logs.some((entry) => entry.url.endsWith(name)));
  await until(async () => (await api(`/console?tabId=${id}`)).logs.some((line) => line.text === "form loaded"));
  await until(async () => (await api("/history")).entries.some((entry) => entry.url === `${SITE}/form${name}`));
}

step("each sees what the others do");
await page.getByLabel("Name").fill("from Playwright");
const same = (await other.pages()).find((candidate) => candidate.url().endsWith("?default"));
assert.equal(await same.$eval("input", (input) => input.value), "from Playwright");
const evaluate = async (script) => (await api(`/eval?tabId=${tab.id}&script=${encodeURIComponent(script)}`)).result;
assert.equal(await evaluate("document.querySelector('input').value"), "from Playwright");
assert.equal(await page.frameLocator("iframe").getByText("framed").count(), 1);

step("a client's answer to a dialog stands, however late");
page.once("dialog", (dialog) => setTimeout(() => dialog.accept("late"), 1500));
assert.equal(await page.evaluate("prompt('?')"), "late");
page.once("dialog", (dialog) => dialog.accept("asked by the API"));
assert.equal(await evaluate("prompt('?')"), "asked by the API");

step("files reach a chooser made on the fly");
const content = randomBytes(300_000);
writeFileSync(`${dir}/sent.bin`, content);
const chosen = "chosen.files[0].bytes().then((bytes) => bytes.toBase64())";
const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.click("#choose")]);
await chooser.setFiles(`${dir}/sent.bin`);
assert.equal(await page.evaluate(chosen), content.toString("base64"));

await page.close();
await theirs.bringToFront();
const [picker] = await Promise.all([theirs.waitForFileChooser(), theirs.click("#choose")]);
await assert.rejects(picker.accept([`${dir}/sent.bin`]), /POST \/cdp-N\/files/);
const { path } = await (await call(`${CDP}/files?name=sent.bin`, { method: "POST", body: content })).json();
const [again] = await Promise.all([theirs.waitForFileChooser(), theirs.click("#choose")]);
await again.accept([path]);
assert.equal(await theirs.evaluate(chosen), content.toString("base64"));

step("downloads reach the client, and the API");
const served = async (filename) => {
  const { id } = await until(async () => (await api("/downloads")).downloads.find((d) => d.filename === filename && d.state === "completed"));
  return (await call(`${API}/downloads/${id}`)).text();
};
const shared = browser.contexts()[0].pages().find((candidate) => candidate.url().endsWith("?puppeteer"));
for (const [from, link] of [[apart, "attachment"], [shared, "blob"]]) {
  const [download] = await Promise.all([from.waitForEvent("download"), from.click(`#${link}`)]);
  await download.saveAs(`${dir}/${link}`);
  assert.equal(readFileSync(`${dir}/${link}`, "utf8"), `${link} bytes`);
  assert.equal(await served(`${link}.txt`), `${link} bytes`);
}

step("a client that closes takes only its own contexts");
await browser.close();
await until(async () => !(await api("/tabs")).some(({ url }) => url.endsWith("?apart")));
await theirs.evaluate("blob.download = 'after.txt'; blob.click()");
assert.equal(await served("after.txt"), "blob bytes");

step("a client's viewport and position go with it");
await theirs.setViewport({ width: 400, height: 300 });
await theirs.setGeolocation({ latitude: 1, longitude: 2 });
const { id } = await tabOf("?puppeteer");
const width = async () => (await api(`/eval?tabId=${id}&script=innerWidth`)).result;
assert.equal(await width(), 400);
await other.close();
const { viewport, restarts } = await api("/metadata?start=false");
assert.equal(restarts, 0);
await until(async () => (await width()) === viewport.width);
const locate = "new Promise((done) => navigator.geolocation.getCurrentPosition((at) => done(at.coords.latitude), (error) => done(error.message)))";
assert.equal((await api(`/eval?tabId=${id}&script=${encodeURIComponent(locate)}`)).result, 10);
