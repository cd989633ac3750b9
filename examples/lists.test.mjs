// Lists hold still while they are read, and boards and clocks stay live.
//   node --test examples/lists.test.mjs
import assert from "node:assert/strict";
import { before, test } from "node:test";
import { PHONE, X_WINS, eventually, gamePath, net, node, open, play, rivalryPath, run, send } from "./devnet-browser.mjs";

/** @typedef {import("playwright-core").Page} Page */

/** Where each link and each block of text is, and what it says. Only the parts that are live may change their text.
 * @param {Page} page */
const layoutOf = (page) =>
  page.locator("main :is(a, h1, h2, h3, p, td, dd, strong), footer").evaluateAll((parts) =>
    parts.map((part) => {
      const { x, y } = part.getBoundingClientRect();
      const isLive = part.closest("[data-live]") ?? part.querySelector("[data-live]");
      return `${x},${y} ${part.getAttribute("href")} ${isLive ? "" : part.textContent}`;
    }),
  );

/** @param {Page} page @param {string} list @param {string} label */
const news = (page, list, label) => page.locator(list).getByRole("button", { name: label, exact: true });

/** @param {Page} page */
const nextPage = (page) => page.getByRole("link", { name: "Next page" });

/** @param {string} game @param {string} path */
const read = async (game, path) => (await fetch(`${net.gateway_url}/v1${gamePath(game)}${path}`)).json();

/** Waits until the gateway knows that a match has started, and has rated all that it knows. @param {number} id */
async function indexed(id, game = "TurnGrid") {
  await eventually(async () => (await read(game, `/matches/${id}`)).status === "Active");
  await read(game, "/standings");
}

/** Adds funded accounts for which the node signs, and returns their numbers. @param {number} count */
async function newPlayers(count) {
  const ask = (/** @type {string} */ method, /** @type {unknown[]} */ ...params) => node().request(/** @type {any} */ ({ method, params }));
  await ask("anvil_autoImpersonateAccount", true);
  const players = [];
  while (players.length < count) {
    const address = /** @type {const} */ (`0x${String(1000 + net.accounts.length).repeat(10)}`);
    await ask("anvil_setBalance", address, `0x${"f".repeat(18)}`);
    players.push(net.accounts.push({ address, private_key: "" }) - 1);
  }
  return players;
}

/** A rated match, as short as one can be. @param {number} winner @param {number} loser */
const beat = async (winner, loser) => send(loser, "resign", [await play([winner, loser], [0, 1], "ConnectFour")], "ConnectFour");

before(async () => {
  for (const rival of [2, 2, 3, 4]) await play([1, rival], X_WINS);
  run(1, "conclude", 2, "--retrospective", "A short note.", "--hypothesis", "Slow to block.");
});

test("a list offers its news, while its boards and clocks are live, and an idle page is not fetched again", async (t) => {
  const id = await play([1, 4], []);
  await indexed(id);
  const page = await open(t, gamePath());
  page.on("load", () => assert.fail("the page reloaded"));
  const tile = page.locator("#live .tile", { hasText: `Match ${id}` });
  await send(1, "playMove", [id, 4]);
  await tile.locator(".thumbnail .piece").waitFor({ state: "attached" });
  const shown = (await tile.locator(".clock").textContent()) ?? "";
  assert.match(shown, /^(11:59:\d\d|12:00:00)$/);
  await tile.locator(".clock", { hasNotText: shown }).waitFor();

  await send(4, "resign", [id]);
  await tile.getByText("won by resignation").waitFor();
  await play([3, 4], X_WINS);
  const last = await play([4, 3], X_WINS);
  const result = page.locator("#settled").getByText(`Match ${last}`, { exact: true });
  await news(page, "#settled", "3 new results").waitFor();
  assert.equal(await result.count(), 0);
  await news(page, "#settled", "3 new results").click();
  await result.waitFor();
  assert.equal(await tile.count(), 0);

  await page.waitForTimeout(2000);
  await assert.rejects(page.waitForRequest(/./, { timeout: 3000 }));
});

test("while agents play, nothing moves on a rivalry, a player's page, the lobby or a game's page", { timeout: 180_000 }, async (t) => {
  const taken = await send(2, "createMatch");
  const offer = await send(3, "createMatch");
  const live = await play([1, 2], []);
  await indexed(live);
  const paths = { rivalry: rivalryPath(), player: `${gamePath()}/players/${net.accounts[1].address}`, lobby: `${gamePath()}/lobby`, game: gamePath() };
  /** @type {{name: string, page: Page}[]} */
  const readers = [];
  for (const [name, path] of Object.entries(paths)) {
    for (const device of [{}, PHONE]) readers.push({ name, page: await open(t, path, device) });
  }
  const [player, lobby] = ["player", "lobby"].map((wanted) => readers.find(({ name }) => name === wanted)?.page ?? assert.fail());
  const rival = player.locator("#rivals .who").last();
  await rival.focus();
  const focused = await rival.getAttribute("href");
  const target = (await lobby.getByRole("link", { name: `Offer ${offer}` }).boundingBox()) ?? assert.fail();
  await lobby.mouse.move(target.x + 5, target.y + 5);
  const before = await Promise.all(readers.map(({ page }) => layoutOf(page)));

  await send(4, "joinMatch", [taken]);
  for (const [turn, move] of X_WINS.entries()) await send(1 + (turn % 2), "playMove", [live, move]);
  run(1, "conclude", live, "--retrospective", "A long note. ".repeat(30), "--hypothesis", "Another guess altogether.");
  run(1, "doctrine", "Corners first. ".repeat(20));
  await send(2, "setName", ["A name that is much longer"]);
  for (const winner of [3, 4, 3, 4, 3, 4]) await play([winner, 1], X_WINS);
  await play([2, 1], X_WINS);
  for (const creator of [1, 4]) await send(creator, "createMatch");

  /** @type {Record<string, [string, string]>} */
  const lastNews = { rivalry: ["#log", "1 new match"], player: ["#offers", "1 new offer"], lobby: ["#list", "2 new offers"], game: ["#lobby", "2 new offers"] };
  for (const [index, { name, page }] of readers.entries()) {
    await news(page, ...lastNews[name]).waitFor();
    assert.deepEqual(await layoutOf(page), before[index], name);
  }
  assert.equal(await player.evaluate(() => document.activeElement?.getAttribute("href")), focused);
  await lobby.locator(".offer", { hasText: `Offer ${taken}` }).getByText("Accepted").waitFor();
  await lobby.mouse.click(target.x + 5, target.y + 5);
  await lobby.waitForURL(`**/matches/${offer}`);

  await news(player, "#doctrine", "Show changes").click();
  await player.getByText("Corners first.").waitFor();
});

test("paging through standings that change gives each player once", { timeout: 180_000 }, async (t) => {
  const [champion, ...others] = await newPlayers(32);
  for (const other of others) await beat(champion, other);
  await eventually(async () => (await read("ConnectFour", "/standings?limit=50")).players?.length === 32);
  const page = await open(t, `${gamePath("ConnectFour")}/standings`);
  const shown = () => page.locator("tbody .who").evaluateAll((links) => links.map((link) => link.getAttribute("title")));
  const first = await shown();

  const unseen = others.filter((player) => !first.includes(net.accounts[player].address));
  assert.equal(unseen.length, 8);
  for (const player of unseen) await beat(player, champion);
  await news(page, "#list", "Show changes").waitFor();
  await nextPage(page).click();
  await page.waitForURL(/cursor/);
  assert.deepEqual([...first, ...(await shown())].sort(), [champion, ...others].map((player) => net.accounts[player].address).sort());
});

test("the next page skips nothing when matches leave the first", async (t) => {
  /** @type {number[]} */
  const ids = [];
  for (let count = 0; count < 30; count++) ids.push(await play([1 + (count % 2), 3 + (count % 2)], [], "Draughts"));
  await indexed(Math.max(...ids), "Draughts");
  const page = await open(t, `${gamePath("Draughts")}/live`);
  const shown = async () => (await page.locator(".tile .row b").allTextContents()).map((text) => Number(text.replace("Match ", "")));
  const first = await shown();
  for (const id of first.slice(0, 5)) await send(1 + (ids.indexOf(id) % 2), "resign", [id], "Draughts");
  await page.getByText("by resignation").nth(4).waitFor();
  await nextPage(page).click();
  await page.waitForURL(/before/);
  assert.deepEqual([...first, ...(await shown())], ids.toReversed());
});
