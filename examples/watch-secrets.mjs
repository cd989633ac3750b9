// Watches all that two visitors' browsers send and receive in a match, and reports each secret that comes too early.
import { parseAbi } from "viem";
import { HANDS, ROLLS, hashChain, mix } from "../crates/gateway/assets/secrets.js";
import { node } from "./devnet-browser.mjs";

/** @typedef {import("playwright-core").Page} Page */

const ABI = parseAbi([
  "function dealOf(uint256) view returns ((uint8 phase, bool isSecond, uint192[2] rollLinks, uint192[2] handLinks, bytes32 word, uint64 seal))",
]);
const PHASE_OF = { reveal: 2, showHand: 6 };
/** More links than a match of the built-in games with an audit reveals. */
const LINKS = 16;
/** The only functions that a page may ask the gateway to run. None of them takes a hand or a move. */
const READS = /^(accountOf|rules|recordOf|endingOf)\(/;
/** The only parameters that a page may put in a URL. `hidden` counts the ships that are chosen, and names none. */
const PARAMETER = /^((as|app|account)=0x[0-9a-f]{40}|known=[0-9a-f]*|(wait|revision|match|limit|move)=\d+|hidden=[0-5]|at=\d+-\d+)$/i;

/** The long numbers in a text, in decimal or in hex. @param {string} text */
const numbersIn = (text) => [
  ...Array.from(text.matchAll(/\d{40,}/g), ([digits]) => BigInt(digits)),
  ...Array.from(text.matchAll(/[0-9a-f]{46,}/gi), ([digits]) => BigInt(`0x${digits}`)),
];

/** @param {Page[]} pages A's and B's, each of which has a key already @param {`0x${string}`} contract @param {number} id
 * @returns {Promise<{leaks: string[], revealed: Set<bigint>}>} filled in as the match goes on */
export async function watchSecrets(pages, contract, id) {
  /** @type {string[]} */
  const leaks = [];
  /** The links that were sent when they were due. @type {Set<bigint>} */
  const revealed = new Set();
  /** Each secret, with the link whose revelation makes it public. @type {Map<bigint, bigint | undefined>} */
  const secrets = new Map();
  const dealOf = () => node().readContract({ address: contract, abi: ABI, functionName: "dealOf", args: [BigInt(id)] });

  /** @param {string} where @param {string} text */
  function scan(where, text) {
    const early = numbersIn(text).filter((number) => secrets.has(number) && !revealed.has(secrets.get(number) ?? 0n));
    if (early.length > 0) leaks.push(`${where} has the secret ${early[0]}`);
  }

  for (const [seat, page] of pages.entries()) {
    const key = (await page.evaluate(() => localStorage.getItem("turngrid-v1-key"))) ?? "";
    const match = { chainId: BigInt(await node().getChainId()), contract, id: BigInt(id), seat: BigInt(seat) };
    const [rolls, hands] = [ROLLS, HANDS].map((purpose) => hashChain(Buffer.from(key, "hex"), purpose, match));
    secrets.set(BigInt(`0x${key}`), undefined);
    for (const chain of [rolls, hands]) {
      for (let count = 0, link = chain.head; count < LINKS; count++) secrets.set((link = chain.after(String(link))), link);
    }

    /** @param {{function: string, args: any[]}} call */
    async function checkCall({ function: signature, args }) {
      const name = signature.split("(")[0];
      const deal = await dealOf();
      if (name === "hideMoves" && args[1].some((/** @type {string} */ sealed) => BigInt(sealed) < 256n)) leaks.push("a hidden move is not sealed");
      if (deal.handLinks[seat] !== 0n) {
        const link = hands.after(String(deal.handLinks[seat]));
        secrets.set(mix(link, BigInt(deal.word)), link);
      }
      if ((name !== "reveal" && name !== "showHand") || deal.phase !== PHASE_OF[name]) return;
      const next = name === "reveal" ? rolls.after(String(deal.rollLinks[seat])) : hands.after(String(deal.handLinks[seat]));
      if (BigInt(args[1]) === next) revealed.add(next);
    }

    await page.context().route(/\/v1\/(prepare|call|read)/, async (route) => {
      const request = route.request();
      const body = request.postDataJSON();
      if (!request.url().endsWith("/v1/read")) await checkCall(body);
      else if (!READS.test(body.function)) leaks.push(`a page asks the gateway to run ${body.function}`);
      scan(`a request for ${body.function}`, request.postData() ?? "");
      await route.fallback();
    });
    page.context().on("request", (request) => {
      const url = new URL(request.url());
      scan(url.pathname, url.href);
      if (request.postData() && !/^\/v1\/(prepare|call|read)$/.test(url.pathname)) leaks.push(`a page posts to ${url.pathname}`);
      if ([...url.searchParams].some((pair) => !PARAMETER.test(pair.join("=")))) leaks.push(`a page asks for ${url}`);
    });
    page.context().on("response", async (response) => scan(`the answer of ${response.url()}`, await response.text().catch(() => "")));
  }
  return { leaks, revealed };
}
