// Games that keep a state, and turns of several moves, in the browser.
//   node --test examples/turns.test.mjs
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { click, deployExample, gamePath, meet, net, nextToMove, open, playNamed, sentBy, shoot, summarySays } from "./devnet-browser.mjs";

/** @typedef {import("playwright-core").Page} Page */

const FILES = { Gomoku: "games/Gomoku.sol", Amazons: "games/Amazons.sol", StateMedley: "../tests/fixtures/StateDealt.sol:StateMedley" };

/** @param {string} path */
const example = (path) => fileURLToPath(new URL(path, import.meta.url));

before(async () => {
  for (const [name, path] of Object.entries(FILES)) await deployExample(name, path);
});

/** Clicks a cell once it is one that the visitor may choose. @param {Page} page @param {string} name */
async function choose(page, name) {
  await page.locator("body:not([aria-busy])").waitFor();
  await page.locator(`[data-cell][aria-label^="${name}:"][aria-disabled="false"]`).click();
}

test("a turn of Amazons is three clicks and one call, can be started again, and is not seen before it is sent", async (t) => {
  const [white, black] = await meet(t, "Amazons");
  await nextToMove([white]);
  const sent = sentBy(white);
  await choose(white, "g1");
  await choose(white, "g5");
  await white.getByText("The amazon on g5 shoots.").waitFor();
  await click(white, "Start the turn again");
  await choose(white, "d1");
  await choose(white, "d7");
  await white.getByText("The amazon on d7 shoots.").waitFor();
  await shoot(white, "amazons-planned");
  assert.deepEqual([sent, new URL(white.url()).search], [[], ""]);
  assert.equal(await black.locator("#replay").getAttribute("data-moves"), "0");

  await choose(white, "g7");
  await black.locator('#replay[data-moves="3"]').waitFor();
  await white.locator("#moves a:not(.planned)").getByText("g7").waitFor();
  assert.deepEqual(sent, ["submitTurnAt"]);
});

test("a turn that needs more gas than the gateway pays is sent in part", async (t) => {
  const [white, black] = await meet(t, "Amazons");
  const refusal = { error: { message: "the call needs 2100000 gas, and the limit is 2000000", code: "over_gas_limit" } };
  await white.route("**/v1/call*", (route) => route.fulfill({ status: 422, json: refusal }), { times: 1 });
  for (const cell of ["d1", "d7", "g7"]) await choose(white, cell);
  await white.getByRole("alert").getByText("only its start was sent").waitFor();
  await black.locator('#replay[data-moves="1"]').waitFor();
  await white.locator("#moves a:not(.planned)").getByText("d1").waitFor();
  for (const cell of ["d7", "g7"]) await choose(white, cell);
  await black.locator('#replay[data-moves="3"]').waitFor();
});

test("a board of 15 by 15 fits a phone and a desktop, with legible coordinates", async (t) => {
  const id = await playNamed("Gomoku", "h8 i9 g7 i7 i8 g8 j8 h9 f6 e5 o15 a1".split(" "));
  for (const width of [390, 1280]) {
    const page = await open(t, `${gamePath("Gomoku")}/matches/${id}`, { viewport: { width, height: 800 } });
    const cell = (await page.locator("#cell-224").boundingBox()) ?? assert.fail();
    const label = (await page.locator(".axis").first().boundingBox()) ?? assert.fail();
    assert.ok(cell.width >= 20 && cell.x + cell.width <= width && label.height >= 10, JSON.stringify({ cell, label }));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    await shoot(page, `gomoku-${width}`);
    await page.goto(net.gateway_url + gamePath("Gomoku"));
    await shoot(page, `gomoku-overview-${width}`);
  }
});

test("a visitor plays Gomoku against a bot by clicking", async (t) => {
  const page = await open(t, gamePath("Gomoku"), { viewport: { width: 390, height: 800 } });
  await click(page, "Play a bot");
  await page.waitForURL(/matches/);
  await choose(page, "h8");
  await nextToMove([page], 2);
  await shoot(page, "gomoku-to-move");
  assert.equal(await page.locator("#board .piece").count(), 2);
});

test("two visitors play a game with a state, rolls, sealed moves and hands to its end", { timeout: 180_000 }, async (t) => {
  const pages = await meet(t, "StateMedley");
  const hand = (/** @type {Page} */ page) => page.locator("[data-for]:not([hidden]) [data-hand]:not(:empty)").textContent();
  const firstHands = await Promise.all(pages.map(hand));
  for (let mover = await nextToMove(pages); mover; mover = await nextToMove(pages)) {
    const button = mover.locator("[data-for]:not([hidden]) [data-clicks]").first();
    const id = await button.getAttribute("id");
    await button.dispatchEvent("click");
    await mover.locator(`[data-for]:not([hidden]) [id="${id}"]`).waitFor({ state: "detached" });
  }
  await summarySays(pages[0], /won|Drawn/);
  const shown = await pages[0].locator("#moves a.show").first().textContent();
  assert.deepEqual(shown?.match(/\d/g), firstHands);
});

test("a script that follows only /SKILL.md plays Amazons in whole turns", { timeout: 180_000 }, async () => {
  const { stdout } = await promisify(execFile)("node", [example("skill-agent.mjs"), net.gateway_url, "Amazons"]);
  assert.match(stdout, /ends, with 1 earlier in memory/);
});
