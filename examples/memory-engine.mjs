// An engine for ConnectFour and Goofspiel that learns from `memory.matches` alone, and writes no notes:
// turngrid compare 'mine=engine:node examples/memory-engine.mjs' 'mine=engine:node examples/memory-engine.mjs' --forget --game Goofspiel
import { readFileSync } from "node:fs";

/** @typedef {{ seat: string, result: string, history: string[] | null, movers: string[] }} PastMatch */
/** @type {{ request: string, game: { name: string }, seat: string, history: string[], legal_move_names: string[],
 *   board: number[], columns: number, rows: number, match_id: number, memory: { matches: PastMatch[] } }} */
const { request, game, seat, history, legal_move_names: legal, board, columns, rows, match_id, memory } = JSON.parse(
  readFileSync(0, "utf8"),
);

/** A card that is kept can still be put to its best use, so it counts for a little more. */
const THRIFT = 1.1;

const numberOf = (/** @type {string} */ name) => Number(name.match(/\d+/));
const sum = (/** @type {number[]} */ values) => values.reduce((total, value) => total + value, 0);
const bestBy = (/** @type {(name: string) => number} */ worth) => legal.reduce((best, name) => (worth(name) > worth(best) ? name : best));

/** A rival that never varies loses the same way twice. */
function repeatAWin() {
  const isSoFar = (/** @type {PastMatch} */ past) => history.every((move, turn) => past.history?.[turn] === move);
  return memory.matches.find((past) => past.seat === seat && past.result === "won" && isSoFar(past))?.history?.[history.length];
}

/** Wins, or blocks, or else tries something new. */
function connectFour() {
  const [mine, theirs] = seat === "A" ? [1, 2] : [2, 1];
  const at = (/** @type {number} */ x, /** @type {number} */ y) => (x >= 0 && x < columns ? board[y * columns + x] : undefined);
  const makesFour = (/** @type {number} */ x, /** @type {number} */ y, /** @type {number} */ piece) =>
    [[1, 0], [0, 1], [1, 1], [1, -1]].some(([dx, dy]) => {
      const run = (/** @type {number} */ sign) => [1, 2, 3, 4].findIndex((n) => n > 3 || at(x + sign * n * dx, y + sign * n * dy) !== piece);
      return run(1) + run(-1) >= 3;
    });
  const worth = (/** @type {string} */ name) => {
    const x = Number(name);
    const y = Array.from({ length: rows }, (_, row) => at(x, row)).lastIndexOf(0);
    const whim = Math.sin(match_id * 131 + history.length * 17 + x * 7919);
    return 1000 * +makesFour(x, y, mine) + 100 * +makesFour(x, y, theirs) + whim;
  };
  return bestBy(worth);
}

/** Each round of a match of Goofspiel: the prize, the rival's bid, and the cards that it had spent.
 * @param {string[]} names @param {string} side */
function roundsOf(names, side) {
  const [prizes, bids] = [0, side === "A" ? 2 : 1].map((place) => names.filter((_, turn) => turn % 3 === place).map(numberOf));
  return prizes.map((prize, round) => ({ prize, bid: bids[round], spent: bids.slice(0, round) }));
}

/** Bids what pays best against the rival's past bids, if the rest of the hand then goes to the other prizes in order. */
function goofspiel() {
  const [rounds, past] = [roundsOf(history, seat), memory.matches.flatMap((match) => roundsOf(match.history ?? [], match.seat))];
  const { prize, spent } = rounds[rounds.length - 1];
  const suit = Array.from({ length: 13 }, (_, index) => index + 1);
  const [deck, theirs] = [suit.filter((card) => rounds.every((round) => round.prize !== card)), suit.filter((card) => !spent.includes(card))];
  const gain = (/** @type {number} */ stake, /** @type {number} */ card) => {
    const seen = past.filter((round) => round.prize === stake);
    const likings = theirs.map((it) => (0.05 + seen.filter(({ bid }) => bid === it).length) / (0.6 + seen.filter((round) => !round.spent.includes(it)).length));
    return (stake * sum(theirs.map((it, index) => Math.sign(card - it) * likings[index]))) / sum(likings);
  };
  const later = (/** @type {string} */ name) => sum(legal.filter((other) => other !== name).map((other, index) => gain(deck[index], numberOf(other))));
  return bestBy((name) => gain(prize, numberOf(name)) + THRIFT * later(name));
}

const choose = () => (game.name === "Goofspiel" ? goofspiel() : (repeatAWin() ?? connectFour()));
console.log(JSON.stringify(request === "move" ? { move: choose() } : {}));
