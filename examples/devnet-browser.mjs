// A devnet and a browser for one file of tests. It needs `turngrid` and Chromium on PATH, or CHROMIUM set to its path.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { setTimeout as pause } from "node:timers/promises";
import { chromium } from "playwright-core";
import { createWalletClient, http, parseAbi, publicActions } from "viem";
import { foundry } from "viem/chains";

/** @typedef {import("node:test").TestContext} Test @typedef {import("playwright-core").Page} Page */

export const WIDTHS = { phone: 375, desktop: 1200 };
export const X_WINS = [0, 3, 1, 4, 2];
const ABI = parseAbi([
  "function createMatch()",
  "function joinMatch(uint256)",
  "function playMove(uint256,uint8)",
  "function resign(uint256)",
  "function setName(string)",
]);

export const folder = mkdtempSync(join(tmpdir(), "turngrid-pages-"));
const devnet = spawn("turngrid", ["devnet", "--json", "--port", "0", "--gateway-port", "0"], {
  cwd: folder,
  stdio: ["ignore", "pipe", "inherit"],
});
/** @type {{rpc_url: string, gateway_url: string, contracts: any, bots: any, accounts: {address: `0x${string}`, private_key: string}[]}} */
export const net = await announcement(devnet.stdout);
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-quic"],
});

/** @param {number} player */
export const as = (player) => ({ cwd: folder, env: { PATH: process.env.PATH, ETH_PRIVATE_KEY: net.accounts[player].private_key } });

/** @param {number} player @param {(string | number)[]} args */
export function run(player, ...args) {
  const words = [...args.map(String), "--json", "--rpc-url", net.rpc_url];
  return JSON.parse(execFileSync("turngrid", words, { ...as(player), encoding: "utf8" }));
}

/** An agent that runs until the test ends. @param {Test} t @param {number} player @param {string[]} args */
export function startBot(t, player, ...args) {
  const bot = spawn("turngrid", ["tick", "--watch", "200ms", "--rpc-url", net.rpc_url, ...args], { ...as(player), stdio: "ignore" });
  t.after(async () => bot.kill() && (await once(bot, "exit")));
}

export const node = () => createWalletClient({ chain: foundry, transport: http(net.rpc_url), pollingInterval: 10 }).extend(publicActions);

/** Quicker than a command. @param {number} player @param {any} functionName @param {any} args */
export async function send(player, functionName, args = [], game = "TurnGrid") {
  const call = { account: net.accounts[player].address, address: net.contracts[game].address, abi: ABI, functionName, args };
  const receipt = await node().waitForTransactionReceipt({ hash: await node().writeContract({ ...call, gas: 1_000_000n }) });
  assert.equal(receipt.status, "success", `${functionName}(${args})`);
  return Number(receipt.logs[0].topics[1]);
}

/** @param {[number, number]} players @param {number[]} moves */
export async function play(players, moves, game = "TurnGrid") {
  const id = await send(players[0], "createMatch", [], game);
  await send(players[1], "joinMatch", [id], game);
  for (const [turn, move] of moves.entries()) await send(players[turn % 2], "playMove", [id, move], game);
  return id;
}

/** @param {string} game @param {string[]} moves */
export async function playNamed(game, moves) {
  const id = await play([1, 2], [], game);
  moves.forEach((move, turn) => run(1 + (turn % 2), "move", id, move, "--game", game));
  return id;
}

export const gamePath = (name = "TurnGrid") => `/apps/${net.contracts[name].address}`;

/** Deploys a game unless it is deployed already, and waits until the gateway serves it.
 * @param {string} name @param {string} path its source, from this folder */
export async function deployExample(name, path) {
  if (net.contracts[name]) return;
  run(0, "deploy", fileURLToPath(new URL(path, import.meta.url)));
  Object.assign(net.contracts, JSON.parse(readFileSync(join(folder, "deployments/31337.json"), "utf8")).contracts);
  // The gateway may have closed an idle connection while the command ran.
  const isServed = () => fetch(`${net.gateway_url}/v1${gamePath(name)}/lobby`).then(({ ok }) => ok, () => false);
  while (!(await isServed())) await new Promise((resolve) => setTimeout(resolve, 100));
}

export const rivalryPath = () => `${gamePath()}/rivalries/${net.accounts[1].address}/${net.accounts[2].address}`;

/** Opens a page as a new visitor, and fails the test if it logs an error or asks anything of another origin.
 * @param {Test} t @param {string} path @param {import("playwright-core").BrowserContextOptions} options */
export async function open(t, path, options = {}, origin = net.gateway_url) {
  const page = await browser.newPage({ viewport: { width: WIDTHS.desktop, height: 800 }, permissions: ["clipboard-read", "clipboard-write"], ...options });
  /** @type {string[]} */
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && !message.text().startsWith("Failed to load resource") && problems.push(message.text()));
  page.on("response", (response) => [404, 500].includes(response.status()) && problems.push(response.url()));
  page.on("request", (request) => request.url().startsWith(origin) || problems.push(request.url()));
  page.on("dialog", (dialog) => dialog.accept());
  t.after(() => page.close().then(() => assert.deepEqual(problems, [])));
  await page.goto(origin + path);
  return page;
}

export const PHONE = { viewport: { width: WIDTHS.phone, height: 700 } };

/** It brings the pointer from elsewhere, as a person does who has seen the button. @param {Page} page @param {string | RegExp} name */
export async function click(page, name) {
  const button = page.getByRole("button", { name, exact: typeof name === "string" });
  await button.waitFor();
  await page.mouse.move(0, 0);
  await button.click();
}

/** Asks until there is an answer. @template T @param {() => Promise<T>} ask @returns {Promise<NonNullable<T>>} */
export async function eventually(ask, limitMs = 90_000) {
  for (const until = Date.now() + limitMs; Date.now() < until; await pause(100)) {
    const answer = await ask();
    if (answer) return answer;
  }
  assert.fail(`this never came true: ${ask}`);
}

/** @param {Page} page @returns {string[]} the functions that it sends from now on */
export function sentBy(page) {
  /** @type {string[]} */
  const sent = [];
  page.on("request", (request) => request.url().includes("/v1/call") && sent.push(request.postDataJSON().function.split("(")[0]));
  return sent;
}

/** @param {Page} page @param {string | RegExp} text */
export const summarySays = (page, text) => page.locator("#summary").getByText(text).waitFor();

/** @param {Page} page */
export const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());

/** @param {Page} page @param {string} name */
export async function shoot(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });
}

/** @param {import("node:stream").Readable} output */
export async function announcement(output) {
  let text = "";
  for await (const chunk of output.iterator({ destroyOnReturn: false })) {
    if ((text += chunk).endsWith("\n}\n")) break;
  }
  return JSON.parse(text);
}

after(async () => {
  await browser.close();
  if (devnet.kill()) await once(devnet, "exit");
  rmSync(folder, { recursive: true });
});

/** Two visitors in a new match, A first.
 * @param {Test} t @param {string} game @param {import("playwright-core").BrowserContextOptions[]} options A's and B's */
export async function meet(t, game, options = [{}, PHONE]) {
  const host = await open(t, gamePath(game), options[0]);
  await click(host, "Offer a match");
  await host.waitForURL(/matches/);
  const guest = await open(t, host.url().slice(net.gateway_url.length), options[1]);
  await click(guest, "Accept and play");
  return [host, guest];
}

/** The page whose visitor has to choose a move, or none once the match is over. @param {Page[]} pages @param {number} steps that it must have seen */
export async function nextToMove(pages, steps = 0) {
  for (const until = Date.now() + 120_000; Date.now() < until; ) {
    for (const page of pages) {
      const state = await page.evaluate(() => ({
        steps: Number(document.getElementById("replay")?.dataset.moves),
        isDue: !document.body.ariaBusy && document.querySelector("[data-for]:not([hidden]) [data-clicks]:enabled:not([data-barred])") !== null,
        isOver: /won|Drawn/.test(document.getElementById("summary")?.textContent ?? ""),
      }));
      if (state.isOver) return undefined;
      if (state.isDue && state.steps >= steps) return page;
    }
    await pages[0].waitForTimeout(50);
  }
  assert.fail("no page has offered a move for two minutes");
}

