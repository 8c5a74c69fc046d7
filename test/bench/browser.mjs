// Work on one page.
import assert from "node:assert/strict";

import { connect, launchBare } from "./cdp.mjs";
import * as drive from "./drivers.mjs";
import { shell } from "./machine.mjs";
import { timed } from "./report.mjs";
import { serveSite } from "./site.mjs";
import { binary, startTroupe, token } from "./troupe.mjs";

export async function browser({ report, scope, chromium }) {
  const [site, troupe, bare] = [await serveSite(scope), await startTroupe(scope, chromium), await launchBare(scope, chromium)];
  const drivers = {
    troupe: await drive.troupeDriver(troupe),
    Playwright: await drive.playwrightDriver(await drive.launchPlaywright(scope, chromium)),
    Puppeteer: await drive.puppeteerDriver(await drive.launchPuppeteer(scope, chromium)),
    "agent-browser": await drive.agentBrowserDriver(scope, chromium),
    floor: await drive.floorDriver(bare),
  };

  /** Times `steps` on a page, with each driver that has the step that it `needs`. */
  async function compare(work, { page, needs, before, check, ...goal }, steps) {
    if (!report.only.test(work)) return;
    const able = Object.entries(drivers).filter(([, driver]) => driver[needs]);
    for (const [, driver] of able) await driver.goto(site + page);
    const sample = (driver, name) => async (round) => {
      await before?.(driver, round);
      driver.spent = 0;
      const result = await steps(driver, round);
      const { spent } = driver;
      await check(result, driver, round, name);
      return spent;
    };
    await report.compare(work, goal, Object.fromEntries(able.map(([name, driver]) => [name, sample(driver, name)])));
  }
  const holds = (script, wanted) => async (_, driver, round) => assert.equal(await driver.evaluate(script), wanted(round));
  const status = "document.getElementById('status').textContent";
  const signedIn = (round) => `Signed in user${round}@example.com 8 #${round + 1}`;

  for (const [work, page] of [
    ["Agent loop: snapshot, fill, fill, click, wait", "/form?remote"],
    ["Agent loop, with nothing to wait for", "/form"],
  ]) {
    await compare(work, { page, needs: "snapshot", times: 4, check: holds(status, signedIn) }, async (driver, round) => {
      assert.match(await driver.snapshot(), /Password/);
      await driver.fill("#email", `user${round}@example.com`);
      await driver.fill("#password", `pass${1000 + round}`);
      await driver.click("#submit");
      await driver.waitForText(signedIn(round));
    });
  }

  for (const [work, page, last, goal] of [
    ["Snapshot, 1,500 nodes", "/table/1500", "Edit 150", { times: 6, rounds: 9 }],
    ["Snapshot, 15,000 nodes", "/table/15000", "Edit 1500", { times: 10, rounds: 5, warmUp: 1 }],
    ["Snapshot, Python's stdtypes.html", "/docs/library/stdtypes.html", "Special Attributes", { rounds: 3, warmUp: 1 }],
  ]) {
    const lengths = {};
    const check = (text, _driver, _round, name) => (assert.ok(text.includes(last), `${name} lacks ${last}`), (lengths[name] = text.length / 1000));
    // A changed page leaves nothing for a cache to answer.
    const before = (driver, round) => driver.evaluate(`document.body.append("Round ${round}"), 0`);
    await compare(work, { page, needs: "snapshot", before, check, pause: 100, ...goal }, (driver) => driver.snapshot());
    delete lengths.floor;
    if (lengths.troupe) report.add("Its length", { unit: "1,000 characters", against: "Playwright", atMost: Math.ceil(lengths.Playwright) }, lengths);
  }

  const isViewportPNG = (image) => assert.deepEqual([0, 16, 20].map((at) => Buffer.from(image).readUInt32BE(at)), [0x89504e47, 1280, 720]);
  await compare("Screenshot, 1280x720 PNG", { page: "/table/1500", needs: "screenshot", times: 2, check: isViewportPNG }, (driver) => driver.screenshot());
  const clicked = holds(status, (round) => `Signed in  0 #${round + 1}`);
  await compare("Click", { page: "/form", needs: "click", times: 3, against: "Playwright", check: clicked }, (driver) => driver.click("#submit"));
  const filled = holds("document.getElementById('email').value", (round) => `user${round}`);
  await compare("Fill", { page: "/form", needs: "fill", times: 1, check: filled }, (driver, round) => driver.fill("#email", `user${round}`));
  const arrived = holds("document.title", (round) => `Page ${round}`);
  await compare("Navigate", { page: "/form", needs: "goto", times: 1.4, check: arrived }, (driver, round) => driver.goto(`${site}/page/${round}`));
  const doubled = (result, _, round) => assert.equal(result, 2 * round);
  await compare("Eval", { page: "/form", needs: "evaluate", times: 1, rounds: 41, check: doubled }, (driver, round) => driver.evaluate(`2 * ${round}`));
  const isPDF = (document) => assert.equal(String(Buffer.from(document).subarray(0, 4)), "%PDF");
  await compare("PDF", { page: "/table/1500", needs: "pdf", times: 1, rounds: 7, warmUp: 1, check: isPDF }, (driver) => driver.pdf());

  const cli = (command) => shell(`TROUPE_HOME=${troupe.home} ${binary} browser --headless --browser-id 2 ${command}`);
  await cli(`go_to ${site}/form`);
  await drivers["agent-browser"].goto(`${site}/form`);
  await report.compare("One CLI call", { times: 0.67 }, {
    async troupe() {
      const { output, ms } = await cli("get_current_url");
      return (assert.equal(output, `${site}/form`), ms);
    },
    async "agent-browser"() {
      const driver = Object.assign(drivers["agent-browser"], { spent: 0 });
      return (assert.equal(await driver.run("get", "url"), `${site}/form`), driver.spent);
    },
  });

  const pages = { troupe: await (await connect(scope, `ws://${troupe.host}/cdp-3?token=${token}`)).openPage(), floor: await bare.openPage() };
  const roundTrip = (page) => (round) => timed(() => page.evaluate(`2 * ${round}`), (result) => doubled(result, page, round));
  await report.compare("CDP round trip through the relay", { times: 0.8, against: "floor", rounds: 1000, warmUp: 100, pause: 0 }, {
    troupe: roundTrip(pages.troupe),
    floor: roundTrip(pages.floor),
  });
}
