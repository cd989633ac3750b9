// Calls a game's rules in the browser. Their arguments are the visitor's secrets, which a request to the gateway would reveal.
import { keccak_256 } from "../node_modules/@noble/hashes/sha3.js";
import { decodeBytes, decodeList, decodeString, encodeCall, toNumber, wordAt } from "./abi.js";
import { RulesFailure, run } from "./evm.js";

/** The values of the contracts' `Step` that clients act on. */
export const STEP = { move: 0, hide: 4 };
const HAND = "(uint256,uint8[],uint8[])";

/** A packed board, or the state of a `StateRules` game. @typedef {bigint | Uint8Array} Position */
/** @typedef {{random: bigint, cards: number[], hidden: number[]}} Hand */

/** The `board` by which a match names a position. @param {Position} position */
export const boardOf = (position) => (typeof position === "bigint" ? position : BigInt.asUintN(192, toNumber(keccak_256(position))));

/** The result of some calls to the rules, or nothing if one of them fails. @template T @param {() => T} calls */
export function unlessFailing(calls) {
  try {
    return calls();
  } catch (error) {
    if (error instanceof RulesFailure) return undefined;
    throw error;
  }
}

/** Each method calls the function of the same name in `StateRules` or, given a packed board, in `DealtRules`. */
export class Rules {
  #code;

  /** @param {Uint8Array} code the rules' runtime code */
  constructor(code) {
    this.#code = code;
  }

  deckSize() {
    return Number(wordAt(run(this.#code, encodeCall("deckSize()", []))));
  }

  /** @param {number} card */
  cardName(card) {
    return decodeString(run(this.#code, encodeCall("cardName(uint8)", [card])));
  }

  /** @param {Position} position */
  stepOf(position) {
    return Number(wordAt(this.#call("stepOf", position)));
  }

  /** @param {Position} position */
  seatToMove(position) {
    return Number(wordAt(this.#call("seatToMove", position)));
  }

  /** @param {Position} position */
  legalMovesOf(position) {
    return decodeList(this.#call("legalMovesOf", position));
  }

  /** @param {Position} position @param {Hand} hand */
  movesFor(position, hand) {
    return decodeList(this.#call("movesFor", position, [HAND], [structOf(hand)]));
  }

  /** @param {Position} position @param {number} move */
  moveName(position, move) {
    return decodeString(this.#call("moveName", position, ["uint8"], [move]));
  }

  /** @param {Position} position @param {number} move @returns {{next: Position, isOver: boolean}} */
  applyMove(position, move) {
    const answer = this.#call("applyMove", position, ["uint8"], [move]);
    return { next: typeof position === "bigint" ? wordAt(answer) : decodeBytes(answer), isOver: wordAt(answer, 32) !== 0n };
  }

  /** @param {Position} position */
  applySecret(position) {
    return decodeBytes(this.#call("applySecret", position));
  }

  /** @param {Position} position @param {number} limit */
  cardsDue(position, limit) {
    return Array.from(decodeBytes(this.#call("cardsDue", position, ["uint256"], [limit])));
  }

  /** @param {Position} position @param {number} seat @param {Hand} hand */
  handName(position, seat, hand) {
    return decodeString(this.#callWithHand("handName", position, seat, hand));
  }

  /** @param {Position} position @param {number} seat @param {Hand} hand */
  cellsFor(position, seat, hand) {
    return decodeList(this.#callWithHand("cellsFor", position, seat, hand));
  }

  /** Where both players move at once: a position in which the sealed move, which is applied second, has its name.
   * @param {Position} position */
  positionOfSealer(position) {
    return this.applyMove(position, this.legalMovesOf(position)[0]).next;
  }

  /** @param {string} name @param {Position} position @param {number} seat @param {Hand} hand */
  #callWithHand(name, position, seat, hand) {
    if (typeof position === "bigint") return this.#call(name, position, ["uint8", "uint256"], [seat, hand.random]);
    return this.#call(name, position, ["uint8", HAND], [seat, structOf(hand)]);
  }

  /** @param {string} name @param {Position} position @param {string[]} types @param {import("./abi.js").Value[]} args */
  #call(name, position, types = [], args = []) {
    const signature = `${name}(${[typeof position === "bigint" ? "uint192" : "bytes", ...types].join()})`;
    return run(this.#code, encodeCall(signature, [position, ...args]));
  }
}

/** @param {Hand} hand */
const structOf = ({ random, cards, hidden }) => ({ members: [random, cards, hidden] });
