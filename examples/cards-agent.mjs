// Plays Texas hold'em against a house bot of a TurnGrid devnet, and does its own dealing.
//
//   PRIVATE_KEY=0x... [BOT=steady] node examples/cards-agent.mjs NODE_URL GAME_ADDRESS HANDS
//
// It challenges the bot and plays HANDS hands (1 to 10) in seat A, then as many in seat B of a rematch. It only
// checks and calls, and it resigns a match once it has played its hands. It prints its cards in each hand, and
// compares them with the deck that the show reveals. It exits with 0 only if it played every hand, all its cards
// agreed, and it was not found cheating.
//
// Use it only on a devnet of your own: it takes every mined block as safe, and shows its hand to the node.

import { setTimeout as sleep } from "node:timers/promises";
import { bn254 } from "@noble/curves/bn254";
import * as viem from "viem";
import { privateKeyToAccount } from "viem/accounts";

/**
 * @typedef {viem.Hex} Hex
 * @typedef {InstanceType<typeof Point>} CurvePoint
 * @typedef {Awaited<ReturnType<typeof connect>>} Game
 * @typedef {Awaited<ReturnType<typeof readAtBlock>>} Position
 * @typedef {{ game: Game, id: bigint, seat: number, firstBlock: bigint }} Seating
 * @typedef {Seating & { rollChain: bigint[], handChain: bigint[] }} Table  Our side of one match.
 * @typedef {{ link: bigint, word: bigint }} Keys  All of one player's secrets for one hand come from these.
 * @typedef {{ index: number, place: number, sent: Uint8Array[] }} Card  `sent` has each seat's bytes for the card.
 * @typedef {{ word: bigint, indexes: number[], cards: number[] }} Holding  Our cards, and where the deck had them.
 * @typedef {{ blockNumber: bigint, logIndex: number }} LogPlace
 * @typedef {[name: string, ...args: unknown[]]} Call  A write, without its first argument, the match's id.
 */

const [SEAT_A, SEAT_B, FACE_UP] = [0, 1, 2]; // A card's place is a seat, or face up.
const [ROLL_CHAIN, HAND_CHAIN] = [0, 1];
const [SHUFFLE_KEY, CURVE_KEY] = [1, 2];
const CHAIN_LENGTH = 2048;
const MAX_CARDS_IN_MESSAGE = 16;
const POINT_SIZE = 64;
const HANDS_IN_MATCH = 10;
const POLL_MS = 200;
const PATIENCE_MS = 120_000;

const Point = bn254.G1.ProjectivePoint;
const C = Point.fromAffine({
  x: 0x0e6fec3888546682b39cccde944272b6423519cb29e5595eea8016186c77b80en,
  y: 0x1351639807eff712db46c8874fb236b9ae06b175c7af7783cbfff42858ee767dn,
});

// The manifest gives the signatures of the writes, but does not have all the types of these reads and events.
const MATCH_VIEW = `struct MatchView { uint256 id; address playerA; address playerB; address currentTurn; \
uint256 deadline; uint8 status; uint192 board; address creator; address winner; uint8 reason; uint16 totalTurns; \
bool expired; bool concludedA; bool concludedB; uint256 rematchOf; uint256 rematchId; uint8[] cells; uint8[] moves; }`;
const GAME_ABI = viem.parseAbi([
  MATCH_VIEW,
  "struct Deal { uint8 phase; bool isSecond; uint192[2] rollLinks; uint192[2] handLinks; uint256 word; uint64 seal; }",
  "function appInfo() view returns (string)",
  "function rules() view returns (address)",
  "function getMatch(uint256) view returns (MatchView)",
  "function dealOf(uint256) view returns (Deal)",
  "function stateOf(uint256) view returns (bytes)",
  "function recordOf(uint256, uint8) view returns (bytes)",
  "function endingOf(uint256) view returns (uint8 outcome, uint8 reason)",
  "event GameCreated(uint256 indexed id, address indexed creator)",
  "event HandsShown(uint256 indexed id, uint256 handA, uint256 handB)",
  "event DeckMessage(uint256 indexed id, address indexed player, bytes places, bytes cards, bytes message)",
]);
const RULES_ABI = viem.parseAbi([
  "struct Hand { uint256 random; uint8[] cards; uint8[] hidden; }",
  "function deckSize() view returns (uint8)",
  "function cardsDue(bytes, uint256) view returns (bytes)",
  "function movesFor(bytes, Hand) view returns (uint8[])",
  "function moveName(bytes, uint8) view returns (string)",
  "function cardName(uint8) view returns (string)",
]);

// ---- Hashes and keys ----

/** Hashes its arguments as 32-byte words. @param {...(bigint | number)} words */
function hash(...words) {
  return BigInt(viem.keccak256(viem.concat(words.map((word) => viem.numberToBytes(word, { size: 32 })))));
}

/** @param {bigint} value */
function low192(value) {
  return BigInt.asUintN(192, value);
}

/** Returns a hash chain, with its head first and its seed last. @param {Seating} seating @param {number} purpose */
function makeChain({ game, id, seat }, purpose) {
  const packed = viem.encodePacked(
    ["bytes32", "string", "uint8", "uint256", "address", "uint256"],
    [game.privateKey, "turngrid dealer v1", purpose, BigInt(game.manifest.chain_id), game.address, id],
  );
  const links = [low192(BigInt(viem.keccak256(packed)))];
  for (let n = 0; n < CHAIN_LENGTH; n++) links.push(low192(hash(links[n], id, seat)));
  return links.reverse();
}

/** @param {bigint[]} chain @param {bigint} held The link that the game holds for our seat. */
function nextLink(chain, held) {
  const position = chain.indexOf(held);
  if (position < 0) throw new Error("the game holds a link that is not in our chain");
  return chain[position + 1];
}

/** Our keys for this hand, until we show them. @param {Table} table @param {Position} position @returns {Keys} */
function ourKeys({ handChain, seat }, { deal }) {
  return { link: nextLink(handChain, deal.handLinks[seat]), word: deal.word };
}

/** @param {Keys} keys @param {number} deckSize */
function shuffle({ link, word }, deckSize) {
  const order = [...Array(deckSize).keys()];
  for (let n = 0; n < deckSize; n++) {
    const other = n + Number(hash(link, word, SHUFFLE_KEY, n) % BigInt(deckSize - n));
    [order[n], order[other]] = [order[other], order[n]];
  }
  return order;
}

// ---- The oblivious transfer, by which B gets a card that A does not see ----

/** @param {Keys} keys @param {number} cardIndex */
function curveSecret({ link, word }, cardIndex) {
  return hash(link, word, CURVE_KEY, cardIndex) % bn254.G1.CURVE.n;
}

/** Multiplies a point, also by 0, which noble's `multiply` refuses. @param {CurvePoint} point @param {bigint} by */
function times(point, by) {
  return by === 0n ? Point.ZERO : point.multiply(by);
}

/** @param {CurvePoint} point */
function encodePoint(point) {
  const { x, y } = point.toAffine();
  return [x, y].flatMap((coordinate) => [...viem.numberToBytes(coordinate, { size: 32 })]);
}

/** @param {Uint8Array} bytes */
function decodePoint(bytes) {
  const [x, y] = [bytes.slice(0, 32), bytes.slice(32, POINT_SIZE)].map((half) => viem.bytesToBigInt(half));
  return Point.fromAffine({ x, y });
}

/** The byte that hides one entry of A's shuffle. @param {CurvePoint} point @param {number} entry */
function pad(point, entry) {
  const { x, y } = point.toAffine();
  return Number(hash(x, y, entry) & 0xffn);
}

/** B asks for one entry of A's shuffle, and does not say which. @param {bigint} secret @param {number} entry */
function requestEntry(secret, entry) {
  return encodePoint(times(Point.BASE, secret).add(times(C, BigInt(entry))));
}

/**
 * A sends its whole shuffle, encrypted so that B can read only the entry that it asked for.
 * @param {bigint} secret @param {Uint8Array} request @param {number[]} order
 */
function answerRequest(secret, request, order) {
  const start = times(decodePoint(request), secret);
  const step = times(C, secret);
  const entries = order.map((card, entry) => card ^ pad(start.subtract(times(step, BigInt(entry))), entry));
  return [...encodePoint(times(Point.BASE, secret)), ...entries];
}

/** B reads the entry that it asked for. @param {bigint} secret @param {Uint8Array} answer @param {number} entry */
function openAnswer(secret, answer, entry) {
  return answer[POINT_SIZE + entry] ^ pad(times(decodePoint(answer), secret), entry);
}

// ---- The chain ----

/** @param {string} url @param {Hex} address @param {Hex} privateKey */
async function connect(url, address, privateKey) {
  const account = privateKeyToAccount(privateKey);
  const options = { account, transport: viem.http(url, { timeout: PATIENCE_MS }), pollingInterval: POLL_MS };
  const client = viem.createWalletClient({ ...options, cacheTime: 0 }).extend(viem.publicActions);
  const referee = viem.getContract({ address, abi: GAME_ABI, client }).read;
  const rules = viem.getContract({ address: await referee.rules(), abi: RULES_ABI, client }).read;
  /**
   * @type {{ chain_id: number, writable_functions: string[], dealing: { phases: string[] },
   *   enums: { Status: string[], Reason: string[], Seat: string[] } }}
   */
  const manifest = JSON.parse(await referee.appInfo());
  const deckSize = await rules.deckSize();
  return { client, address, privateKey, me: account.address, referee, rules, manifest, deckSize };
}

/** @param {Game} game @param {string} name @returns {Promise<Hex>} */
async function findBot({ client }, name) {
  /** @type {{ bots: Record<string, Hex> }} */
  const { bots } = await client.transport.request({ method: "turngrid_devnet", params: [] });
  if (!bots[name]) throw new Error(`the devnet has no bot "${name}", only ${Object.keys(bots).join(", ")}`);
  return bots[name];
}

/**
 * Sends one of the manifest's writes, and waits for it.
 * @param {Game} game @param {string} name @param {unknown[]} args
 */
async function send({ client, address, manifest }, name, args) {
  const abi = viem.parseAbi(manifest.writable_functions.map((signature) => `function ${signature}`));
  const transaction = await client.writeContract({ address, abi, functionName: name, args, chain: null });
  const receipt = await client.waitForTransactionReceipt({ hash: transaction });
  if (receipt.status !== "success") throw new Error(`${name} reverted in ${transaction}`);
  return receipt;
}

/** @param {Table} table @param {bigint} blockNumber */
async function readAtBlock({ game, id, firstBlock }, blockNumber) {
  const { client, referee, address, manifest } = game;
  const at = { blockNumber };
  const filter = { address, abi: GAME_ABI, args: { id }, fromBlock: firstBlock, toBlock: blockNumber };
  // This comes first: once it says that we are due, the opponent can take no step between the other reads.
  const match = await referee.getMatch([id], at);
  const [deal, state, record, [, endingReason], shows, messages] = await Promise.all([
    referee.dealOf([id], at),
    referee.stateOf([id], at),
    referee.recordOf([id, 0], at),
    referee.endingOf([id], at),
    client.getContractEvents({ ...filter, eventName: "HandsShown", strict: true }),
    client.getContractEvents({ ...filter, eventName: "DeckMessage", strict: true }),
  ]);
  const status = manifest.enums.Status[match.status];
  const phase = manifest.dealing.phases[deal.phase];
  const cards = dealtCards(game, match.playerA, messages.filter((log) => isAfter(log, shows.at(-1))));
  return { match, deal, state, record, shows, cards, status, phase, isEnding: endingReason !== 0 };
}

/**
 * Reads a match at the newest block. While the devnet mines, a read at one block can return the next block's state,
 * so this reads again if a block arrived meanwhile, or if the logs lack a message that the game has recorded.
 * @param {Table} table
 */
async function readPosition(table) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; ) {
    const blockNumber = await table.game.client.getBlockNumber();
    const position = await readAtBlock(table, blockNumber);
    const isCurrent = (await table.game.client.getBlockNumber()) === blockNumber;
    if (isCurrent && matchesRecord(position.cards, position.record)) return position;
  }
  throw new Error(`the node's answers about match ${table.id} never agreed with each other`);
}

// ---- The deck ----

/** @param {LogPlace} log @param {LogPlace} [other] */
function isAfter(log, other) {
  if (!other) return true;
  return log.blockNumber === other.blockNumber ? log.logIndex > other.logIndex : log.blockNumber > other.blockNumber;
}

/** The number of bytes that a seat sends for a card. @param {number} seat @param {number} place @param {Game} game */
function bytesPerCard(seat, place, { deckSize }) {
  if (seat === SEAT_B) return place === SEAT_B ? POINT_SIZE : 1;
  return [0, POINT_SIZE + deckSize, 1][place];
}

/**
 * Gives each card its part of a message.
 * @param {Game} game @param {Card[]} cards @param {number} seat @param {Hex} message
 */
function splitMessage(game, cards, seat, message) {
  const unread = [...viem.hexToBytes(message)];
  for (const card of cards) card.sent[seat] = Uint8Array.from(unread.splice(0, bytesPerCard(seat, card.place, game)));
}

/**
 * Returns the cards that B has asked for in this hand.
 * @param {Game} game @param {Hex} playerA @param {{ args: { player: Hex, places: Hex, message: Hex } }[]} messages
 */
function dealtCards(game, playerA, messages) {
  /** @type {Card[]} */
  const cards = [];
  for (const { args } of messages) {
    const seat = args.player === playerA ? SEAT_A : SEAT_B;
    const places = viem.hexToBytes(args.places);
    if (seat === SEAT_B) places.forEach((place) => cards.push({ index: cards.length, place, sent: [] }));
    splitMessage(game, cards.slice(-places.length), seat, args.message);
  }
  return cards;
}

/** @param {Card[]} cards @param {number} seat */
function runningHash(cards, seat) {
  let running = 0n;
  for (const { place, sent } of cards.filter((card) => card.sent[seat]?.length)) {
    const packed = viem.encodePacked(["uint192", "uint8", "bytes"], [running, place, viem.toHex(sent[seat])]);
    running = low192(BigInt(viem.keccak256(packed)));
  }
  return viem.toHex(running, { size: 24 });
}

/** Whether the logs had every message that the game received. @param {Card[]} cards @param {Hex} record */
function matchesRecord(cards, record) {
  const expected = cards.length ? viem.concat([runningHash(cards, SEAT_A), runningHash(cards, SEAT_B)]) : "0x";
  return record.slice(0, 2 + 96) === expected;
}

/** B's message, which starts a deal. @param {Table} table @param {Position} position */
async function dealAsB(table, position) {
  const { game } = table;
  const keys = ourKeys(table, position);
  const order = shuffle(keys, game.deckSize);
  const dealt = position.cards.length;
  const limit = Math.min(MAX_CARDS_IN_MESSAGE, game.deckSize - dealt, CHAIN_LENGTH - 1 - position.match.totalTurns);
  const places = viem.hexToBytes(await game.rules.cardsDue([position.state, BigInt(limit)]));
  return [...places].flatMap((place, offset) => {
    const index = dealt + offset;
    return place === SEAT_B ? requestEntry(curveSecret(keys, index), order[index]) : [order[index]];
  });
}

/** A's answer to B's last message. @param {Table} table @param {Position} position */
function dealAsA(table, position) {
  const keys = ourKeys(table, position);
  const order = shuffle(keys, table.game.deckSize);
  const unanswered = position.cards.filter(({ place, sent }) => place !== SEAT_A && !sent[SEAT_A]);
  return unanswered.flatMap(({ index, place, sent }) =>
    place === FACE_UP ? [order[sent[SEAT_B][0]]] : answerRequest(curveSecret(keys, index), sent[SEAT_B], order),
  );
}

/** Decodes our own cards from the deck messages. @param {Table} table @param {Position} position @returns {Holding} */
function readHolding(table, position) {
  const keys = ourKeys(table, position);
  const order = shuffle(keys, table.game.deckSize);
  const ours = position.cards.filter(({ place }) => place === table.seat);
  const cards = ours.map(({ index, sent }) =>
    table.seat === SEAT_A ? order[sent[SEAT_B][0]] : openAnswer(curveSecret(keys, index), sent[SEAT_A], order[index]),
  );
  return { word: keys.word, indexes: ours.map(({ index }) => index), cards };
}

/** @param {Game} game @param {number[]} cards */
async function nameCards({ rules }, cards) {
  return (await Promise.all(cards.map((card) => rules.cardName([card])))).join(" ");
}

/**
 * Rebuilds the deck from the two links that a show made public, and throws unless it gives us the cards that we read.
 * @param {Game} game @param {Position} position Our first turn after the show. @param {Holding} holding
 */
async function checkShow(game, { deal: { handLinks }, shows }, { word, indexes, cards }) {
  const show = shows[shows.length - 1];
  const [handA, handB] = handLinks.map((link) => hash(link, word));
  if (handA !== show.args.handA || handB !== show.args.handB) throw new Error("the links do not match the show");
  const [orderA, orderB] = handLinks.map((link) => shuffle({ link, word }, game.deckSize));
  const revealed = indexes.map((index) => orderA[orderB[index]]);
  const names = await nameCards(game, revealed);
  if (revealed.join() !== cards.join()) throw new Error(`the show reveals ${names}, which we did not read`);
  console.log(`    the show reveals ${names}, which agrees`);
}

// ---- Play ----

/** Checks or calls. Put a better strategy here. @param {Table} table @param {Position} position */
async function chooseMove(table, position) {
  const { link, word } = ourKeys(table, position);
  const hand = { random: hash(link, word), cards: readHolding(table, position).cards, hidden: [] };
  const move = Math.min(...(await table.game.rules.movesFor([position.state, hand]))); // A move is our whole bet.
  console.log(`    ${await table.game.rules.moveName([position.state, move])}`);
  return move;
}

/** The write that the phase asks of us. @param {Table} table @param {Position} position @returns {Promise<Call>} */
async function dueCall(table, position) {
  const { totalTurns, board } = position.match;
  switch (position.phase) {
    case "Commit":
      return ["commit", table.rollChain[0], table.handChain[0]];
    case "Reveal":
      return ["reveal", nextLink(table.rollChain, position.deal.rollLinks[table.seat])];
    case "Deal": {
      const message = table.seat === SEAT_A ? dealAsA(table, position) : await dealAsB(table, position);
      return ["dealCards", viem.toHex(Uint8Array.from(message)), totalTurns, board];
    }
    case "Move":
      return ["submitMoveAt", await chooseMove(table, position), totalTurns, board, viem.zeroHash];
    case "Show":
      return ["showHand", ourKeys(table, position).link];
    case "Audit":
      return ["audit"];
    default:
      throw new Error(`hold'em has no phase ${position.phase}`);
  }
}

/** Waits until the match is over, or something is due from us. @param {Table} table */
async function waitForTurn(table) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const position = await readPosition(table);
    const isDue = position.phase === "Audit" || position.match.currentTurn === table.game.me;
    if (position.status === "Active" ? isDue : position.status !== "Open") return position;
  }
  throw new Error(`the bot did not act in match ${table.id} for ${PATIENCE_MS / 1000} seconds`);
}

/** Sends what is due, and returns the position at our next turn. @param {Table} table @param {Position} position */
async function takeTurn(table, position) {
  const [name, ...args] = await dueCall(table, position);
  await send(table.game, name, [table.id, ...args]).catch(async (error) => {
    // The opponent may have finished the audit first.
    if (name !== "audit" || (await readPosition(table)).phase === "Audit") throw error;
  });
  return waitForTurn(table);
}

/** Plays up to the next show, and checks our cards against it. @param {Table} table @param {number} number */
async function playHand(table, number) {
  let position = await waitForTurn(table);
  /** @type {Holding | undefined} */
  let holding;
  while (position.status === "Active" && position.shows.length < number) {
    if (!holding && ["Move", "Show"].includes(position.phase)) {
      holding = readHolding(table, position);
      console.log(`  Hand ${number}: our cards are ${await nameCards(table.game, holding.cards)}`);
    }
    position = await takeTurn(table, position);
  }
  if (!holding || position.shows.length < number) {
    throw new Error(`hand ${number} had no show: ${describeResult(table, position)}`);
  }
  await checkShow(table.game, position, holding);
}

/** Resigns if the match is still going, and follows it through its closing audit. @param {Table} table */
async function finishMatch(table) {
  let position = await waitForTurn(table);
  if (position.status === "Active" && !position.isEnding) {
    await send(table.game, "resignAt", [table.id, position.match.totalTurns, position.match.board]);
    position = await waitForTurn(table);
  }
  while (position.status === "Active") position = await takeTurn(table, position);
  console.log(`  Result: ${describeResult(table, position)}`);
  const { reason, winner } = position.match;
  const isCheat = table.game.manifest.enums.Reason[reason] === "Cheating" && winner !== table.game.me;
  if (isCheat) throw new Error("the audit found us cheating");
}

/** @param {Table} table @param {Position} position */
function describeResult({ game }, { match }) {
  const result = match.winner === viem.zeroAddress ? "no winner" : match.winner === game.me ? "won" : "lost";
  return `${result} (${game.manifest.enums.Reason[match.reason]})`;
}

/** @param {Game} game @param {viem.TransactionReceipt} offer @returns {Promise<Table>} */
async function takeSeat(game, offer) {
  const [{ args }] = viem.parseEventLogs({ abi: GAME_ABI, eventName: "GameCreated", logs: offer.logs });
  const { playerA } = await game.referee.getMatch([args.id]);
  const seating = { game, id: args.id, seat: playerA === game.me ? SEAT_A : SEAT_B, firstBlock: offer.blockNumber };
  return { ...seating, rollChain: makeChain(seating, ROLL_CHAIN), handChain: makeChain(seating, HAND_CHAIN) };
}

/** Returns the match's id. @param {Game} game @param {viem.TransactionReceipt} offer @param {number} hands */
async function playMatch(game, offer, hands) {
  const table = await takeSeat(game, offer);
  console.log(`Match ${table.id}, seat ${game.manifest.enums.Seat[table.seat]}`);
  for (let number = 1; number <= hands; number++) await playHand(table, number);
  await finishMatch(table);
  return table.id;
}

function readArguments() {
  const [url, address = "", count] = process.argv.slice(2);
  const { PRIVATE_KEY: privateKey, BOT: botName = "steady" } = process.env;
  const hands = Number(count);
  const isCount = Number.isInteger(hands) && hands >= 1 && hands <= HANDS_IN_MATCH;
  if (!viem.isAddress(address) || !viem.isHex(privateKey) || !isCount) {
    throw new Error("usage: PRIVATE_KEY=0x... node cards-agent.mjs NODE_URL GAME_ADDRESS HANDS (1 to 10)");
  }
  return { url, address, privateKey, botName, hands };
}

async function main() {
  const { url, address, privateKey, botName, hands } = readArguments();
  const game = await connect(url, address, privateKey);
  const challenge = await send(game, "issueChallenge", [await findBot(game, botName), viem.zeroHash]);
  const id = await playMatch(game, challenge, hands);
  await playMatch(game, await send(game, "rematch", [id, viem.zeroHash]), hands);
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
