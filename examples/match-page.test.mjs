// What a match's page and a report tell a player, and how moves are made on the page.
//   node --test examples/match-page.test.mjs
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { X_WINS, as, click, deployExample, folder, gamePath, meet, nextToMove, node, open, play, sentBy, summarySays } from "./devnet-browser.mjs";
import { OWN, SCREENS, assertFirstScreen, clickMove, news, offeredMoves } from "./match-player.mjs";

/** @typedef {import("playwright-core").Page} Page */

const LONG = { timeout: 300_000 };
const PHONE = { viewport: SCREENS.phone };
const DESKTOP = { viewport: SCREENS.desktop };

/** The page whose visitor has to choose. @param {Page[]} pages */
const mover = async (...pages) => (await nextToMove(pages)) ?? assert.fail("the match is over");

/** @param {Page[]} pages @param {string} names */
async function clickMoves(pages, names) {
  for (const name of names.split(",")) await clickMove(await mover(...pages), name);
}

/** @param {import("playwright-core").Locator} element */
async function centreOf(element) {
  const { x, y, width, height } = (await element.boundingBox()) ?? assert.fail("it is not shown");
  return { x: x + width / 2, y: y + height / 2 };
}

/** @param {Page} page @param {string} area */
const piecesIn = (page, area) =>
  page.getByRole("group", { name: area }).locator('[data-cell]:not([data-value="0"])').evaluateAll((cells) => cells.map((cell) => cell.ariaLabel?.split(": ")[1].replace(", last move", "") ?? ""));

test("Goofspiel shows a sealed bid to its bidder, tells every round, and takes no tap on a prize for a bid", LONG, async (t) => {
  const [hearts, spades] = await meet(t, "Goofspiel", [DESKTOP, PHONE]);
  await mover(spades);
  const sent = sentBy(spades);
  const prize = await centreOf(spades.getByRole("group", { name: "Prizes" }).getByRole("button", { name: /★/ }));
  await spades.mouse.click(prize.x, prize.y);
  await clickMove(spades, "1");
  await spades.getByText("You chose 1,").waitFor();
  assert.deepEqual([sent, await spades.locator("#board [data-sealed]").count()], [["seal"], 1]);
  await spades.reload();
  await spades.getByText("You chose 1,").waitFor();
  await mover(hearts);
  assert.equal(await hearts.getByText("You chose").locator("visible=true").count(), 0);

  for (let card = 1; card <= 12; card++) {
    await clickMove(await mover(hearts), String(card + 1));
    if (card === 12) break;
    await mover(spades);
    assert.match((await news(spades))[0], new RegExp(`^Hearts takes the \\d+, with ${card + 1} against ${card}`));
    await assertFirstScreen(spades);
    await clickMove(spades, String(card + 1));
  }
  await summarySays(spades, "Hearts won");
  assert.match((await news(spades))[0], /Last round: Spades takes the \d+, with 13 against 1/);
});

test("against a bot at backgammon, its dice and its moves stay in view until the visitor moves", LONG, async (t) => {
  const page = await open(t, gamePath("Backgammon"), PHONE);
  await click(page, "Play a bot");
  await page.waitForURL(/matches/);
  do await clickMove(await mover(page), (await offeredMoves(page))[0]);
  while (await mover(page).then(() => page.getByText("Your turn goes on").locator("visible=true").count()));

  const told = await news(page);
  assert.match(told.join("|"), /^White .*\|Black rolls \d-\d.*\|White rolls \d-\d/s);
  assert.equal(await page.locator(`${OWN}.events .small-die`).count(), 2 * (told.length - 1));
  assert.ok((await page.locator("#board [data-last]").count()) >= 2 && (await page.locator("#board .die").count()) >= 2);
  const turnsWithRolls = page.locator("#moves li", { has: page.getByRole("link", { name: "rolls" }) });
  assert.deepEqual((await turnsWithRolls.locator(".spoken").allTextContents()).slice(-2), ["Black", "White"]);
  await assertFirstScreen(page);
  await page.waitForTimeout(1500);
  assert.deepEqual(await news(page), told);
});

test("each backgammon player has its own home board, and its own name, at the bottom", LONG, async (t) => {
  const pages = await meet(t, "Backgammon", [DESKTOP, PHONE]);
  await mover(...pages);
  for (const [seat, page] of pages.entries()) {
    const [white, black] = await Promise.all([/^1:/, /^24:/].map((name) => centreOf(page.getByRole("button", { name }).first())));
    const [own, other] = await Promise.all([seat, 1 - seat].map((index) => centreOf(page.locator(`#player-${index}`))));
    assert.deepEqual([white.y > black.y, own.y > other.y], [seat === 0, true]);
  }
});

test("at liar's dice a player sees its own dice and not the opponent's, and `liar` is on the first screen", LONG, async (t) => {
  const [red, blue] = await meet(t, "LiarsDice", [DESKTOP, PHONE]);
  await clickMove(await mover(red), "1x2");
  await mover(blue);
  const hand = await blue.locator("[data-hand]:not(:empty)").textContent();
  assert.equal((await piecesIn(blue, "Blue’s dice")).map((die) => die.at(-1)).join(" "), hand);
  assert.deepEqual(await piecesIn(blue, "Red’s dice"), Array(5).fill("Red R?"));
  assert.deepEqual(await blue.locator(`${OWN}.controls button:visible`).allTextContents(), ["liar"]);
  await assertFirstScreen(blue);
});

test("a second click on `roll` half a second later is played, or the page says why not", LONG, async (t) => {
  await deployExample("Pig", "games/Pig.sol");
  for (let isPlayed = false; !isPlayed; ) {
    const pages = await meet(t, "Pig");
    const page = await mover(...pages);
    const sent = sentBy(page);
    const { x, y } = await centreOf(page.getByRole("button", { name: "roll", exact: true }));
    // The opponent's part of the roll is held back, so that the second click comes while the page waits for it.
    const opponent = pages[1 - pages.indexOf(page)];
    await opponent.route("**/v1/prepare", (route) => route.abort());
    await page.mouse.click(x, y);
    await page.getByText("Waiting for your opponent's part").locator("visible=true").waitFor();
    await page.waitForTimeout(500);
    await page.mouse.click(x, y);
    await opponent.unrouteAll();
    // One roll in six ends the turn, and then there is nothing to roll again.
    const excuse = page.getByRole("alert").getByText("the roll ended your turn");
    const rolls = page.locator("#moves").getByRole("link", { name: "roll", exact: true });
    await excuse.or(rolls.nth(1)).first().waitFor();
    isPlayed = !(await excuse.isVisible());
    assert.equal(sent.filter((name) => name.startsWith("submit")).length, isPlayed ? 2 : 1);
  }
});

test("an action's buttons stay disabled until the page shows its result, even if another update overtakes its own", async (t) => {
  const page = await mover(...(await meet(t, "TurnGrid")));
  // The long poll is kept waiting, so that the page is fetched only by the move and by this test.
  await page.route("**/changes?*", () => {});
  await page.reload();
  /** @type {import("playwright-core").Route[]} */
  const fetches = [];
  await page.route(page.url(), (route) => void fetches.push(route));
  const untilFetches = async (/** @type {number} */ count) => {
    while (fetches.length < count) await page.waitForTimeout(20);
  };

  await page.locator("[data-for]:not([hidden]) [data-move]").first().dispatchEvent("click");
  await untilFetches(1);
  await page.evaluate(`import("/assets/live.js").then(({ refresh }) => void refresh())`);
  await untilFetches(2);
  await fetches[0].continue();
  await page.waitForTimeout(500);
  assert.equal(await page.locator("[data-move]:enabled").count(), 0);
  await fetches[1].continue();
  await page.locator("#waiting").waitFor({ state: "hidden" });
});

test("a second tap on a promotion's square chooses nothing", LONG, async (t) => {
  const pages = await meet(t, "Chess", [PHONE, DESKTOP]);
  const [white] = pages;
  await clickMoves(pages, "a2a4,h7h6,a4a5,h6h5,a5a6,h5h4,a6b7,h4h3");
  const sent = sentBy(await mover(white));
  await click(white, /^b7:/);
  const { x, y } = await centreOf(white.getByRole("button", { name: /^c8:/ }));
  await white.mouse.click(x, y, { clickCount: 2 });
  await white.waitForTimeout(500);
  await white.mouse.click(x, y);
  assert.deepEqual([sent, await white.getByRole("dialog").isVisible()], [[], true]);
  await assertFirstScreen(white, ["dialog"]);
  await white.getByRole("dialog").getByRole("button", { name: "White queen" }).click();
  await white.getByRole("button", { name: "c8: White queen" }).waitFor();
});

test("a reflection that is typed before the rematch button is kept, and can be published later", async (t) => {
  const [host] = await meet(t, "TurnGrid");
  await click(host, "Resign");
  const field = host.getByRole("textbox", { name: "What happened?" });
  await field.fill("I gave up too soon.");
  await click(host, "Offer a rematch");
  await host.getByRole("link", { name: "is kept as a draft" }).click();
  await host.waitForLoadState();
  assert.equal(await field.inputValue(), "I gave up too soon.");
  await click(host, "Publish the reflection");
  await host.locator("#thoughts").getByText("I gave up too soon.").waitFor();
  await host.getByRole("link", { name: "Its rematch" }).click();
  await host.getByRole("link", { name: "Rematch of match" }).waitFor();
  assert.ok(await host.locator("#draft").isHidden());
});

test("an invitation on a phone starts with its button and the game's goal", async (t) => {
  const host = await open(t, gamePath("Backgammon"));
  await click(host, "Offer a match");
  await host.waitForURL(/matches/);
  const guest = await open(t, new URL(host.url()).pathname, PHONE);
  await guest.getByRole("button", { name: "Accept and play" }).waitFor();
  await assertFirstScreen(guest, ["#invitation button", "#goal b"]);
  assert.match(await guest.locator("#goal").innerText(), /bear/i);
});

test("Home, End and the arrows step through a replay, also after a click on the board", async (t) => {
  const page = await open(t, `${gamePath()}/matches/${await play([1, 2], X_WINS)}`);
  await summarySays(page, "won");
  const { x, y } = await centreOf(page.locator("#cell-4"));
  await page.mouse.click(x, y);
  for (const [key, frame] of [["Home", "The start"], ["ArrowRight", "Move 1 of 5"], ["End", "Move 5 of 5"], ["ArrowLeft", "Move 4 of 5"]]) {
    await page.keyboard.press(key);
    await page.locator("#position").getByText(frame).waitFor();
  }
});

test("hold'em shows the pot, the stacks and a player's own cards, and a bet is picked with a slider", LONG, async (t) => {
  const pages = await meet(t, "Holdem", [PHONE, DESKTOP]);
  const [red, blue] = pages;
  await mover(red);
  assert.match((await piecesIn(red, "Red’s cards")).join(), /^\w+ of \w+,\w+ of \w+$/);
  assert.deepEqual(await piecesIn(red, "Blue’s cards"), ["face-down card", "face-down card"]);
  const listedCards = await red.locator("#moves .small-card").evaluateAll((cards) => cards.map((card) => card.ariaLabel));
  assert.deepEqual(listedCards.sort(), [...(await piecesIn(red, "Red’s cards")), "face-down card", "face-down card"].sort());
  assert.deepEqual(await red.locator(`${OWN} [data-move]:visible`).allTextContents(), ["call", "fold", "raise 4"]);
  await click(red, "all in");
  await click(red, "Less");
  await red.getByRole("button", { name: "raise 49" }).waitFor();
  await assertFirstScreen(red);
  await clickMove(red, "raise 12");

  await mover(blue);
  assert.match(await blue.locator("#player-0").innerText(), /Stack\s+38/);
  assert.match(await blue.locator("#shared-counters").innerText(), /Pot\s+14/);
  await clickMove(blue, "fold");
  await mover(blue);
  assert.match((await news(blue)).join("|"), /^Blue folds.*\|Red wins 2 chips/s);
  assert.equal(await blue.locator(`${OWN}.events .show .small-card`).count(), 4);
});

test("a fleet is placed by its ships' ends, survives a reload, can be changed, is sent once, and is drawn only for its owner", LONG, async (t) => {
  const pages = await meet(t, "Battleship", [PHONE, DESKTOP]);
  const [red, blue] = pages;
  const sent = sentBy(await mover(red));
  await clickMoves([red], "a1-e1,j1-j4");
  await red.reload();
  await mover(red);
  assert.ok(!(await offeredMoves(red)).includes("a1-a3"));
  await click(red, "Undo");
  await red.locator(`${OWN} [data-name="a2-d2"]:not([data-barred])`).waitFor({ state: "attached" });
  await clickMoves([red], "a2-d2,a3-c3,a4-c4,a5-b5");
  assert.deepEqual(sent, []);
  await click(red, "Confirm");
  await mover(blue);
  await click(blue, "Choose at random");
  await click(blue, "Confirm");

  await clickMoves(pages, "j10,a1");
  await mover(red);
  assert.deepEqual(sent.slice(0, 2), ["hideMoves", "submitMoveAt"]);
  assert.match((await news(red)).join(), /Blue hits a ship at a1/);
  assert.deepEqual(await piecesIn(red, "Red’s fleet"), ["hit", ...Array(16).fill("Red block")]);
  assert.deepEqual(await piecesIn(blue, "Red’s fleet"), ["hit"]);
  await assertFirstScreen(red);
});

test("a player who resigns against a false answer wins, and the page says why", LONG, async (t) => {
  const pages = await meet(t, "Battleship", [PHONE, DESKTOP]);
  const [red, blue] = pages;
  for (const page of pages) {
    await clickMoves([page], "a1-e1,a2-d2,a3-c3,a4-c4,a5-b5");
    await click(page, "Confirm");
  }
  const [miss, hit] = ["200", "201"];
  await blue.route(/\/v1\/(prepare|call)/, (route) => {
    const body = route.request().postDataJSON();
    const isHit = body.function.startsWith("submitMoveAt(") && String(body.args[1]) === hit;
    return route.continue({ postData: isHit ? { ...body, args: body.args.with(1, miss) } : body });
  });
  await clickMoves(pages, "a1,j10");
  await mover(red);
  assert.match((await news(red)).join(), /Red misses at a1/);
  await click(red, "Resign");
  await red.getByText("You won.").locator("visible=true").waitFor();
  assert.match(await red.locator("#audit").innerText(), /^Blue cheated/);
  await assertFirstScreen(red, ["#board", "#audit"]);
});

test("a report names each winner, counts moves as its summary does, and is stepped through by keyboard", LONG, async (t) => {
  const turngrid = (/** @type {string} */ words) => execFileSync("turngrid", words.split(" "), { ...as(0), stdio: "pipe" });
  turngrid("arena --game LiarsDice --players first,random --matches 2 --out season");
  turngrid("report season");
  const page = await open(t, "/season/report/index.html", PHONE, pathToFileURL(folder).href);
  assert.match(await page.locator("#matches .row").first().innerText(), /(first|random) as (Red|Blue) won in/);
  await page.locator("#matches a").first().click();
  await page.waitForLoadState();
  const moves = (await page.locator("#summary").innerText()).match(/won in (\d+) moves/)?.[1];
  await assertFirstScreen(page, ["#board", ".player", ".events li"]);
  for (const [key, frame] of [["Home", "The start"], ["ArrowRight", `Move 1 of ${moves}`], ["End", `The show after move ${moves}`]]) {
    await page.keyboard.press(key);
    assert.equal(await page.locator("#position").innerText(), frame);
  }
  await page.keyboard.press("Home");
  assert.doesNotMatch((await piecesIn(page, "Red’s dice")).join(), /\?|^$/);
});

// This test moves the chain's clock, so it comes last.
test("the texts name the seats by their colours, ask for no click where there is no cell, and say a timeout once", LONG, async (t) => {
  await deployExample("Pig", "games/Pig.sol");
  const pig = await mover(...(await meet(t, "Pig")));
  assert.doesNotMatch(await pig.locator(`${OWN} .prompt`).innerText(), /board/);

  const pages = await meet(t, "ConnectFour");
  await clickMoves(pages, "3");
  await mover(pages[1]);
  assert.doesNotMatch(await pages[1].locator("main").innerText(), /\b[XO]\b/);
  await node().request(/** @type {any} */ ({ method: "evm_increaseTime", params: [13 * 3600] }));
  await node().request(/** @type {any} */ ({ method: "evm_mine" }));
  await summarySays(pages[0], "Yellow is out of time");
  assert.doesNotMatch(await pages[0].locator("#about, #table").allInnerTexts().then(String), /time is up/);
  await click(pages[0], "Claim the win");
  await pages[0].getByText("You won.").locator("visible=true").waitFor();
});
