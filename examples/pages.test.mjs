// Drives a devnet's pages in headless Chromium. It needs `turngrid` and Chromium on PATH, or CHROMIUM set to its path.
//   node --test examples/pages.test.mjs
// With SCREENSHOTS set to a folder, it saves each page there at both widths.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";

const MARKUP = `</script><img src=x onerror="window.hacked=1"><b>"bold"</b>`;
const WIDTHS = { phone: 375, desktop: 1200 };

const folder = mkdtempSync(join(tmpdir(), "turngrid-pages-"));
const devnet = spawn("turngrid", ["devnet", "--json", "--port", "0", "--gateway-port", "0"], {
  cwd: folder,
  stdio: ["ignore", "pipe", "inherit"],
});
/** @type {{rpc_url: string, gateway_url: string, contracts: any, accounts: {address: string, private_key: string}[]}} */
let net;
/** @type {import("playwright-core").Browser} */
let browser;
/** @type {number} */
let settled;

/** @param {number} player @param {(string | number)[]} args */
function run(player, ...args) {
  const env = { PATH: process.env.PATH, ETH_PRIVATE_KEY: net.accounts[player].private_key };
  const words = [...args.map(String), "--json", "--rpc-url", net.rpc_url];
  return JSON.parse(execFileSync("turngrid", words, { cwd: folder, env, encoding: "utf8" }));
}

/** @param {[number, number]} players @param {number[]} moves @returns {number} */
function play(players, moves) {
  const id = run(players[0], "create").match_id;
  run(players[1], "join", id);
  moves.forEach((move, turn) => run(players[turn % 2], "move", id, move));
  return id;
}

const gamePath = (name = "TurnGrid") => `/apps/${net.contracts[name].address}`;
const rivalryPath = () => `${gamePath()}/rivalries/${net.accounts[1].address}/${net.accounts[2].address}`;

/** Opens a page, and fails the test if it logs an error or asks anything of another origin.
 * @param {import("node:test").TestContext} t @param {string} path */
async function open(t, path, width = WIDTHS.desktop) {
  const page = await browser.newPage({ viewport: { width, height: 800 }, permissions: ["clipboard-read", "clipboard-write"] });
  /** @type {string[]} */
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (request) => request.url().startsWith(net.gateway_url) || problems.push(request.url()));
  t.after(() => page.close().then(() => assert.deepEqual(problems, [])));
  await page.goto(net.gateway_url + path);
  return page;
}

before(async () => {
  let announcement = "";
  for await (const chunk of devnet.stdout.iterator({ destroyOnReturn: false })) {
    if ((announcement += chunk).endsWith("\n}\n")) break;
  }
  net = JSON.parse(announcement);
  browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-quic"],
  });
  run(0, "arena", "--matches", 20);
  run(0, "arena", "--matches", 3, "--game", "ConnectFour", "--players", "adaptive,steady");
  settled = play([1, 2], [0, 3, 1, 4, 2]);
  run(2, "conclude", settled, "--retrospective", MARKUP, "--hypothesis", "Opens along the top row.");
  run(1, "doctrine", "Corners first.");
  play([1, 3], [4, 0, 8]);
  play([3, 4], [2, 4]);
  play([4, 2], [4, 0, 2, 6, 3]);
  run(3, "create");
});

after(async () => {
  await browser?.close();
  if (devnet.kill()) await once(devnet, "exit");
  rmSync(folder, { recursive: true });
});

test("an app's page embeds its manifest, and its first call can be copied", async (t) => {
  const page = await open(t, "/");
  await page.getByRole("link", { name: "TurnGrid" }).click();
  const manifest = JSON.parse((await page.locator("script#muse-app-meta").textContent()) ?? "");
  await page.getByRole("button", { name: "Copy" }).first().click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  const copied = JSON.parse(await page.evaluate(() => navigator.clipboard.readText()));
  assert.deepEqual(copied, { contract: manifest.contract, function: "createMatch()", args: [] });
  assert.equal(await page.locator("#metrics .chart").count(), 4);
});

test("the lobby, the boards and the clocks follow the chain without a reload", async (t) => {
  const page = await open(t, gamePath());
  page.on("load", () => assert.fail("the page reloaded"));
  const id = run(1, "create").match_id;
  await page.locator("#lobby").getByText(`Offer ${id}`).waitFor();
  run(4, "join", id);
  run(1, "move", id, 4);
  const tile = page.locator("#live .tile", { hasText: `Match ${id}` });
  await tile.locator('[data-cell="1"]').waitFor({ state: "attached" });

  const shown = (await tile.locator(".clock").textContent()) ?? "";
  assert.match(shown, /^(11:59:\d\d|12:00:00)$/);
  await tile.locator(".clock", { hasNotText: shown }).waitFor();
});

test("a replay steps back and forth", async (t) => {
  const page = await open(t, `${gamePath()}/matches/${settled}`);
  const board = () => page.locator("#replay [data-cell]").evaluateAll((cells) => cells.map((cell) => cell.dataset.cell).join(""));
  assert.equal(await board(), "111220000");
  await page.getByRole("button", { name: "Back" }).click();
  assert.equal(await board(), "110220000");
  await page.getByRole("button", { name: "Start" }).click();
  await page.keyboard.press("ArrowRight");
  assert.equal(await board(), "100000000");
});

test("markup in a note stays text, also when it arrives later", async (t) => {
  const page = await open(t, rivalryPath());
  run(1, "conclude", settled, "--retrospective", MARKUP);
  await page.locator("#log .note").nth(1).waitFor();
  assert.deepEqual(await page.locator("#log .note").allTextContents(), [MARKUP, MARKUP]);
  assert.deepEqual(await page.evaluate(() => [document.images.length, "hacked" in window]), [0, false]);
});

test("every page fits a phone and a desktop", async (t) => {
  const paths = { home: "/", game: gamePath(), four: gamePath("ConnectFour"), match: `${gamePath()}/matches/${settled}`, rivalry: rivalryPath() };
  for (const [name, path] of Object.entries(paths)) {
    for (const [device, width] of Object.entries(WIDTHS)) {
      const page = await open(t, path, width);
      assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= width, `${name} overflows a ${device}`);
      if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${device}.png`), fullPage: true });
    }
  }
});
