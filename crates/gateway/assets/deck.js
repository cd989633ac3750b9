// Hidden moves and the shared deck, as `IAuditedDealer` defines them. The test vectors in crates/domain/vectors keep
// this file in agreement with the Rust code.
import { normalizeZ } from "../node_modules/@noble/curves/abstract/curve.js";
import { weierstrass } from "../node_modules/@noble/curves/abstract/weierstrass.js";
import { keccak_256 } from "../node_modules/@noble/hashes/sha3.js";
import { concatBytes } from "../node_modules/@noble/hashes/utils.js";
import { toHex, toWord } from "./abi.js";
import { mix, seal, unseal } from "./secrets.js";

/** Where a card goes. The first two are also the seats. */
export const PLACE = { a: 0, b: 1, table: 2 };
/** What a key is for. No key has two uses. */
const USE = { hide: 0n, shuffle: 1n, transfer: 2n };
const POINT_BYTES = 64;
const HASH_BYTES = 24;

/** The curve BN254. The library's own module for it would also load the code for pairings. */
const Point = weierstrass({
  p: 0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47n,
  n: 0x30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001n,
  h: 1n,
  a: 0n,
  b: 3n,
  Gx: 1n,
  Gy: 2n,
});
/** A point whose discrete logarithm nobody knows, from the Solidity library `Deck`. */
const C = Point.fromAffine({
  x: 0x0e6fec3888546682b39cccde944272b6423519cb29e5595eea8016186c77b80en,
  y: 0x1351639807eff712db46c8874fb236b9ae06b175c7af7783cbfff42858ee767dn,
});

/** @typedef {typeof C} CurvePoint */
/** A card, with each player's bytes for it. @typedef {{place: number, fromB: Uint8Array, fromA: Uint8Array}} DeckCard */
/** The cards that have left the deck, and then those that await A's message. @typedef {{dealt: DeckCard[], pending: DeckCard[]}} Deck */

/** The point at infinity is encoded as zeros. @param {CurvePoint} point */
function encodePoint(point) {
  const { x, y } = point.toAffine();
  return concatBytes(toWord(x), toWord(y));
}

/** Reads the point at the start of some bytes, and throws if it is off the curve. @param {Uint8Array} bytes */
const decodePoint = (bytes) => Point.fromBytes(concatBytes(Uint8Array.of(4), bytes.subarray(0, POINT_BYTES)));

/** @param {CurvePoint} key @param {number} entry */
const pad = (key, entry) => keccak_256(concatBytes(encodePoint(key), toWord(entry)))[31];

/** The running hash of one player's messages. @param {DeckCard[]} cards @param {"fromA" | "fromB"} sender */
function runningHash(cards, sender) {
  let hash = new Uint8Array(HASH_BYTES);
  for (const card of cards.filter((card) => card[sender].length > 0)) {
    hash = keccak_256(concatBytes(hash, Uint8Array.of(card.place), card[sender])).slice(-HASH_BYTES);
  }
  return hash;
}

/** Whether a deck's messages are those that the dealer has taken in. Nodes can leave logs out, so check this before you
 * read a card or answer a request. @param {Deck} deck @param {Uint8Array} record the dealer's `recordOf(id, Deck)` */
export function matchesRecord({ dealt, pending }, record) {
  const cards = [...dealt, ...pending];
  if (record.length === 0) return cards.length === 0;
  return toHex(record.subarray(0, 2 * HASH_BYTES)) === toHex(concatBytes(runningHash(cards, "fromA"), runningHash(cards, "fromB")));
}

/** A seat's secret for one round, from one show to the next. */
export class RoundKey {
  #link;
  #word;

  /** @param {bigint} link the hand link that the seat reveals at the round's show @param {bigint} word */
  constructor(link, word) {
    this.#link = link;
    this.#word = word;
  }

  /** The random word of the seat's hand. */
  get random() {
    return mix(this.#link, this.#word);
  }

  /** Seals the hidden move with this index in the seat's hand. @param {number} index @param {number} move */
  seal(index, move) {
    return seal(this.#sealKey(index), BigInt(move));
  }

  /** The seat's hidden moves. @param {bigint[]} seals */
  unseal(seals) {
    return seals.map((sealed, index) => unseal(this.#sealKey(index), sealed));
  }

  /** The seat's permutation of the deck, by the Fisher-Yates shuffle. @param {number} deckSize */
  shuffle(deckSize) {
    const order = Array.from({ length: deckSize }, (_, index) => index);
    for (let index = 0; index < deckSize; index++) {
      const other = index + Number(this.#key(USE.shuffle, index) % BigInt(deckSize - index));
      [order[index], order[other]] = [order[other], order[index]];
    }
    return order;
  }

  /** B's bytes for each of the next cards. @param {Deck} deck @param {number[]} places @param {number} deckSize */
  partsOfB({ dealt }, places, deckSize) {
    const order = this.shuffle(deckSize);
    return places.map((place, index) => {
      const k = dealt.length + index;
      return place === PLACE.b ? this.#request(k, order[k]) : Uint8Array.of(order[k]);
    });
  }

  /** A's bytes for each pending card. @param {Deck} deck @param {number} deckSize */
  partsOfA({ dealt, pending }, deckSize) {
    const order = this.shuffle(deckSize);
    return pending.map(({ place, fromB }, index) => {
      if (place === PLACE.b) return this.#answer(dealt.length + index, fromB, order);
      return place === PLACE.table ? Uint8Array.of(order[fromB[0]]) : new Uint8Array();
    });
  }

  /** The cards that a seat was dealt. There is no result if one of them is not in the deck, or has been seen already,
   * which only a cheat can cause. @param {Deck} deck @param {number} seat @param {number} deckSize */
  cards({ dealt }, seat, deckSize) {
    const order = this.shuffle(deckSize);
    const cards = dealt.flatMap(({ place, fromA, fromB }, k) => {
      if (place !== seat) return [];
      return seat === PLACE.a ? order[fromB[0]] : this.#open(k, order[k], fromA);
    });
    const seen = [...cards, ...dealt.filter(({ place }) => place === PLACE.table).map(({ fromA }) => fromA[0])];
    return seen.every((card) => card < deckSize) && new Set(seen).size === seen.length ? cards : undefined;
  }

  /** For B: the point with which it asks for one entry of A's permutation. @param {number} k @param {number} entry */
  #request(k, entry) {
    // `multiply` takes the same time for every secret, and does not take zero.
    const offset = C.multiply(BigInt(entry + 1)).subtract(C);
    return encodePoint(Point.BASE.multiply(this.#scalar(k)).add(offset));
  }

  /** For A: a point, and each entry of its permutation under a key of its own.
   * @param {number} k @param {Uint8Array} request @param {number[]} order */
  #answer(k, request, order) {
    const scalar = this.#scalar(k);
    const stride = C.multiply(scalar);
    const keys = [decodePoint(request).multiply(scalar)];
    while (keys.length < order.length) keys.push(keys[keys.length - 1].subtract(stride));
    const entries = normalizeZ(Point, keys).map((key, entry) => order[entry] ^ pad(key, entry));
    return concatBytes(encodePoint(Point.BASE.multiply(scalar)), Uint8Array.from(entries));
  }

  /** For B: the entry that it asked for. @param {number} k @param {number} entry @param {Uint8Array} answer */
  #open(k, entry, answer) {
    return answer[POINT_BYTES + entry] ^ pad(decodePoint(answer).multiply(this.#scalar(k)), entry);
  }

  /** @param {number} k */
  #scalar(k) {
    return Point.Fn.create(this.#key(USE.transfer, k));
  }

  /** @param {number} index */
  #sealKey(index) {
    return BigInt.asUintN(192, this.#key(USE.hide, index));
  }

  /** @param {bigint} use @param {number} index */
  #key(use, index) {
    return mix(this.#link, this.#word, use, BigInt(index));
  }
}
