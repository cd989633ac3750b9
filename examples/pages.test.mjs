// Drives a devnet's pages in headless Chromium.
//   node --test examples/pages.test.mjs
// With SCREENSHOTS set to a folder, it saves each page there at both widths, light and dark.
import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { before, test } from "node:test";
import { promisify } from "node:util";
import { PHONE, WIDTHS, X_WINS, announcement, as, click, clipboard, folder, gamePath, meet, net, nextToMove, node } from "./devnet-browser.mjs";
import { open, play, playNamed, rivalryPath, run, send, shoot, startBot, summarySays } from "./devnet-browser.mjs";

/** @typedef {import("playwright-core").Page} Page */

const MARKUP = `</script><img src=x onerror="window.hacked=1"><b>"bold"</b>`;
/** Thirty moves of ConnectFour that make no line. */
const LONG_LINE = [0, 1, 0, 1, 1, 0, 1, 0, 0, 1, 0, 1, 2, 3, 2, 3, 3, 2, 3, 2, 2, 3, 2, 3, 4, 5, 4, 5, 5, 4];
const matches = { settled: 0, long: 0, chess: 0, draughts: 0 };

before(async () => {
  for (const [player, name] of ["Corner Cat", "An agent with a very long name", "<b>Mallory</b>"].entries()) await send(player + 1, "setName", [name]);
  matches.settled = await play([1, 2], X_WINS);
  run(2, "conclude", matches.settled, "--retrospective", MARKUP, "--hypothesis", "Opens along the top row.");
  run(1, "doctrine", "Corners first.");
  run(0, "arena", "--matches", 12);
  for (const players of [[2, 1], [1, 3], [1, 4], [3, 1]]) await play([players[0], players[1]], X_WINS);
  await play([1, 3], [4, 0, 8]);
  await play([3, 4], [2, 4]);
  await send(3, "createMatch");
  matches.long = await play([1, 2], LONG_LINE, "ConnectFour");
  matches.chess = await playNamed("Chess", ["e2e4", "c7c5", "g1f3"]);
  matches.draughts = await playNamed("Draughts", ["11-15", "22-18", "15x22"]);
});

test("every page fits a phone and a desktop", async (t) => {
  const paths = {
    home: "/",
    game: gamePath(),
    chess: gamePath("Chess"),
    match: `${gamePath()}/matches/${matches.settled}`,
    "four-match": `${gamePath("ConnectFour")}/matches/${matches.long}`,
    "chess-match": `${gamePath("Chess")}/matches/${matches.chess}`,
    "draughts-match": `${gamePath("Draughts")}/matches/${matches.draughts}`,
    player: `${gamePath()}/players/${net.accounts[1].address}`,
    rivalry: rivalryPath(),
    standings: `${gamePath()}/standings`,
    results: `${gamePath()}/matches`,
    search: "/search?q=a",
  };
  const page = await open(t, "/");
  for (const [name, path] of Object.entries(paths)) {
    await page.goto(net.gateway_url + path);
    for (const [device, width] of Object.entries(WIDTHS)) {
      await page.setViewportSize({ width, height: 800 });
      assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= width, `${name} overflows a ${device}`);
      for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
        await page.emulateMedia({ colorScheme });
        await shoot(page, `${name}-${device}-${colorScheme}`);
      }
    }
  }
});

test("what the Copy buttons give runs in a shell", async (t) => {
  const page = await open(t, gamePath("Draughts"));
  assert.equal(JSON.parse((await page.locator("script#muse-app-meta").textContent()) ?? "").name, "Draughts");
  const answers = [];
  for (const copied of [0, 1]) {
    await page.getByRole("button", { name: "Copy", exact: true }).first().click();
    await page.getByRole("button", { name: "Copied" }).nth(copied).waitFor();
    answers.push(JSON.parse(execFileSync("sh", ["-c", await clipboard(page)], { env: { PATH: process.env.PATH }, encoding: "utf8" })));
  }
  assert.equal(answers[0].events.at(-1).name, "GameCreated");
  assert.equal(answers[1].result, true);
});

test("a button makes the first call, and shows the verification", async (t) => {
  const page = await open(t, gamePath("Draughts"));
  await click(page, "Make the first call");
  await page.getByText("Verified: the result is true").waitFor();
  assert.match((await page.locator("#verdict").textContent()) ?? "", /GameCreated/);
});

test("a visitor keeps the key and the account that version 1 stored, whatever else is in the storage", async (t) => {
  const account = `0x${"ab".repeat(20)}`;
  const localStorage = [
    { name: "turngrid-v1-key", value: "11".repeat(32) },
    { name: "turngrid-v1-account", value: account },
    { name: "key", value: "another program's" },
  ];
  const page = await open(t, gamePath("Draughts"), { storageState: { cookies: [], origins: [{ origin: net.gateway_url, localStorage }] } });
  assert.match((await page.getByRole("link", { name: "You", exact: true }).getAttribute("href")) ?? "", new RegExp(`/players/${account}$`));
  const [sent] = await Promise.all([page.waitForRequest("**/v1/call"), click(page, "Make the first call")]);
  assert.equal(sent.postDataJSON().owner, "0x19e7e376e7c213b7e7e7e46cc70a5dd086daff2a");
  await page.getByText("Verified").waitFor();
});

test("a replay names its moves, marks the last, keeps it in view, and its link opens there", async (t) => {
  const page = await open(t, `${gamePath("ConnectFour")}/matches/${matches.long}`);
  /** @param {Page} page @param {number} move */
  async function assertShows(page, move) {
    await page.getByRole("status").getByText(`Move ${move} of 30`).waitFor();
    assert.equal((await page.locator("#news").innerText()).trim(), `${move % 2 ? "Red" : "Yellow"} drops a disc in column ${LONG_LINE[move - 1]}.`);
    assert.equal(await page.locator('[data-cell]:not([data-value="0"])').count(), move);
    assert.match((await page.getByRole("button", { name: "last move" }).getAttribute("aria-label")) ?? "", new RegExp(`^column ${LONG_LINE[move - 1]}`));
    const [list, current] = await Promise.all(["#moves", "#moves [aria-current=true]"].map((part) => page.locator(part).boundingBox()));
    assert.ok(list && current && current.y >= list.y && current.y + current.height <= list.y + list.height, `move ${move} is out of view`);
  }
  await assertShows(page, 30);
  await click(page, "Back");
  for (let presses = 0; presses < 25; presses++) await page.keyboard.press("ArrowLeft");
  await assertShows(page, 4);
  await page.getByRole("link", { name: "Start" }).click();
  for (let presses = 0; presses < 17; presses++) await page.keyboard.press("ArrowRight");
  await assertShows(page, 17);
  await assertShows(await open(t, page.url().slice(net.gateway_url.length)), 17);
});

test("markup in a note or a name stays text, also when it arrives later", async (t) => {
  const page = await open(t, rivalryPath());
  run(1, "conclude", matches.settled, "--retrospective", MARKUP);
  await page.locator("#log").getByRole("button", { name: "Show changes" }).click();
  await page.locator("#log .note", { hasText: "bold" }).nth(1).waitFor();
  assert.deepEqual(await page.locator("#log .note", { hasText: "bold" }).allTextContents(), [MARKUP, MARKUP]);
  assert.deepEqual(await page.evaluate(() => [document.images.length, "hacked" in window]), [0, false]);
});

test("a visitor plays ConnectFour against a bot by clicking, reflects, and starts the rematch", async (t) => {
  const page = await open(t, gamePath("ConnectFour"), PHONE);
  await click(page, "Offer a match");
  await page.waitForURL(/matches/);
  // This bot always takes the leftmost column that is free.
  startBot(t, 4, "--game", "ConnectFour", "--strategy", "first", "--seek", "--rematch", "--max-matches", "1");
  for (const moves of [0, 2, 4, 6]) {
    await page.locator(`#replay[data-moves="${moves}"]`).waitFor();
    await page.getByText("Your move.").locator("visible=true").waitFor();
    if (moves === 4) await shoot(page, "playing-four");
    await click(page, /^column 3, row 1/);
  }
  await summarySays(page, "Red won in 7 moves");

  await page.getByRole("textbox", { name: "What happened?" }).fill("It never left the first column.");
  await page.getByRole("button", { name: "Accept the rematch" }).waitFor();
  await shoot(page, "reflecting");
  await click(page, "Publish the reflection");
  await page.locator("#thoughts").getByText("It never left the first column.").waitFor();
  const first = page.url();
  await click(page, "Accept the rematch");
  await summarySays(page, "Yellow to move");
  await page.getByRole("link", { name: "Rematch of match" }).click();
  assert.equal(page.url(), first);
  await page.getByRole("link", { name: "Its rematch" }).click();
  await click(page, "Resign");
  await summarySays(page, "Red won by resignation");
});

test("a visitor promotes a pawn by clicking, against a bot", async (t) => {
  const page = await open(t, gamePath("Chess"));
  await click(page, "Offer a match");
  await page.waitForURL(/matches/);
  const replies = `const { request, turn } = JSON.parse(require("fs").readFileSync(0));
    console.log(JSON.stringify(request === "move" ? { move: ["h7h6", "h6h5", "h5h4", "h4h3", "h8h7"][turn >> 1] } : {}));`;
  execFileSync("tee", ["bot.cjs"], { cwd: folder, input: replies });
  startBot(t, 3, "--game", "Chess", "--engine", "node bot.cjs", "--seek", "--max-matches", "1");
  for (const [turn, [from, to]] of [["a2", "a4"], ["a4", "a5"], ["a5", "a6"], ["a6", "b7"], ["b7", "a8"]].entries()) {
    await page.locator(`#replay[data-moves="${2 * turn}"]`).waitFor();
    await click(page, new RegExp(`^${from}: White pawn`));
    if (to === "a8") await shoot(page, "playing-chess");
    await click(page, new RegExp(`^${to}:`));
  }
  const options = await page.getByRole("dialog").getByRole("button").evaluateAll((buttons) => buttons.map((button) => button.ariaLabel ?? button.textContent));
  assert.deepEqual(options.sort(), ["Cancel", "White bishop", "White knight", "White queen", "White rook"]);
  await click(page, "White knight");
  await page.getByRole("button", { name: "a8: White knight" }).waitFor();
});

test("two visitors meet through a challenge link, play by keyboard and agree a draw", async (t) => {
  const host = await open(t, gamePath("Draughts"));
  await click(host, "Offer a match");
  await click(host, "Copy the challenge link");
  await shoot(host, "offering");
  const guest = await open(t, (await clipboard(host)).slice(net.gateway_url.length));
  await click(guest, "Accept and play");
  await summarySays(host, "Black to move");
  for (const square of [/^11: Black/, /^15: empty/]) await host.getByRole("button", { name: square }).press("Enter");
  await guest.locator("#moves").getByText("11-15").waitFor();
  await shoot(guest, "playing-draughts");
  await click(guest, "Offer a draw");
  await click(host, "Accept the draw");
  await summarySays(guest, "Drawn");

  await guest.getByRole("link", { name: "You", exact: true }).click();
  await guest.getByRole("textbox", { name: "Your name" }).fill("Guest");
  await click(guest, "Set name");
  await host.locator("#table").getByRole("link", { name: "Guest" }).click();
  await click(host, "Challenge");
  await guest.locator("#offers").getByRole("button", { name: "1 new offer" }).click();
  await guest.locator("#offers").getByRole("link", { name: "Offer" }).click();
  await click(guest, "Accept and play");
  await summarySays(host, "Black to move");
});

test("two visitors play liar's dice to its end, and each hand is seen by its owner alone until it is shown", { timeout: 300_000 }, async (t) => {
  const pages = await meet(t, "LiarsDice");
  /** @type {string[]} */
  const asked = [];
  pages.forEach((page) => page.on("request", (request) => asked.push(request.postDataJSON()?.function ?? "")));
  const expected = [];
  for (let steps = 0, bidder; (bidder = await nextToMove(pages, steps)); steps += 3) {
    await click(bidder, /^1x2: empty/);
    const caller = (await nextToMove(pages, steps + 1)) ?? assert.fail("a bid ended the match");
    await bidder.locator(`#replay[data-moves="${steps + 1}"]`).waitFor();
    const [red, blue] = await Promise.all(pages.map((page) => page.locator("[data-hand]:not(:empty)").textContent()));
    expected.push(`Red had ${red}, and Blue had ${blue}`);
    if (steps === 3) await Promise.all(pages.map((page, seat) => shoot(page, `liars-dice-${seat}`)));
    await click(caller, "liar");
  }
  await summarySays(pages[0], "won");
  const shown = await pages[0].locator("#moves a.show").allTextContents();
  assert.deepEqual(shown.map((text) => text.split(".")[0]), expected);
  assert.ok(expected.length >= 5 && !asked.some((name) => name.startsWith("handName")));
  // One to prepare it and one to send it, from each player at each show.
  assert.equal(asked.filter((name) => name.startsWith("showHand")).length, 4 * expected.length);
});

test("two visitors bid at Goofspiel by clicking, and the sealed bid is in no request until it is opened", { timeout: 120_000 }, async (t) => {
  const [hearts, spades] = await meet(t, "Goofspiel");
  const [sealing] = await Promise.all([
    spades.waitForRequest((request) => request.postDataJSON()?.function?.startsWith("seal(")),
    nextToMove([spades]).then(() => click(spades, /^column 7, row 1: Spades/)),
  ]);
  assert.ok(BigInt(sealing.postDataJSON().args.at(-1)) > 255n);
  await nextToMove([hearts]);
  await shoot(hearts, "goofspiel");
  assert.equal(await hearts.getByRole("button", { name: /^column 7, row 1: Spades/ }).count(), 1);
  await click(hearts, /^column 9, row 3: Hearts/);
  await hearts.locator("#news-1").getByText("with 9 against 7").waitFor();
  assert.match((await hearts.locator("#status").textContent()) ?? "", /Hearts [1-9]\d*, Spades 0/);
});

test("a bid that the gateway refused is the only one that the page sends, after a reload too", { timeout: 120_000 }, async (t) => {
  const [hearts, spades] = await meet(t, "Goofspiel");
  await nextToMove([spades]);
  await click(spades, /^column 7, row 1: Spades/);
  await nextToMove([hearts]);
  /** @type {string[]} */
  const answers = [];
  await hearts.route("**/v1/prepare", (route) => {
    const { function: name, args } = route.request().postDataJSON();
    if (!name.startsWith("answerSeal(")) return route.continue();
    answers.push(String(args[1]));
    return route.fulfill({ status: 403, json: { error: { message: "Not now." } } });
  });
  await click(hearts, /^column 9, row 3: Hearts/);
  await hearts.getByText("Not now.").first().waitFor();
  await hearts.reload();
  await nextToMove([hearts]);
  await click(hearts, /^column 2, row 3: Hearts/);
  await hearts.getByText("You have sent another move for this turn").waitFor();
  await hearts.unrouteAll();
  await hearts.locator("#news-1").getByText("Hearts bids 9").waitFor();
  assert.deepEqual([...new Set(answers)], ["9"]);
});

test("a page stops sending links to a gateway that claims step after step", { timeout: 120_000 }, async (t) => {
  const pages = await meet(t, "Backgammon");
  const victim = (await nextToMove(pages, 1)) ?? assert.fail("the match is over");
  /** @type {string[]} */
  const links = [];
  await victim.route(/\/v1\/apps\/.*\?as=/, async (route) => {
    const seen = await (await route.fetch()).json();
    await route.fulfill({ json: { ...seen, deal: { ...seen.deal, phase: "Reveal", is_due: true, roll_link: links.at(-1) ?? seen.deal.roll_link } } });
  });
  await victim.route("**/v1/prepare", (route) => route.fulfill({ json: { nonce: "0", expiry: "0", digest: `0x${"1".repeat(64)}` } }));
  await victim.route("**/v1/call", (route) => {
    links.push(route.request().postDataJSON().args[1]);
    return route.fulfill({ json: { events: [] } });
  });
  await victim.getByText("claims step after step").waitFor();
  assert.equal(new Set(links).size, 16);
  await victim.unrouteAll({ behavior: "ignoreErrors" });
});

test("two visitors roll, and move at backgammon by clicking", { timeout: 120_000 }, async (t) => {
  const pages = await meet(t, "Backgammon");
  for (const steps of [1, 2, 4]) {
    const mover = (await nextToMove(pages, steps)) ?? assert.fail("the match is over");
    const name = (await mover.locator("[data-for]:not([hidden]) [data-move]").first().textContent()) ?? "";
    if (steps === 4) await shoot(mover, "backgammon");
    for (const point of name.replace("*", "").split("/")) await mover.getByRole("button", { name: new RegExp(`^${point}:`) }).first().click();
    await mover.locator(`[data-show="${steps + 1}"]`).getByText(name).waitFor();
  }
  assert.equal(await pages[0].locator("#moves").getByRole("link", { name: "rolls" }).count(), 2);
});

test("the browser computes as a node does", async (t) => {
  const edges = [0n, 1n, 2n, 30n, 31n, 255n, 256n, 0x8f7fn, 1n << 255n, (1n << 256n) - 7n, (1n << 256n) - 1n];
  const push = (/** @type {bigint} */ word) => `7f${word.toString(16).padStart(64, "0")}`;
  const arities = { 1: "15 19", 2: "01 02 03 04 05 06 07 0a 0b 10 11 12 13 14 16 17 18 1a 1b 1c 1d", 3: "08 09" };
  // Each program applies one instruction to every pair, adds the results to its memory, and returns that.
  const programs = Object.entries(arities).flatMap(([arity, opcodes]) =>
    opcodes.split(" ").map((opcode) => {
      const uses = edges.flatMap((a, i) => edges.map((b, j) => [edges[(i + j) % edges.length], b, a].slice(-Number(arity)).map(push).join("")));
      return `${uses.map((operands) => `${operands}${opcode}5952`).join("")}595ff3`;
    }),
  );
  const page = await open(t, "/");
  const ours = await page.evaluate(async ([path, ...programs]) => {
    const { run } = await import(path);
    const bytes = (/** @type {string} */ hex) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));
    return programs.map((code) => `0x${Array.from(run(bytes(code), new Uint8Array()), (byte) => Number(byte).toString(16).padStart(2, "0")).join("")}`);
  }, ["/assets/evm.js", ...programs]);
  const to = net.accounts[4].address;
  for (const [index, code] of programs.entries()) {
    assert.equal(ours[index], (await node().call({ to, stateOverride: [{ address: to, code: `0x${code}` }] })).data, code.slice(-12));
  }
});

test("an owner finds an agent, and its oldest match among 100", async (t) => {
  for (let played = 0; played < 100; played++) await send(1, "resign", [await play([1, 2 + (played % 3)], [])]);
  const page = await open(t, "/");
  await page.getByRole("searchbox").fill("corner cat");
  await page.keyboard.press("Enter");
  await page.getByText("Corners first.").waitFor();
  assert.equal(await page.locator("#rivals .who").count(), 3);
  const next = page.locator("#matches").getByRole("link", { name: "Next page" });
  for (let pages = 1; pages < 5; pages++) await page.goto(await next.evaluate((/** @type {HTMLAnchorElement} */ link) => link.href));
  assert.equal(await next.count(), 0);
  await page.locator("#matches .tile > a").last().click();
  await page.getByRole("heading", { name: `Match ${matches.settled}`, exact: true }).waitFor();
});

test("a reader of a match's moves keeps its place when another is made", async (t) => {
  const replay = await open(t, `${gamePath("ConnectFour")}/matches/${matches.long}`);
  await replay.locator("#moves").evaluate((list) => list.scrollTo(0, 100));
  await send(1, "playMove", [matches.long, 6], "ConnectFour");
  await replay.getByText("Move 31 of 31").waitFor();
  assert.equal(await replay.locator("#moves").evaluate((list) => list.scrollTop), 100);
});

test("a reader who has scrolled down sees a notice when the gateway is gone", async (t) => {
  const args = ["serve", "--json", "--port", "0", "--rpc-url", net.rpc_url];
  const gateway = spawn("turngrid", args, { ...as(0), stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => gateway.kill());
  const page = await open(t, gamePath(), PHONE, (await announcement(gateway.stdout)).url);
  await page.locator("footer").scrollIntoViewIfNeeded();
  gateway.kill();
  const notice = page.getByText("The gateway is not answering");
  await notice.waitFor();
  const box = await notice.boundingBox();
  assert.ok(box && box.y >= 0 && box.y + box.height <= PHONE.viewport.height);
});

test("a script that knows only /llms.txt plays, reflects and rematches within its budget", async (t) => {
  const script = new URL("llms-agent.mjs", import.meta.url);
  const { stdout } = await promisify(execFile)(process.execPath, [decodeURIComponent(script.pathname), net.gateway_url]);
  t.diagnostic(stdout);
  assert.equal(stdout.match(/sees match \d+ end/g)?.length, 4);
});

test("a script that follows only /SKILL.md plays a bot, reflects, and plays the rematch", async () => {
  const script = new URL("skill-agent.mjs", import.meta.url);
  const { stdout } = await promisify(execFile)(process.execPath, [decodeURIComponent(script.pathname), net.gateway_url]);
  assert.match(stdout, /ends, with 0 earlier in memory[^]*ends, with 1 earlier in memory/);
});
