// Plays every built-in and example game to its end by clicking, and checks the first screen at each turn.
//   node --test examples/playthrough.mjs
// One visitor has a phone and the other a desktop. Each game is played twice, with the seats and the colour schemes
// swapped. It takes too long for CI, so run it after a change to the match page. With SCREENSHOTS set to a folder, it
// saves some turns there. Pick games with --test-name-pattern.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { test } from "node:test";
import { click, deployExample, meet, nextToMove } from "./devnet-browser.mjs";
import { OWN, SCREENS, assertFirstScreen, clickMove, news, offeredMoves } from "./match-player.mjs";

/** @typedef {import("playwright-core").Page} Page */

const BUILT_IN = ["TurnGrid", "ConnectFour", "Chess", "Draughts", "Backgammon", "Goofspiel", "LiarsDice", "Holdem", "Battleship"];
const EXAMPLES = ["Hex", "Pig", "Bluff", "Leduc", "Gomoku", "Amazons"];
const PHOTOGRAPHED_TURNS = [0, 1, 2, 5, 6, 11, 12, 25, 26];

/** Moves that are played whenever they are legal, since random ones would make these games very long.
 * @type {Record<string, string[]>} */
const PREFERRED = {
  Chess: "e2e4 e7e5 f1c4 b8c6 d1h5 g8f6 h5f7".split(" "),
  Gomoku: "h8 h9 i8 i9 j8 j9 k8 k9 l8".split(" "),
  Battleship: ["a1-e1", "a2-d2", "a3-c3", "a4-c4", "a5-b5", ..."j9 a1 b1 c1 d1 e1 h7 a2 b2 c2 d2 a3 b3 c3 a4 b4 c4 a5 b5".split(" ")],
};

/** Each first word is as likely as another, so that fifty raises do not crowd out one call.
 * @param {string} game @param {string[]} names @param {number} turn */
function choose(game, names, turn) {
  const [first, second] = createHash("sha256").update(`${game} ${turn}`).digest();
  const kinds = [...new Set(names.map((name) => name.split(" ")[0]))];
  const ofKind = names.filter((name) => name.split(" ")[0] === kinds[first % kinds.length]);
  const isLie = names.includes("liar") && second % 2 === 0;
  return PREFERRED[game]?.find((name) => names.includes(name)) ?? (isLie ? "liar" : ofKind[second % ofKind.length]);
}

/** @param {Page} page @param {string} name */
async function photograph(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${page.viewportSize()?.width}.png`) });
}

for (const game of [...BUILT_IN, ...EXAMPLES]) {
  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    test(`${game} in ${colorScheme}`, { timeout: 1_800_000 }, async (t) => {
      if (EXAMPLES.includes(game)) await deployExample(game, `games/${game}.sol`);
      const screens = colorScheme === "light" ? [SCREENS.phone, SCREENS.desktop] : [SCREENS.desktop, SCREENS.phone];
      const pages = await meet(t, game, screens.map((viewport) => ({ viewport, colorScheme })));
      /** @type {string[]} */
      const faults = [];
      let turn = 0;
      for (let page = await nextToMove(pages); page; page = await nextToMove(pages), turn++) {
        const isCut = await assertFirstScreen(page).catch((error) => faults.push(`turn ${turn}: ${error.actual}`));
        if (isCut || PHOTOGRAPHED_TURNS.includes(turn)) await photograph(page, `${game}-${colorScheme}-${turn}`);
        if (turn > 0 && (await page.locator("#moves a").count()) > 1) assert.notDeepEqual(await news(page), []);
        await clickMove(page, choose(game, await offeredMoves(page), turn));
        if (await page.locator(`${OWN} #send-hidden`).count()) await click(page, "Confirm");
      }
      for (const page of pages) {
        await page.locator(`${OWN}.result`).waitFor();
        await photograph(page, `${game}-${colorScheme}-end`);
      }
      const summary = await pages[0].locator("#summary").innerText();
      t.diagnostic(`${summary}, after ${turn} choices`);
      assert.match(summary, /won in|Drawn in/);
      assert.deepEqual(faults, []);
    });
  }
}
