// The hash chains and commitments behind rolls, sealed moves and hands, as `IDealer` defines them. The test vectors in
// crates/domain/vectors keep this file in agreement with the Rust code.
import { keccak_256 } from "../node_modules/@noble/hashes/sha3.js";
import { concatBytes, hexToBytes, utf8ToBytes } from "../node_modules/@noble/hashes/utils.js";
import { toNumber, toWord } from "./abi.js";

/** The purposes of a player's two hash chains. */
export const ROLLS = 0;
export const HANDS = 1;
const CHAIN_LENGTH = 2048;
const NO_TAG = `0x${"0".repeat(64)}`;
const FOREIGN = "this match's secrets were not made from this browser's key";

/** `keccak256(abi.encode(...words))`. @param {bigint[]} words */
export const mix = (...words) => toNumber(keccak_256(concatBytes(...words.map(toWord))));

/** A player's hash chain for one match. It is derived from the private key, so nothing is stored.
 * @param {Uint8Array} key @param {number} purpose @param {{chainId: bigint, contract: string, id: bigint, seat: bigint}} match */
export function hashChain(key, purpose, { chainId, contract, id, seat }) {
  const parts = [key, utf8ToBytes("turngrid dealer v1"), Uint8Array.of(purpose), toWord(chainId), hexToBytes(contract.slice(2)), toWord(id)];
  const links = [BigInt.asUintN(192, toNumber(keccak_256(concatBytes(...parts))))];
  while (links.length <= CHAIN_LENGTH) links.push(BigInt.asUintN(192, mix(links[links.length - 1], id, seat)));
  return {
    head: links[CHAIN_LENGTH],
    /** The next link to reveal: the preimage of the link that the contract holds. @param {string} held */
    after(held) {
      const next = links[links.indexOf(BigInt(held)) - 1];
      if (next === undefined) throw new Error(FOREIGN);
      return next;
    },
  };
}

/** Hides a move, so that only the link can open it. @param {bigint} link @param {bigint} move */
export function seal(link, move) {
  const nonce = BigInt.asUintN(56, mix(link, move));
  return (nonce << 8n) | (move ^ BigInt.asUintN(8, mix(link, nonce)));
}

/** Recovers a move that was sealed with this link. @param {bigint} link @param {bigint} sealed */
export function unseal(link, sealed) {
  const move = BigInt.asUintN(8, sealed ^ mix(link, sealed >> 8n));
  if (seal(link, move) !== sealed) throw new Error(FOREIGN);
  return Number(move);
}

/** The function, and its arguments after the match's id, that the player who is due sends in the current phase. In a
 * phase that needs a move, there is no call until a move is given.
 * @param {{turn: number, packed_board: string, deal: {phase: string, roll_link: string, hand_link: string, seal: string}}} observation
 * @param {Record<"rolls" | "hands", ReturnType<typeof hashChain>>} chains
 * @param {number | number[] | undefined} move one move, or the moves of a turn
 * @returns {[string, ...(bigint | number | string | (number | string)[])[]] | undefined} */
export function callForPhase({ deal, turn, packed_board: board }, { rolls, hands }, move) {
  const link = () => rolls.after(deal.roll_link);
  if (deal.phase === "Commit") return ["commit(uint256,uint192,uint192)", rolls.head, hands.head];
  if (deal.phase === "Reveal") return ["reveal(uint256,uint192)", link()];
  if (deal.phase === "Open") return ["open(uint256,uint8,uint192)", unseal(link(), BigInt(deal.seal)), link()];
  if (deal.phase === "Show") return ["showHand(uint256,uint192)", hands.after(deal.hand_link)];
  if (deal.phase === "Audit") return ["audit(uint256)"];
  // The moves and the cards of these phases must be encrypted with the round's key, which deck.js has.
  if (move === undefined || deal.phase === "Hide" || deal.phase === "Deal") return undefined;
  if (Array.isArray(move)) return ["submitTurnAt(uint256,uint8[],uint16,uint192,bytes32)", move, turn, board, NO_TAG];
  if (deal.phase === "Seal") return ["seal(uint256,uint16,uint192,uint64)", turn, board, seal(link(), BigInt(move))];
  if (deal.phase === "Answer") return ["answerSeal(uint256,uint8,uint16,uint192,uint192)", move, turn, board, link()];
  return ["submitMoveAt(uint256,uint8,uint16,uint192,bytes32)", move, turn, board, NO_TAG];
}
