// Whole matches of hold'em and Battleship through a gateway with its default limits, in browsers and from `turngrid tick`.
//   node --test examples/hidden-games.test.mjs
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { LONG, Table, preparedBy, seatOf, startGateway } from "./dealt-table.mjs";
import { as, folder, net } from "./devnet-browser.mjs";
import { OWN, clickMove } from "./match-player.mjs";
import { watchSecrets } from "./watch-secrets.mjs";

/** @typedef {import("playwright-core").Page} Page */

const FLEETS = [
  ["a2-e2", "a4-d4", "a6-c6", "a8-c8", "a10-b10"],
  ["j1-j5", "h1-h4", "f1-f3", "d1-d3", "b1-b2"],
];
const CELLS_OF_SECOND_FLEET = "j1 j2 j3 j4 j5 h1 h2 h3 h4 f1 f2 f3 d1 d2 d3 b1 b2".split(" ");

/** The longest match of Battleship takes over 400 calls, so the agents play it only on request. */
const IS_LONGEST = Boolean(process.env.LONGEST_MATCH);

/** At hold'em this engine makes the least raise until both players are all in, and folds in later hands, since each hand has
 * an audit of its own. At Battleship it fires at the cells in order, so a ship on the last cell makes the longest match. */
const ENGINE = `
  const { request, legal_moves: moves, legal_move_names: names, shows } = JSON.parse(require("fs").readFileSync(0));
  const named = (pattern) => moves[names.findIndex((name) => pattern.test(name))];
  const choose = () => (${IS_LONGEST} ? named(/-j10$/) : undefined) ?? named(shows?.length ? /^fold/ : /^raise/) ?? moves[0];
  console.log(JSON.stringify(request === "move" ? { move: choose() } : {}));`;

/** @param {any} seen */
const checkOrCall = (seen) => seen.legal_move_names.find((/** @type {string} */ name) => /^(check|call)/.test(name));
/** @param {Page} page */
const shownHand = (page) => page.locator(`${OWN} [data-hand]`);

/** Clicks a move, once the page shows its turn. @param {Page} page @param {number} turn @param {string} name */
async function press(page, turn, name) {
  await page.locator(`${OWN} [id^="move-${turn}-"]`).first().waitFor({ state: "attached" });
  await clickMove(page, name);
}

/** The values of the cells that a page draws. @param {Page} page */
const drawnCells = (page) => page.locator("#board [data-cell]").evaluateAll((cells) => cells.map(({ dataset }) => [dataset.cell, dataset.value].map(Number)));

/** Checks that each page adds its own visitor's secrets to the public board, and nothing else.
 * @param {Table} table @param {any} seen @param {number[]} counts how many cells of A's and of B's are secret */
async function expectOwnSecrets(table, seen, counts) {
  for (const [seat, page] of table.pages.entries()) {
    const { cells, handName } = await table.view(seat);
    await page.locator(`${OWN}[data-private*='"turn":${seen.turn},']`).waitFor({ state: "attached" });
    await shownHand(page).getByText(handName).waitFor({ state: "attached" });
    const added = (await drawnCells(page)).filter(([cell, value]) => value !== seen.board[cell]);
    assert.deepEqual([added.length, added], [counts[seat], added.map(([cell]) => [cell, cells[cell]])]);
    assert.ok(!(await table.pages[1 - seat].content()).includes(handName));
  }
}

test("two browsers play hold'em through a reload and a restart, and no secret comes early", LONG, async (t) => {
  const gateway = await startGateway(t);
  const table = await Table.offer(t, "Holdem", gateway.origin);
  const { leaks, revealed } = await watchSecrets(table.pages, table.contract, table.id);
  await table.accept();
  /** The hands that the two browsers computed, by round. @type {string[][]} */
  const hands = [];
  let seen = await table.nextChoice();
  for (let choices = 0; seen.status !== "Settled"; choices++) {
    const round = seen.shows?.length ?? 0;
    if (choices === 3) await Promise.all(table.pages.map((page) => page.reload()));
    if (round === 0 || !hands[round]) {
      const names = await Promise.all([0, 1].map(async (seat) => (await table.view(seat)).handName));
      assert.deepEqual(names, (hands[round] ??= names));
    }
    if (round === 0) {
      await expectOwnSecrets(table, seen, [2, 2]);
      const cards = hands[0].join(" ").split(" ");
      assert.deepEqual([seen.moves.slice(0, 4), seen.hand], [[null, null, null, null], null]);
      assert.deepEqual([seen.board_text, ...seen.history].join(" ").split(/\s+/).filter((word) => cards.includes(word)), []);
    }
    // The first hand goes to the showdown, and the others are folded.
    await press(table.pages[seatOf(seen)], seen.turn, round === 0 ? checkOrCall(seen) : "fold");
    // This check ends a betting round, so the gateway stops while the next card is being dealt.
    if (choices === 5) await gateway.restart();
    seen = await table.nextChoice(seen.turn);
  }
  assert.match(seen.reason, /^(Win|Draw)$/);
  assert.deepEqual(seen.shows.map((/** @type {any} */ show) => (seatOf(seen) === 0 ? [show.yours, show.opponents] : [show.opponents, show.yours])), hands);
  assert.deepEqual([leaks, revealed.size, hands.length], [[], 22, 10]);
});

test("two browsers play Battleship through a reload and a restart, and no secret comes early", LONG, async (t) => {
  const gateway = await startGateway(t);
  const table = await Table.offer(t, "Battleship", gateway.origin);
  const { leaks, revealed } = await watchSecrets(table.pages, table.contract, table.id);
  const prepared = table.pages.map(preparedBy);
  await table.accept();
  for (const [seat, page] of table.pages.entries()) {
    for (const [index, ship] of FLEETS[seat].entries()) await press(page, 5 * seat + index, ship);
    await page.getByRole("button", { name: "Confirm" }).click();
  }
  let seen = await table.nextChoice(9);
  await expectOwnSecrets(table, seen, [17, 17]);
  for (let shots = 0; seen.status !== "Settled"; shots++) {
    if (shots === 2) {
      await Promise.all(table.pages.map((page) => page.reload()));
      await expectOwnSecrets(table, seen, [17, 16]);
      assert.deepEqual(FLEETS.flat().filter((ship) => JSON.stringify(seen).includes(ship)), []);
    }
    await press(table.pages[seatOf(seen)], seen.turn, CELLS_OF_SECOND_FLEET[shots >> 1]);
    if (shots === 10) await gateway.restart();
    seen = await table.nextChoice(seen.turn);
  }
  assert.deepEqual([seen.summary.split(" ", 2), seen.reason], [["Red", "won"], "Win"]);
  assert.deepEqual([leaks, revealed.size], [[], 4]);
  assert.ok(prepared.flat().includes("audit"));
});

/** Has two agents play a match through a gateway, and returns it once it is settled.
 * @param {import("node:test").TestContext} t @param {string} game */
async function playWithAgents(t, game) {
  const { origin } = await startGateway(t);
  const where = ["--game", game, "--gateway", origin];
  const { match_id: id } = JSON.parse((await promisify(execFile)("turngrid", ["create", "--json", ...where], as(1))).stdout);
  await promisify(execFile)("turngrid", ["join", String(id), ...where], as(2));
  writeFileSync(join(folder, "engine.cjs"), ENGINE);
  for (const player of [1, 2]) {
    const agent = spawn("turngrid", ["tick", "--watch", "100ms", "--engine", "node engine.cjs", ...where], { ...as(player), stdio: "ignore" });
    t.after(async () => agent.kill() && (await once(agent, "exit")));
  }
  const table = new Table(game, id, [], origin);
  for (;;) {
    await pause(1000, undefined, { signal: t.signal });
    const seen = await table.observe();
    if (seen?.status === "Settled") return seen;
  }
}

test("two agents play a hand of hold'em with the most raises through the gateway", LONG, async (t) => {
  const seen = await playWithAgents(t, "Holdem");
  assert.match(seen.reason, /^(Win|Draw)$/);
  assert.equal(seen.shows.length, 10);
  assert.equal(seen.history.filter((/** @type {string | null} */ name) => name?.startsWith("raise")).length, 24);
});

test("two agents play Battleship through the gateway", { timeout: (IS_LONGEST ? 4 : 1) * LONG.timeout }, async (t) => {
  const seen = await playWithAgents(t, "Battleship");
  const shots = IS_LONGEST ? 199 : 35;
  // Ten ships are placed, and each shot is answered.
  assert.deepEqual([seen.reason, seen.turn], ["Win", 10 + 2 * shots]);
});

test("a client that shares no code with the project plays a hand against a bot, from each seat", LONG, async () => {
  const args = [fileURLToPath(new URL("cards-agent.mjs", import.meta.url)), net.rpc_url, net.contracts.Holdem.address, "1"];
  const { stdout } = await promisify(execFile)(process.execPath, args, { env: { PRIVATE_KEY: net.accounts[3].private_key, BOT: "random" } });
  assert.deepEqual(stdout.match(/seat [AB]|which agrees/g), ["seat A", "which agrees", "seat B", "which agrees"]);
});
