// The home page, notices about a visitor's matches, the first call, search, and a game that is redeployed.
//   node --test examples/site.test.mjs
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { PHONE, X_WINS, click, clipboard, deployExample, eventually, folder, gamePath, net, open, play, rivalryPath, run, send, sentBy } from "./devnet-browser.mjs";
import { openHideableTab } from "./hidden-tab.mjs";

/** @typedef {import("playwright-core").Page} Page */

/** Offers a match from a game's page, and returns its id. @param {Page} page */
async function offer(page) {
  await click(page, "Offer a match");
  await page.waitForURL(/matches/);
  return Number(page.url().split("/").pop());
}

/** @param {Page} page @param {string} text */
async function search(page, text) {
  await page.goto(net.gateway_url);
  await page.getByRole("searchbox").fill(text);
  await Promise.all([page.waitForURL(/search|players/), page.keyboard.press("Enter")]);
}

test("the home page says what TurnGrid is, and each game has a board and a Play button", async (t) => {
  const page = await open(t, "/", PHONE);
  assert.match(await page.title(), /^TurnGrid/);
  const firstScreen = [page.getByRole("heading", { level: 1, name: "TurnGrid" }), page.getByText(/^Turn-based games/), page.getByRole("button", { name: /^Play/ }).first()];
  for (const part of firstScreen) {
    const box = await part.boundingBox();
    assert.ok(box && box.y + box.height <= PHONE.viewport.height, `${part} is below the first screen`);
  }
  for (const name of ["TurnGrid", "ConnectFour", "Chess", "Draughts", "Backgammon", "LiarsDice", "Goofspiel", "Holdem", "Battleship"]) {
    const card = page.locator(".game", { has: page.getByRole("button", { name: `Play ${name}`, exact: true }) });
    await card.locator("svg .piece").first().waitFor({ state: "attached" });
  }
  await click(page, "Play ConnectFour");
  await page.waitForURL(new RegExp(`${gamePath("ConnectFour")}/matches/`, "i"));
  await page.getByRole("link", { name: /^steady/ }).first().waitFor();
  await eventually(async () => (await page.title()).includes("Your move"));
});

test("the home page's commands work as pasted, for a user who has no key", { timeout: 180_000 }, async (t) => {
  const page = await open(t, "/");
  const home = mkdtempSync(join(folder, "home-"));
  const shell = { cwd: home, env: { PATH: process.env.PATH ?? "", HOME: home } };
  async function copied(/** @type {string} */ title) {
    const card = page.locator(".snippet", { hasText: title });
    await card.getByRole("button", { name: "Copy" }).click();
    await card.getByRole("button", { name: "Copied" }).waitFor();
    return clipboard(page);
  }
  async function startCopied(/** @type {string} */ title) {
    const child = spawn("sh", ["-c", `exec ${await copied(title)} 2>&1`], { ...shell, stdio: ["ignore", "pipe", "inherit"] });
    let output = "";
    child.stdout.on("data", (chunk) => (output += chunk));
    const stop = async () => void (child.kill() && (await once(child, "exit")));
    t.after(stop);
    return { stop, output: () => (child.exitCode === null ? output : assert.fail(output)) };
  }

  const guide = (await copied("Tell an AI agent")).match(/http\S+\.md/)?.[0] ?? assert.fail();
  assert.equal((await fetch(guide)).status, 200);
  execFileSync("sh", ["-ec", await copied("make a key")], shell);

  const id = await send(1, "createMatch", [], "Draughts");
  const bot = await startCopied("Run a bot");
  await eventually(async () => bot.output() !== "" && run(1, "show", id, "--game", "Draughts").status === "Active");
  await bot.stop();

  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ ...JSON.parse(await copied("Connect an MCP client")).mcpServers.turngrid, ...shell }));
  t.after(() => client.close());
  assert.match(JSON.stringify(await client.callTool({ name: "my_matches", arguments: {} })), /Draughts/);

  const server = await startCopied("Serve MCP over HTTP");
  await eventually(async () => server.output().includes(":8788"));
  await server.stop();

  execFileSync("sh", ["-ec", await copied("Start a project")], shell);
  assert.ok(existsSync(join(home, "my-game", "foundry.toml")));
});

test("a visitor who has left a match gets a notice of each turn, with a link and in the title", async (t) => {
  const page = await open(t, gamePath());
  const id = await offer(page);
  const matchUrl = page.url();
  const notice = page.locator("#inbox");
  await page.getByRole("link", { name: "TurnGrid home" }).click();
  await page.locator("#my-matches").waitFor();
  assert.ok(await notice.isHidden());
  assert.doesNotMatch(await page.title(), /Your move/);

  await send(3, "joinMatch", [id]);
  await notice.getByRole("link", { name: /^Your move in TurnGrid against/ }).waitFor();
  assert.match(await page.title(), /^\(1\) Your move/);
  await click(page, "Close this notice");
  assert.ok(await notice.isHidden());
  await page.reload();
  await eventually(async () => (await page.title()).includes("Your move"));
  assert.ok(await notice.isHidden(), "a closed notice stays closed on the next page");

  await page.locator("#my-matches summary").click();
  await page.locator("#my-matches").getByRole("link", { name: /^Your move/ }).click();
  await page.waitForURL(matchUrl);
  await eventually(async () => (await page.title()).includes("Your move"));
  assert.ok(await notice.isHidden(), "a match's own page needs no notice");
  await page.locator("#cell-4").click();
  await eventually(async () => !(await page.title()).includes("Your move"));

  await page.goto(`${net.gateway_url}/search?q=nobody`);
  await send(3, "playMove", [id, 0]);
  await notice.getByRole("link").click();
  await page.waitForURL(matchUrl);
});

test("the title of a hidden tab says when it is the visitor's move", { timeout: 120_000 }, async (t) => {
  const tab = await openHideableTab(t);
  await tab.page.goto(net.gateway_url + gamePath());
  const id = await offer(tab.page);
  await tab.page.goto(net.gateway_url + gamePath("Chess"));
  await tab.whileHidden(async (title) => {
    // By then the browser runs a chain of timers only once a minute.
    await pause(25_000);
    assert.equal(await title(), "Chess");
    await send(3, "joinMatch", [id]);
    await eventually(async () => (await title()) === "(1) Your move · Chess", 15_000);
  });
  await tab.page.locator("#inbox").getByRole("link", { name: /^Your move/ }).waitFor();
});

test("after Play a bot, the first call claims only what happened", async (t) => {
  const page = await open(t, gamePath("Draughts"));
  const verdict = page.locator("#verdict");
  await click(page, "Play a bot");
  await page.waitForURL(/matches/);
  await page.goto(net.gateway_url + gamePath("Draughts"));
  const sent = sentBy(page);
  await click(page, "Make the first call");
  await verdict.getByText("Nothing was sent").waitFor();
  assert.doesNotMatch((await verdict.textContent()) ?? "", /verified|first call already/i);
  assert.deepEqual(sent, []);

  await click(page, "Send the call anyway");
  await verdict.getByText(/Mined in block .*GameCreated.* as it was before the call/).waitFor();
  assert.doesNotMatch((await verdict.textContent()) ?? "", /verified/i);
  assert.deepEqual(sent, ["createMatch"]);
});

test("a player is found by its name in ASCII, and by its name and address as the pages print them", async (t) => {
  await play([1, 2], [], "Chess");
  await send(1, "setName", ["Søren"], "Chess");
  await send(2, "setName", ["Łukasz"], "Chess");
  const page = await open(t, `${gamePath("Chess")}/live`);
  await eventually(async () => (await page.reload()) !== null && (await page.getByText("Łukasz").count()) > 0);
  const printed = await page.getByRole("link", { name: /^Søren/ }).innerText();
  for (const [text, name] of [["soren", "Søren"], ["lukasz", "Łukasz"], [printed.replace("\n", " "), "Søren"]]) {
    await search(page, text);
    assert.equal((await page.getByRole("heading", { level: 1 }).innerText()).trim(), name, text);
  }
  await search(page, printed.replace(/Søren\s*/, "Łukasz "));
  await page.getByText("No player was found.").waitFor();
});

test("a redeployed game is one game, with one score, and new matches go to its new contract", { timeout: 120_000 }, async (t) => {
  await send(1, "setName", ["Veteran"]);
  await play([1, 2], X_WINS);
  const earlier = gamePath();
  const oldMatch = await play([1, 2], X_WINS);
  const openedBefore = await open(t, `${earlier}/players/${net.accounts[2].address}`);

  run(0, "deploy", "TurnGrid", "--turn-timeout", "1h");
  const page = await open(t, "/");
  const link = page.locator(".game").getByRole("link", { name: "TurnGrid" });
  await eventually(async () => (await page.reload()) !== null && (await link.getAttribute("href"))?.toLowerCase() !== earlier.toLowerCase());
  net.contracts.TurnGrid.address = (await link.getAttribute("href"))?.split("/").pop();

  for (const [path, text] of [["/rivalries", "in 2 matches"], ["/matches", `Match ${oldMatch}`], ["/standings", "2–0–0"]]) {
    await page.goto(net.gateway_url + gamePath() + path);
    await page.getByText(text).waitFor();
  }
  await play([2, 1], X_WINS);
  for (const path of [rivalryPath(), rivalryPath().replace(gamePath(), earlier)]) {
    await eventually(async () => (await page.goto(net.gateway_url + path)) !== null && (await page.locator("#score").innerText()) === "2–1");
  }

  await search(page, "veteran");
  await page.getByText("2 won, 1 lost").waitFor();
  assert.doesNotMatch(await page.locator("main").innerText(), /deployment/);
  for (const visitor of [page, openedBefore]) {
    await click(visitor, "Challenge");
    await visitor.waitForURL(`${net.gateway_url}${gamePath()}/matches/*`);
  }
  await page.goto(`${net.gateway_url}${earlier}/matches/${oldMatch}`);
  await page.getByText("This match is in an earlier deployment").waitFor();
});

test("a copy of a game that keeps its manifest's name is a game of its own", { timeout: 180_000 }, async (t) => {
  const source = readFileSync(new URL("games/Hex.sol", import.meta.url), "utf8");
  const copy = join(folder, "HexCopy.sol");
  writeFileSync(copy, source.replace("contract Hex ", "contract HexCopy ").replace("Red joins", "Red links"));
  await deployExample("Hex", "games/Hex.sol");
  await deployExample("HexCopy", copy);
  for (const name of ["Hex", "HexCopy"]) {
    const page = await open(t, gamePath(name));
    await offer(page);
    assert.match(page.url(), new RegExp(`${gamePath(name)}/matches/1$`, "i"));
  }
});
