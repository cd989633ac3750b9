// Holds the browser's copy of the deck protocol to the test vectors that the Rust code generates.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fromHex, toHex } from "../crates/gateway/assets/abi.js";
import { PLACE, RoundKey, matchesRecord } from "../crates/gateway/assets/deck.js";

/** @type {{deck_size: number, word: string, hashes: string, seats: any[], messages: {seat: number, places: string, message: string}[]}} */
const vectors = JSON.parse(readFileSync(new URL("../crates/domain/vectors/deck.json", import.meta.url), "utf8"));
const DECK_SIZE = vectors.deck_size;
const keys = vectors.seats.map(({ link }) => new RoundKey(BigInt(link), BigInt(vectors.word)));

/** Deals the vectors' cards with the browser's code. It returns the deck, and each message that was sent. */
function deal() {
  /** @type {import("../crates/gateway/assets/deck.js").Deck} */
  const deck = { dealt: [], pending: [] };
  const messages = vectors.messages.map(({ seat, places: hex }) => {
    const places = Array.from(fromHex(hex));
    const parts = seat === PLACE.b ? keys[seat].partsOfB(deck, places, DECK_SIZE) : keys[seat].partsOfA(deck, DECK_SIZE);
    if (seat === PLACE.b) deck.pending = places.map((place, index) => ({ place, fromB: parts[index], fromA: new Uint8Array() }));
    else deck.pending.forEach((card, index) => (card.fromA = parts[index]));
    if (seat === PLACE.a || places.every((place) => place === PLACE.a)) deck.dealt.push(...deck.pending.splice(0));
    return toHex(Buffer.concat(parts));
  });
  return { deck, messages };
}

test("the browser shuffles, seals and deals as the Rust code does", () => {
  const { deck, messages } = deal();
  assert.deepEqual(messages, vectors.messages.map(({ message }) => message));
  for (const [seat, { shuffle, seals, hand }] of vectors.seats.entries()) {
    const key = keys[seat];
    assert.deepEqual(key.shuffle(DECK_SIZE), shuffle);
    assert.deepEqual(hand.hidden.map((/** @type {number} */ move, /** @type {number} */ index) => String(key.seal(index, move))), seals);
    assert.deepEqual({ random: String(key.random), cards: key.cards(deck, seat, DECK_SIZE), hidden: key.unseal(seals.map(BigInt)) }, hand);
  }
});

test("a deck with a card left out, moved or changed does not match the dealer's record", () => {
  const { dealt } = deal().deck;
  const matches = (/** @type {typeof dealt} */ cards, record = vectors.hashes) => matchesRecord({ dealt: cards, pending: [] }, fromHex(record));
  assert.ok(matches(dealt) && matches([], "0x"));
  assert.ok(!matches([]) && !matches(dealt, "0x"));
  for (const [k, card] of dealt.entries()) {
    assert.ok(!matches(dealt.toSpliced(k, 1)), `without card ${k}`);
    assert.ok(!matches(dealt.with(k, { ...card, place: (card.place + 1) % 3 })), `card ${k} elsewhere`);
    assert.ok(!matches(dealt.with(k, { ...card, fromA: Uint8Array.of(...card.fromA, 0) })), `card ${k} with more from A`);
    assert.ok(!matches(dealt.with(k, { ...card, fromB: card.fromB.map((byte) => byte ^ 1) })), `card ${k} with other bytes from B`);
  }
});

test("a card that the deck does not have, or that was seen before, gives no hand", () => {
  const { dealt } = deal().deck;
  const k = dealt.findIndex(({ place }) => place === PLACE.b);
  const [own, second] = vectors.seats[PLACE.b].hand.cards;
  const faceUp = dealt.find(({ place }) => place === PLACE.table)?.fromA[0] ?? assert.fail("no card is face up");
  for (const card of [DECK_SIZE, second, faceUp]) {
    const fromA = dealt[k].fromA.map((byte, index) => (index < 64 ? byte : byte ^ own ^ card));
    assert.equal(keys[PLACE.b].cards({ dealt: dealt.with(k, { ...dealt[k], fromA }), pending: [] }, PLACE.b, DECK_SIZE), undefined);
  }
});

test("a request that makes one key the point at infinity is still answered", () => {
  const c = "0e6fec3888546682b39cccde944272b6423519cb29e5595eea8016186c77b80e1351639807eff712db46c8874fb236b9ae06b175c7af7783cbfff42858ee767d";
  const pending = [{ place: PLACE.b, fromB: fromHex(c), fromA: new Uint8Array() }];
  assert.equal(keys[PLACE.a].partsOfA({ dealt: [], pending }, DECK_SIZE)[0].length, 64 + DECK_SIZE);
});

test("the seals of another key, or in another order, do not open", () => {
  const seals = vectors.seats[PLACE.a].seals.map(BigInt);
  assert.throws(() => keys[PLACE.b].unseal(seals), /not made from this browser's key/);
  assert.throws(() => keys[PLACE.a].unseal(seals.toReversed()), /not made from this browser's key/);
});
