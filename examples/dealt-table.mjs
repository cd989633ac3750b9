// A match with secrets between two visitors, and a gateway of a test's own to play it through.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { zeroHash } from "viem";
import { PHONE, announcement, as, click, eventually, folder, gamePath, net, open } from "./devnet-browser.mjs";

/** @typedef {import("playwright-core").Page} Page @typedef {import("node:test").TestContext} Test */

export const LONG = { timeout: 300_000 };
/** The account that pays for a test's own gateway. */
const RELAYER = 4;
const HIDE = "hideMoves(uint256,uint64[],uint16,uint192)";
/** Five ships that lie across, from a2, a4, a6, a8 and a10. */
export const FLEET_MOVES = [10, 30, 50, 70, 90];

/** @param {any} seen an observation */
export const seatOf = (seen) => "AB".indexOf(seen.seat);
/** @param {string} name a move of Battleship */
const isAnswer = (name) => /^(miss|hit)$/.test(name);

/** Runs `turngrid serve` in front of the devnet's node until the test ends. @param {Test} t @param {string[]} options */
export async function startGateway(t, ...options) {
  const database = join(mkdtempSync(join(folder, "gateway-")), "gateway.sqlite");
  const args = ["serve", "--json", "--rpc-url", net.rpc_url, "--database", database, ...options];
  const start = (/** @type {string} */ port) => spawn("turngrid", [...args, "--port", port], { ...as(RELAYER), stdio: ["ignore", "pipe", "inherit"] });
  let gateway = start("0");
  const kill = async () => gateway.kill("SIGKILL") && (await once(gateway, "exit"));
  t.after(kill);
  /** @type {string} */
  const origin = (await announcement(gateway.stdout)).url;
  async function restart() {
    await kill();
    gateway = start(new URL(origin).port);
    await announcement(gateway.stdout);
  }
  return { origin, restart };
}

/** @param {Page} page @returns {string[]} the functions that the visitor prepares from now on, in any tab */
export function preparedBy(page) {
  /** @type {string[]} */
  const names = [];
  page.context().on("request", (request) => request.url().endsWith("/v1/prepare") && names.push(request.postDataJSON().function.split("(")[0]));
  return names;
}

/** A match of two visitors. */
export class Table {
  /** @param {string} game @param {number} id @param {Page[]} pages A's and B's */
  constructor(game, id, pages, origin = net.gateway_url) {
    this.contract = net.contracts[game].address;
    this.id = id;
    this.pages = pages;
    this.origin = origin;
  }

  /** A offers a match, and B opens its link. B has a key, and has not accepted yet. @param {Test} t @param {string} game */
  static async offer(t, game, origin = net.gateway_url) {
    const host = await open(t, gamePath(game), {}, origin);
    await click(host, "Offer a match");
    await host.waitForURL(/matches/);
    const { pathname } = new URL(host.url());
    const guest = await open(t, pathname, PHONE, origin);
    await guest.evaluate((path) => import(path).then(() => {}), "/assets/wallet.js");
    return new Table(game, Number(pathname.split("/").at(-1)), [host, guest], origin);
  }

  accept() {
    return click(this.pages[1], "Accept and play");
  }

  /** The match as the player to move sees it, unless the gateway is not ready. @returns {Promise<any>} */
  async observe() {
    const response = await fetch(`${this.origin}/v1/apps/${this.contract}/matches/${this.id}`);
    return response.ok ? response.json() : undefined;
  }

  /** The match once it has ended, or a player has a choice after this turn. */
  nextChoice(lastTurn = -1) {
    const choice = eventually(async () => {
      const seen = await this.observe();
      const isChoice = seen?.deal?.is_due && seen.legal_moves.length > 0 && !seen.legal_move_names.some(isAnswer);
      return seen && (seen.status === "Settled" || (isChoice && seen.turn > lastTurn)) ? seen : undefined;
    });
    return choice.catch(async () => {
      const { turn, deal } = (await this.observe()) ?? {};
      const notices = await Promise.all(this.pages.map((page) => page.locator("#undealt, #problem span").allTextContents().catch(() => [])));
      assert.fail(`the match is stuck at turn ${turn}, in phase ${deal?.phase}. The pages say: ${notices.join(" ")}`);
    });
  }

  /** Calls a method of the seat in a visitor's browser, and returns the part of the result that JSON can hold.
   * @param {number} seat @param {string} method @param {unknown[]} args @returns {Promise<any>} */
  #callSeat(seat, method, ...args) {
    const call = { path: "/assets/seat.js", place: { contract: this.contract, id: this.id, seat }, method, args };
    return this.pages[seat].evaluate(async ({ path, place, method, args }) => {
      const { seatIn } = await import(path);
      const result = await seatIn({ ...place, account: localStorage.getItem("turngrid-v1-account") })[method](...args);
      return JSON.parse(JSON.stringify(result ?? null, (_, value) => (typeof value === "bigint" ? String(value) : value)));
    }, call);
  }

  /** What a seat's browser knows. @param {number} seat */
  view(seat) {
    return this.#callSeat(seat, "view");
  }

  /** Waits until a seat's browser has sent all that it sends unasked. @param {number} seat */
  sendDueSteps(seat) {
    return this.#callSeat(seat, "sendDueSteps");
  }

  /** Sends a call as a control on the seat's page would. @param {number} seat @param {string} name @param {unknown[]} args */
  send(seat, name, args) {
    return this.#callSeat(seat, "send", name, [this.id, ...args]);
  }

  /** Gives both players the same fleet, and returns the match at its first shot. */
  async placeFleets() {
    let seen = await this.nextChoice();
    for (const seat of [0, 1]) {
      await this.send(seat, HIDE, [FLEET_MOVES, seen.turn, seen.packed_board]);
      seen = await this.nextChoice(seen.turn + FLEET_MOVES.length - 1);
    }
    return seen;
  }

  /** @param {any} seen the match @param {string} name one of its legal moves */
  async move(seen, name) {
    const move = seen.legal_moves[seen.legal_move_names.indexOf(name)];
    const { turn, packed_board: board } = seen;
    /** @type {Record<string, [string, unknown[]]>} */
    const calls = {
      Hide: [HIDE, [[move], turn, board]],
      Seal: ["seal(uint256,uint16,uint192,uint64)", [turn, board, move]],
      Answer: ["answerSeal(uint256,uint8,uint16,uint192,uint192)", [move, turn, board]],
      Move: ["submitMoveAt(uint256,uint8,uint16,uint192,bytes32)", [move, turn, board, zeroHash]],
    };
    return this.send(seatOf(seen), ...calls[seen.deal.phase]);
  }
}
