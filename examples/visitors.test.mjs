// What a visitor meets when things go wrong or overlap: hasty clicks, lost answers, slow blocks and restarts.
//   node --test examples/visitors.test.mjs
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { PHONE, X_WINS, announcement, as, click, folder, gamePath, meet, net, nextToMove, node } from "./devnet-browser.mjs";
import { open, play, playNamed, run, send, sentBy, shoot, summarySays } from "./devnet-browser.mjs";

/** @typedef {import("playwright-core").Page} Page @typedef {import("node:test").TestContext} Test */

/** @param {Page} page @param {number} moves */
const reaches = (page, moves) => page.locator(`#replay[data-moves="${moves}"]`).waitFor();

/** @param {Page} page */
const idle = (page) => page.locator("body:not([aria-busy])").waitFor();

/** @param {Page} page @param {string} name */
const move = (page, name) => page.locator(`[data-for]:not([hidden]) [data-name="${name}"]`).dispatchEvent("click");

/** @param {Test} t @param {number} seconds */
async function slowBlocks(t, seconds) {
  const mine = (/** @type {any} */ method, /** @type {unknown} */ value) => node().request(/** @type {any} */ ({ method, params: [value] }));
  await mine("evm_setIntervalMining", seconds);
  t.after(() => mine("evm_setIntervalMining", 0).then(() => mine("evm_setAutomine", true)));
}

test("a newcomer moves against a bot in three clicks, and the bots leave the lobby alone", async (t) => {
  const offer = await send(1, "createMatch", [], "ConnectFour");
  const page = await open(t, "/");
  await page.getByRole("link", { name: /^ConnectFour/ }).click();
  await click(page, "Play a bot");
  await page.waitForURL(/matches/);
  await nextToMove([page]);
  await click(page, /^column 3, row 1/);
  await reaches(page, 2);
  assert.equal(run(1, "show", offer, "--game", "ConnectFour").status, "Open");

  const id = run(1, "challenge", "steady", "--game", "LiarsDice").match_id;
  await summarySays(await open(t, `${gamePath("LiarsDice")}/matches/${id}`), "to move");
});

test("a game that is deployed to a running devnet gets its page, its hexagons and its bots", async (t) => {
  const page = await open(t, "/");
  run(0, "deploy", fileURLToPath(new URL("games/Hex.sol", import.meta.url)));
  await click(page, "1 new game");
  await page.getByRole("link", { name: /^Hex/ }).click();
  await click(page, "Play a bot");
  await page.waitForURL(/matches/);
  await nextToMove([page]);
  await click(page, /^c3: empty/);
  await reaches(page, 2);
  assert.equal(await page.locator("#board path.ground").count(), await page.locator("[data-cell]").count());
  await shoot(page, "hex");
});

test("check, mate and a repetition are said, and a king does not look like a man", async (t) => {
  const shown = async (/** @type {string} */ game, /** @type {string} */ moves) => open(t, `${gamePath(game)}/matches/${await playNamed(game, moves.split(" "))}`);
  await (await shown("Chess", "e4 f5 Qh5+")).locator("#status").getByText(/check/).waitFor();
  await (await shown("Chess", "f3 e5 g4 Qh4#")).locator("#status").getByText(/mate/).waitFor();
  await (await shown("Chess", "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8")).locator("#status").getByText(/repetition/).waitFor();

  const page = await shown("Draughts", "11-16 23-19 16x23 27x18 10-14 32-27 14x23x32");
  const [king, man] = await Promise.all([/^32: Black king/, /^1: Black/].map((name) => page.getByRole("button", { name }).locator(".holder").innerHTML()));
  assert.notEqual(king, man);
});

test("with blocks that take 5 s, waiting shows and ends, a second click does nothing, and a second action is kept", { timeout: 120_000 }, async (t) => {
  const [white, black] = await meet(t, "Chess");
  await nextToMove([white]);
  const sent = sentBy(white);
  await slowBlocks(t, 5);
  await white.getByText("Choose from a list of moves").click();
  await white.getByRole("button", { name: "a2a3", exact: true }).scrollIntoViewIfNeeded();
  const box = (await white.locator(".choices").getByRole("button", { name: "a2a3", exact: true }).boundingBox()) ?? assert.fail();
  await white.mouse.click(box.x + 5, box.y + 5);
  await white.getByText("Waiting for the chain").waitFor();
  await white.waitForTimeout(450);
  await white.mouse.click(box.x + 5, box.y + 5);
  await reaches(black, 1);
  await idle(white);
  await white.mouse.click(box.x + 5, box.y + 5);
  assert.deepEqual(sent, ["submitMoveAt"]);

  const guest = await open(t, gamePath("Chess"));
  await click(guest, "Make the first call");
  await click(guest, "Offer a match");
  await guest.getByText("2 actions").waitFor();
  await guest.waitForURL(/matches/, { timeout: 60_000 });
});

test("a click that was meant for a draw plays no move, when the opponent moves first", async (t) => {
  const [white, black] = await meet(t, "Chess");
  await click(white, "Offer a draw");
  const accept = black.getByRole("button", { name: "Accept the draw" });
  await accept.hover();
  const [box, sent] = [(await accept.boundingBox()) ?? assert.fail(), sentBy(black)];
  await idle(white);
  await move(white, "e2e4");
  await reaches(black, 1);
  await black.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
  await black.waitForTimeout(500);
  assert.ok(!sent.some((name) => name.startsWith("submitMove") || name.startsWith("resign")), `${sent}`);
});

test("a call whose answer is lost is sent again, and played once", async (t) => {
  const [host, guest] = await meet(t, "TurnGrid");
  await nextToMove([host]);
  await host.route("**/v1/call*", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  const sent = sentBy(host);
  await move(host, "4");
  await reaches(guest, 1);
  await idle(host);
  assert.deepEqual([sent, await host.locator("#problem").isHidden()], [["submitMoveAt", "submitMoveAt"], true]);
});

test("a challenge is announced on any page and can be declined, and refusals are plain and can be dismissed", async (t) => {
  const [host, guest] = await meet(t, "TurnGrid");
  await guest.getByRole("link", { name: "You", exact: true }).click();
  const [name, problem] = [guest.getByRole("textbox", { name: "Your name" }), guest.getByRole("alert")];
  await name.fill("é".repeat(20));
  await click(guest, "Set name");
  await problem.getByText("takes 40 bytes, and there is room for 32").waitFor();
  await click(guest, "Dismiss");
  assert.ok(await problem.isHidden());
  await name.fill("Édouard");
  await click(guest, "Set name");
  await guest.getByRole("heading", { name: "Édouard" }).waitFor();
  await guest.reload();
  assert.equal(await name.inputValue(), "Édouard");

  const profile = guest.url();
  await guest.goto(net.gateway_url);
  await host.goto(`${net.gateway_url}/search?q=edouard`);
  assert.equal(host.url().toLowerCase(), profile.toLowerCase());
  await click(host, "Challenge");
  await host.waitForURL(/matches/);
  await host.goto(profile);
  await click(host, "Challenge");
  await host.getByRole("alert").getByText("You have challenged this player already").waitFor();

  await guest.locator("#inbox a").waitFor();
  assert.match(await guest.title(), /^\(1\) Challenge/);
  await guest.locator("#inbox a").click();
  await click(guest, "Decline");
  await summarySays(guest, /cancel|declin|withdr/i);
  for (const text of ["f1.bot", `${net.accounts[1].address.slice(0, 6)}…0000`]) {
    await host.goto(`${net.gateway_url}/search?q=${text}`);
    await host.getByText("No player was found.").waitFor();
  }
});

test("spaces use up no reflection, a hypothesis is on the match's page, and an early resignation is explained", async (t) => {
  const [host] = await meet(t, "TurnGrid");
  await click(host, "Resign");
  await summarySays(host, "by resignation");
  await idle(host);
  const sent = sentBy(host);
  await host.getByRole("textbox", { name: "What happened?" }).fill("   ");
  await click(host, "Publish the reflection");
  await host.getByRole("alert").getByText("is empty, so nothing was sent").waitFor();
  assert.deepEqual(sent, []);
  await host.getByRole("textbox", { name: "What happened?" }).fill("I left.");
  await host.getByRole("textbox", { name: "What do you now expect" }).fill("It stays.");
  await click(host, "Publish the reflection");
  await host.locator("#thoughts").getByText("It stays.").waitFor();
  await host.getByRole("link", { name: "You", exact: true }).click();
  await host.getByText("The standings leave out 1 of these").waitFor();
});

test("in a multiple jump the piece stays selected", async (t) => {
  const pages = await meet(t, "Draughts");
  for (const [steps, name] of "11-16 21-17 7-11 22-18 9-14 18x9 5x14".split(" ").entries()) {
    await move((await nextToMove(pages, steps)) ?? assert.fail(), name);
  }
  await pages[0].getByText("Your turn goes on.").locator("visible=true").waitFor();
  await pages[0].getByRole("button", { name: /^14: Black/, pressed: true }).waitFor();
  await click(pages[0], /^21: empty/);
  await reaches(pages[1], 8);
});

test("stepping scrolls only the list, the board and the list are one stop each, and a pasted link opens", async (t) => {
  const id = await playNamed("Chess", "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7 Re1 b5 Bb3 d6".split(" "));
  const page = await open(t, `${gamePath("Chess")}/matches/${id}?move=2.`);
  await page.getByText("Move 2 of 14").waitFor();
  await page.locator('[data-show="3"]').click();
  for (let presses = 0; presses < 10; presses++) await page.keyboard.press("ArrowRight");
  await page.getByText("Move 13 of 14").waitFor();
  assert.equal(await page.evaluate(() => scrollY), 0);
  for (const part of ["#board", "#moves"]) assert.equal(await page.locator(`${part} [tabindex="0"], ${part} a:not([tabindex])`).count(), 1);
  await page.locator('#board [tabindex="0"]').press("ArrowRight");
  assert.deepEqual([await page.evaluate(() => document.activeElement?.id), new URL(page.url()).search], ["cell-1", "?move=13"]);

  await page.goto(net.gateway_url + gamePath("Chess"));
  assert.match((await page.locator("#metrics").textContent()) ?? "", /e2e4|e4/);
});

test("on a phone the first call's result is in view with its match, and a second try sends nothing", async (t) => {
  const page = await open(t, gamePath("Goofspiel"), PHONE);
  const sent = sentBy(page);
  await click(page, "Make the first call");
  const box = await page.getByRole("link", { name: "Go to match" }).boundingBox();
  assert.ok(box && box.y >= 0 && box.y + box.height <= PHONE.viewport.height);
  await idle(page);
  await click(page, "Make the first call");
  await page.getByText("Nothing was sent").waitFor();
  assert.equal(sent.length, 1);

  const other = await open(t, gamePath("Goofspiel"));
  await other.route("**/v1/call*", async (route) => route.fulfill({ json: { ...(await (await route.fetch()).json()), events: [] } }));
  await click(other, "Make the first call");
  await other.getByText("Not verified: the app did not emit the event").waitFor();
});

test("an open page resumes as it was when its devnet restarts", { timeout: 180_000 }, async (t) => {
  const cwd = execFileSync("mktemp", ["-d", "-p", folder], { encoding: "utf8" }).trim();
  const start = (/** @type {string} */ port) => spawn("turngrid", ["devnet", "--json", "--game", "TurnGrid", "--port", "0", "--gateway-port", port], { cwd, stdio: ["ignore", "pipe", "inherit"] });
  let devnet = start("0");
  t.after(async () => devnet.kill() && (await once(devnet, "exit")));
  const { gateway_url: url, rpc_url: rpc } = await announcement(devnet.stdout);
  execFileSync("turngrid", ["arena", "--rpc-url", rpc, "--players", "first,random", "--matches", "2"], { ...as(0), cwd, stdio: "ignore" });
  const page = await open(t, gamePath(), {}, url);
  await page.locator("#standings .who").first().focus();
  await page.evaluate(() => new MutationObserver(() => /Nobody is rated|\b0 players/.test(document.body.innerText) && console.error("it forgot")).observe(document.body, { subtree: true, childList: true, characterData: true }));

  devnet.kill();
  await Promise.all([once(devnet, "exit"), page.getByText("The gateway is not answering").waitFor()]);
  devnet = start(new URL(url).port);
  await page.getByText("The gateway is not answering").waitFor({ state: "hidden", timeout: 120_000 });
  assert.equal(await page.evaluate(() => document.activeElement?.className), "who");
});

test("a viewer of one match asks for nothing while another is played", async (t) => {
  const page = await open(t, `${gamePath()}/matches/${await play([1, 2], [4])}`);
  await page.waitForTimeout(1500);
  await Promise.all([play([3, 4], X_WINS), assert.rejects(page.waitForRequest(/./, { timeout: 2500 }))]);
});
