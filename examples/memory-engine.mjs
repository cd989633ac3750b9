// An engine for ConnectFour and Goofspiel that learns from `memory.matches` alone, and writes no notes:
// turngrid compare 'mine=engine:node examples/memory-engine.mjs' 'mine=engine:node examples/memory-engine.mjs' --forget --game Goofspiel
import { readFileSync } from "node:fs";

/** @typedef {{ seat: string, result: string, history: string[] | null, movers: string[] }} PastMatch */
/** @type {{ request: string, game: { name: string }, seat: string, history: string[], legal_move_names: string[],
 *   board: number[], columns: number, rows: number, match_id: number, memory: { matches: PastMatch[] } }} */
const { request, game, seat, history, legal_move_names: legal, board, columns, rows, match_id, memory } = JSON.parse(
  readFileSync(0, "utf8"),
);

/** A rival that never varies loses the same way twice. */
function repeatAWin() {
  const isSoFar = (/** @type {PastMatch} */ past) => history.every((move, turn) => past.history?.[turn] === move);
  return memory.matches.find((past) => past.seat === seat && past.result === "won" && isSoFar(past))?.history?.[history.length];
}

/** Wins, or blocks, or else plays near the middle without setting the rival up. */
function connectFour() {
  const [mine, theirs] = seat === "A" ? [1, 2] : [2, 1];
  const at = (/** @type {number} */ x, /** @type {number} */ y) => (x >= 0 && x < columns ? board[y * columns + x] : undefined);
  const makesFour = (/** @type {number} */ x, /** @type {number} */ y, /** @type {number} */ piece) =>
    y >= 0 && [[1, 0], [0, 1], [1, 1], [1, -1]].some(([dx, dy]) => {
      const run = (/** @type {number} */ sign) => [1, 2, 3, 4].findIndex((n) => n > 3 || at(x + sign * n * dx, y + sign * n * dy) !== piece);
      return run(1) + run(-1) >= 3;
    });
  const worth = (/** @type {string} */ name) => {
    const x = Number(name) - 1;
    const y = Array.from({ length: rows }, (_, row) => at(x, row)).lastIndexOf(0);
    const whim = Math.sin(match_id * 131 + history.length * 17 + x * 7919) * 2;
    return 1000 * +makesFour(x, y, mine) + 100 * +makesFour(x, y, theirs) - 20 * +makesFour(x, y - 1, theirs) - Math.abs(x - 3) + whim;
  };
  return legal.reduce((best, name) => (worth(name) > worth(best) ? name : best));
}

/** Just outbids what the rival has paid for this prize before, or gives it up cheaply. With no past, it pays its worth. */
function goofspiel() {
  const number = (/** @type {string} */ name) => Number(name.match(/\d+/));
  const [prize, cards] = [history[history.length - 1], legal.map(number).sort((a, b) => a - b)];
  const theirBid = (/** @type {string} */ side) => (side === "A" ? 2 : 1);
  const spent = history.filter((_, turn) => turn % 3 === theirBid(seat));
  const bids = memory.matches.flatMap(({ history: past, seat: side }) => past?.[past.findIndex((name, turn) => turn % 3 === 0 && name === prize) + theirBid(side)] ?? []);
  const count = (/** @type {string} */ bid) => bids.filter((other) => other === bid).length;
  const likeliest = bids.filter((bid) => !spent.includes(bid)).sort((a, b) => count(b) - count(a))[0];
  const needed = likeliest ? number(likeliest) + 1 : number(prize);
  const card = cards.find((it) => it >= needed && it <= number(prize) + 4) ?? cards[0];
  return legal.find((name) => number(name) === card);
}

const choose = () => (game.name === "Goofspiel" ? goofspiel() : (repeatAWin() ?? connectFour()));
console.log(JSON.stringify(request === "move" ? { move: choose() } : {}));
