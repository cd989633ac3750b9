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
const KEPT_CARD_WEIGHT = 1.1;
/** A prior for the opponent's bids: it is counted as having made each bid 0.05 times in 0.6 chances. */
const PRIOR = { bids: 0.05, chances: 0.6 };
const SUIT = Array.from({ length: 13 }, (_, index) => index + 1);
const DIRECTIONS = [[1, 0], [0, 1], [1, 1], [1, -1]];

/** @param {string} name */
const numberOf = (name) => Number(name.match(/\d+/));
/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);
/** The legal move with the highest score. @param {(name: string) => number} score */
const bestBy = (score) => legal.reduce((best, name) => (score(name) > score(best) ? name : best));

/** The next move of a past win that began as this match has. An opponent that never varies loses the same way twice. */
function repeatAWin() {
  const wins = memory.matches.filter((past) => past.seat === seat && past.result === "won");
  const same = wins.find((past) => history.every((move, turn) => past.history?.[turn] === move));
  return same?.history?.[history.length];
}

/** @param {number} x @param {number} y */
const cellAt = (x, y) => (x >= 0 && x < columns ? board[y * columns + x] : undefined);

/** Whether a disc on a cell would complete a line of four. @param {number} x @param {number} y @param {number} disc */
function makesFour(x, y, disc) {
  /** @param {number} dx @param {number} dy */
  function discsTowards(dx, dy) {
    let count = 0;
    while (cellAt(x + (count + 1) * dx, y + (count + 1) * dy) === disc) count++;
    return count;
  }
  return DIRECTIONS.some(([dx, dy]) => discsTowards(dx, dy) + discsTowards(-dx, -dy) >= 3);
}

/** Wins, or blocks, or else tries something new. */
function connectFour() {
  const [mine, theirs] = seat === "A" ? [1, 2] : [2, 1];
  return bestBy((name) => {
    const x = Number(name);
    const y = Array.from({ length: rows }, (_, row) => cellAt(x, row)).lastIndexOf(0);
    // This varies from match to match, and is the same whenever a match is played again.
    const noise = Math.sin(match_id * 131 + history.length * 17 + x * 7919);
    return (makesFour(x, y, mine) ? 1000 : 0) + (makesFour(x, y, theirs) ? 100 : 0) + noise;
  });
}

/** Each round of a match of Goofspiel: the prize, the opponent's bid, and the cards that it had spent.
 * @param {string[]} names a prize, A's bid and B's bid for each round @param {string} ownSeat */
function roundsOf(names, ownSeat) {
  const everyThird = (/** @type {number} */ first) => names.filter((_, turn) => turn % 3 === first).map(numberOf);
  const bids = everyThird(ownSeat === "A" ? 2 : 1);
  return everyThird(0).map((prize, round) => ({ prize, bid: bids[round], spent: bids.slice(0, round) }));
}

/** Bids what pays best against the opponent's past bids, if the rest of the hand then goes to the other prizes in order. */
function goofspiel() {
  const rounds = roundsOf(history, seat);
  const pastRounds = memory.matches.flatMap((match) => roundsOf(match.history ?? [], match.seat));
  const current = rounds[rounds.length - 1];
  const laterPrizes = SUIT.filter((card) => rounds.every(({ prize }) => prize !== card));
  const theirCards = SUIT.filter((card) => !current.spent.includes(card));

  /** How often the opponent has bid a card for a prize, when it held that card. @param {number} card @param {number} prize */
  function frequency(card, prize) {
    const forPrize = pastRounds.filter((round) => round.prize === prize);
    const bids = forPrize.filter(({ bid }) => bid === card).length;
    const chances = forPrize.filter(({ spent }) => !spent.includes(card)).length;
    return (PRIOR.bids + bids) / (PRIOR.chances + chances);
  }

  /** @param {number} prize @param {number} bid */
  function expectedGain(prize, bid) {
    const weights = theirCards.map((card) => frequency(card, prize));
    return (prize * sum(theirCards.map((card, index) => Math.sign(bid - card) * weights[index]))) / sum(weights);
  }

  return bestBy((name) => {
    const kept = legal.filter((other) => other !== name).map(numberOf);
    const laterGain = sum(kept.map((card, index) => expectedGain(laterPrizes[index], card)));
    return expectedGain(current.prize, numberOf(name)) + KEPT_CARD_WEIGHT * laterGain;
  });
}

const choose = () => (game.name === "Goofspiel" ? goofspiel() : (repeatAWin() ?? connectFour()));
console.log(JSON.stringify(request === "move" ? { move: choose() } : {}));
