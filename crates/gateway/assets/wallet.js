// The visitor's burner key. It never leaves this browser, holds no funds, and acts only through its call account.
import { hmac } from "../node_modules/@noble/hashes/hmac.js";
import { sha256 } from "../node_modules/@noble/hashes/sha2.js";
import { keccak_256 } from "../node_modules/@noble/hashes/sha3.js";
import { bytesToHex, hexToBytes } from "../node_modules/@noble/hashes/utils.js";
import * as secp from "../node_modules/@noble/secp256k1/index.js";
import { exclusively } from "./locks.js";
import { Refusal, STORED, request } from "./page.js";
import { hashChain } from "./secrets.js";

/** @typedef {{contract: string, function: string, args: unknown[]}} Call */
/** @typedef {{block: number, events: {address: string, topics: string[], name: string | null, args: any}[]}} Receipt */

const MAX_ATTEMPTS = 4;

// WebCrypto is not available to a page that another host serves over plain HTTP.
secp.hashes.hmacSha256 = (key, message) => hmac(sha256, key, message);

if (!localStorage.getItem(STORED.key)) localStorage.setItem(STORED.key, bytesToHex(secp.utils.randomSecretKey()));
const key = hexToBytes(localStorage.getItem(STORED.key) ?? "");
const owner = `0x${bytesToHex(keccak_256(secp.getPublicKey(key, false).slice(1)).slice(-20))}`;

/** The call account, which games see as the player. @returns {Promise<string>} */
export async function findAccount() {
  const { factory } = await request("/v1/chain");
  return (await request("/v1/read", { contract: factory, function: "accountOf(address)", args: [owner] })).result;
}

/** The body for /v1/call. @param {Call} call */
export async function sign(call) {
  const { nonce, expiry, digest } = await request("/v1/prepare", { ...call, owner });
  const [recovery, ...rs] = secp.sign(hexToBytes(digest.slice(2)), key, { prehash: false, format: "recovered" });
  return { ...call, owner, nonce, expiry, signature: `0x${bytesToHex(Uint8Array.of(...rs, 27 + recovery))}` };
}

/** @param {number} purpose @param {Parameters<typeof hashChain>[2]} match */
export const chainOf = (purpose, match) => hashChain(key, purpose, match);

/** Calls go one after another, from all tabs, since each takes the account's next nonce.
 * @param {Call} call
 * @param {() => Promise<void>} [check] throws if the call is no longer wanted. It runs once the nonce is chosen, so no
 * call of another tab can come between the check and this call.
 * @returns {Promise<Receipt>} */
export function send(call, check) {
  return exclusively("nonce", async () => {
    for (let attempt = 1; ; attempt++) {
      const signed = await sign(call);
      await check?.();
      try {
        return await request("/v1/call", signed);
      } catch (error) {
        // Where tabs have no locks, another one may have taken the nonce. This call was then not made.
        const isOvertaken = error instanceof Refusal && error.revert === "WrongNonce";
        if (!isOvertaken || attempt === MAX_ATTEMPTS) throw error;
      }
    }
  });
}
