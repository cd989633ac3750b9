// The steps that a browser takes by itself in a game with secrets: from any page, in several tabs, and against a cheat.
//   node --test examples/due-steps.test.mjs
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { parseAbi } from "viem";
import { FLEET_MOVES, LONG, Table, preparedBy, seatOf, startGateway } from "./dealt-table.mjs";
import { PHONE, click, deployExample, eventually, gamePath, net, node, open } from "./devnet-browser.mjs";
import { openHideableTab } from "./hidden-tab.mjs";
import { offeredMoves } from "./match-player.mjs";

/** @typedef {import("playwright-core").Page} Page */

/** Another tab of the same visitor. @param {Page} page @param {string} path */
async function openTab(page, path) {
  const [tab] = await Promise.all([page.context().waitForEvent("page"), page.evaluate((url) => void window.open(url, "_blank", "noopener"), path)]);
  await tab.waitForLoadState();
  return tab;
}

/** @param {string} name */
const deployFixture = (name) => deployExample(name, `../tests/fixtures/Gauntlet.sol:${name}`);

test("a visitor offers a dealt game and switches tabs, and the hidden home page deals for it", LONG, async (t) => {
  const tab = await openHideableTab(t);
  await tab.page.goto(net.gateway_url + gamePath("Holdem"));
  await click(tab.page, "Offer a match");
  await tab.page.waitForURL(/matches/);
  const { pathname } = new URL(tab.page.url());
  await tab.page.goto(net.gateway_url);
  const guest = await open(t, pathname, PHONE);
  const table = new Table("Holdem", Number(pathname.split("/").at(-1)), [tab.page, guest]);

  await tab.whileHidden(async (title) => {
    await table.accept();
    const seen = await table.nextChoice();
    assert.deepEqual([seen.deal.phase, seen.deal.round.dealt.length], ["Move", 4]);
    await eventually(async () => /Your move/.test(await title()));
  });
});

test("the browser runs the rules on a hand as a node does, and sends no move that the hand forbids", LONG, async (t) => {
  const table = await Table.offer(t, "Battleship");
  await table.accept();
  await table.move(await table.nextChoice(), "a2-e2");
  const seen = await table.nextChoice(0);
  const view = await table.view(0);
  const abi = parseAbi([
    "struct Hand { uint256 random; uint8[] cards; uint8[] hidden; }",
    "function rules() view returns (address)",
    "function movesFor(bytes, Hand) pure returns (uint8[])",
    "function cellsFor(bytes, uint8, Hand) pure returns (uint8[])",
  ]);
  const address = await node().readContract({ address: table.contract, abi, functionName: "rules" });
  const hand = { ...view.hand, random: BigInt(view.hand.random) };
  const allowed = await node().readContract({ address, abi, functionName: "movesFor", args: [seen.state, hand] });
  assert.deepEqual(view.choices.map((/** @type {any} */ { move }) => move), allowed);
  assert.deepEqual(view.cells, await node().readContract({ address, abi, functionName: "cellsFor", args: [seen.state, 0, hand] }));

  const sent = preparedBy(table.pages[0]);
  const overlapping = seen.legal_moves.find((/** @type {number} */ move) => !allowed.includes(move));
  const hide = table.send(0, "hideMoves(uint256,uint64[],uint16,uint192)", [[overlapping], seen.turn, seen.packed_board]);
  await assert.rejects(hide, /Your hand does not allow that move/);
  assert.deepEqual(sent, []);
});

test("a fleet that needs too much gas is sent in parts, and a forced answer waits while a draw is on offer", LONG, async (t) => {
  const table = await Table.offer(t, "Battleship");
  await table.accept();
  const sent = table.pages.map(preparedBy);
  const refusal = { error: { message: "the call needs 2100000 gas, and the limit is 2000000", code: "over_gas_limit" } };
  const isTooLong = (/** @type {any} */ call) => call.function.startsWith("hideMoves(") && call.args[1].length > 3;
  await table.pages[0].route("**/v1/call", (route) => (isTooLong(route.request().postDataJSON()) ? route.fulfill({ status: 422, json: refusal }) : route.continue()));
  const seen = await table.placeFleets();
  assert.deepEqual(sent.map((names) => names.filter((name) => name === "hideMoves").length), [3, 1]);
  assert.deepEqual((await table.view(0)).hand.hidden, FLEET_MOVES);

  await table.send(0, "offerDrawAt(uint256,uint16,uint192)", [seen.turn, seen.packed_board]);
  await table.move(seen, "a2");
  await eventually(async () => (await offeredMoves(table.pages[1])).join() === "hit");
  await table.sendDueSteps(1);
  assert.ok(!sent[1].includes("submitMoveAt"));
  await click(table.pages[1], "Accept the draw");
  assert.equal((await table.nextChoice(seen.turn)).reason, "Draw");
});

for (const hasLocks of [true, false]) {
  const where = hasLocks ? "" : ", where the browser has no Web Locks";

  test(`other pages of the site send each due step once${where}`, LONG, async (t) => {
    const table = await Table.offer(t, "Holdem");
    const [host] = table.pages;
    if (!hasLocks) await host.context().addInitScript(() => Reflect.deleteProperty(Navigator.prototype, "locks"));
    await host.goto(table.origin);
    const tabs = [await openTab(host, gamePath("Chess")), await openTab(host, "/search?q=nobody")];
    const sent = preparedBy(host);
    await table.accept();
    const seen = await table.nextChoice();
    if (hasLocks) assert.deepEqual(sent, ["commit", "reveal", "dealCards"]);

    await table.move(seen, "fold");
    await Promise.all(tabs.map((tab) => tab.close()));
    assert.equal((await table.nextChoice(seen.turn)).shows.length, 1);
    assert.ok(await host.locator("#undealt").isHidden());
  });

  test(`a visitor who is dealt an impossible card resigns once, and wins by the audit${where}`, LONG, async (t) => {
    const table = await Table.offer(t, "Holdem");
    const [host, guest] = table.pages;
    if (!hasLocks) await guest.context().addInitScript(() => Reflect.deleteProperty(Navigator.prototype, "locks"));
    await guest.reload();
    await openTab(guest, "/");
    await host.route(/\/v1\/(prepare|call)/, (route) => {
      const body = route.request().postDataJSON();
      if (!body.function.startsWith("dealCards(")) return route.continue();
      // After the point come the 52 encrypted cards, and none of them is a card with its top bit set.
      const message = Buffer.from(body.args[1].slice(2), "hex").map((byte, index) => (index >= 64 && index < 116 ? byte ^ 0x80 : byte));
      return route.continue({ postData: { ...body, args: body.args.with(1, `0x${Buffer.from(message).toString("hex")}`) } });
    });
    await table.accept();
    await table.move(await table.nextChoice(), "call");
    const seen = await eventually(async () => [await table.observe()].find((seen) => seen?.status === "Settled"));
    assert.match(seen.summary, /^Blue won/);
    assert.match(seen.reason, /^Cheating$/i);
  });
}

test("a page deals no card from messages that the contract's hashes do not match", LONG, async (t) => {
  const table = await Table.offer(t, "Holdem");
  const [host] = table.pages;
  const sent = preparedBy(host);
  await host.route(/\/v1\/apps\/.*\?as=/, async (route) => {
    const seen = await (await route.fetch()).json();
    seen.deal?.round.pending.pop();
    await route.fulfill({ json: seen });
  });
  await table.accept();
  await host.getByText("cards are not those that the contract has recorded").waitFor({ timeout: 60_000 });
  assert.deepEqual(sent, ["commit", "reveal"]);
  await host.unrouteAll({ behavior: "wait" });
  await table.nextChoice();
});

test("a page whose rules leave it no step does not resign while there is nothing to audit", LONG, async (t) => {
  const table = await Table.offer(t, "Battleship");
  const [host] = table.pages;
  const sent = preparedBy(host);
  // This code answers every call with two words of zeros, so the rules list no move.
  await host.route("**/v1/accounts/*", (route) => route.fulfill({ json: { code: "0x60405ff3" } }));
  await table.accept();
  await host.locator("#undealt").getByText("leave you no possible step").waitFor({ timeout: 60_000 });
  assert.deepEqual(sent, ["commit", "reveal"]);
});

test("a second resignation, which would give up the audit, is not sent", LONG, async (t) => {
  const table = await Table.offer(t, "Holdem");
  await table.accept();
  const seen = await table.nextChoice();
  await table.pages[1].close();
  const resign = () => table.send(0, "resignAt(uint256,uint16,uint192)", [seen.turn, seen.packed_board]);
  await resign();
  await assert.rejects(resign(), /waits only for its audit/);
  assert.ok((await table.observe()).deal.is_ending);
});

test("no card and no answer to a shot is prepared until the step before it is safe", LONG, async (t) => {
  const { origin } = await startGateway(t, "--confirmations", "3");
  const makeSafe = async () => {
    await node().request(/** @type {any} */ ({ method: "anvil_mine", params: [6, 1] }));
  };
  /** Mines until the match waits in a phase, and checks that the seat sends its call only after more blocks.
   * @param {Table} table @param {string} phase @param {string} call */
  async function expectWait(table, phase, call) {
    const prepared = table.pages.map(preparedBy);
    const seen = await eventually(async () => {
      const seen = await table.observe();
      if (!seen?.deal?.wait) return undefined;
      if (seen.deal.phase === phase) return seen;
      await makeSafe();
      await eventually(async () => JSON.stringify((await table.observe()).deal, ["phase", "roll_link"]) !== JSON.stringify(seen.deal, ["phase", "roll_link"]));
    });
    await pause(2000);
    assert.ok(!prepared[seatOf(seen)].includes(call));
    await makeSafe();
    await eventually(async () => prepared[seatOf(seen)].includes(call));
  }

  const poker = await Table.offer(t, "Holdem", origin);
  await poker.accept();
  await expectWait(poker, "Deal", "dealCards");
  await expectWait(poker, "Deal", "dealCards");

  const sea = await Table.offer(t, "Battleship", origin);
  await sea.accept();
  const miner = setInterval(makeSafe, 500);
  t.after(() => clearInterval(miner));
  const seen = await sea.placeFleets();
  clearInterval(miner);
  await pause(500);
  await sea.move(seen, "a2");
  await expectWait(sea, "Move", "submitMoveAt");
});

test("browsers take every kind of step in an author's game, and play a move unasked only where it is forced", LONG, async (t) => {
  await deployFixture("Gauntlet");
  const table = await Table.offer(t, "Gauntlet");
  await table.accept();
  /** @type {string[]} */
  const asked = [];
  let seen = await table.nextChoice();
  while (seen.status !== "Settled") {
    const { choices } = await table.view(seatOf(seen));
    if (choices?.length) {
      asked.push(`${seen.seat} ${seen.deal.phase}`);
      await table.move(seen, choices.at(-1).name);
      if (seen.deal.phase === "Seal") {
        assert.deepEqual([(await table.view(0)).sealedMove, (await table.view(1)).sealedMove], [undefined, choices.at(-1)]);
        seen.turn--;
      }
    }
    seen = await table.nextChoice(seen.turn);
  }
  // A player with one card is still asked to play it, and nobody is asked about a hidden number.
  assert.equal(asked.join(), "A Hide,A Hide,B Hide,B Hide,A Move,B Move,B Seal,A Answer,B Hide,A Hide,B Move,A Move");
  assert.match(seen.reason, /^Win$/i);
});

test("browsers deal a deck of 64 cards, and continue an audit that takes several calls", LONG, async (t) => {
  await deployFixture("WholeDeck");
  const table = await Table.offer(t, "WholeDeck");
  const prepared = table.pages.map(preparedBy);
  await table.accept();
  const first = await table.nextChoice();
  await table.move(first, first.legal_move_names[0]);
  assert.match((await table.nextChoice(first.turn)).reason, /^Win$/i);
  assert.ok(prepared.flat().includes("audit"));
});
