// Translates clicks and key presses on the board into a click on the matching move's button.
import { all, onClick } from "../page.js";
import { moveButtons, ownControls } from "./controls.js";
import { askWhich, stopAsking } from "./which-move.js";

/** @type {Record<string, [number, number]>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** The cells clicked so far, and the moves that there were to choose from. */
let picked = { cells: /** @type {number[]} */ ([]), among: "" };
/** The only cell in the tab order. @type {number | undefined} */
let tabStop;

/** The visitor's moves on the board that begin with these cells, each with the cells that its next click may be on.
 * @param {number[]} cells */
function movesAfter(cells) {
  const moves = moveButtons().flatMap((button) => {
    /** @type {number[][]} */
    const clicks = JSON.parse(button.dataset.clicks ?? "");
    const orders = "reversible" in button.dataset ? [clicks, clicks.toReversed()] : [clicks];
    return clicks.length > 0 ? orders.map((order) => ({ button, order })) : [];
  });
  const fitting = moves.filter(({ order }) => cells.every((cell, index) => order[index]?.includes(cell)));
  return fitting.map(({ button, order }) => ({ button, next: order.at(cells.length), movesAPiece: order.length > 1 }));
}

/** In the middle of a turn, selects the only piece that can keep moving. */
function forcedCells() {
  const every = movesAfter([]);
  const first = every[0]?.next?.[0];
  if (first === undefined || ownControls()?.dataset.goesOn === undefined) return [];
  const moves = movesAfter([first]);
  return moves.length === every.length && moves.every(({ next }) => next) ? [first] : [];
}

/** The cells between the two ends of a piece that is being placed, if the ends are in one row or one column.
 * @param {number} from @param {number} to */
function cellsBetween(from, to) {
  const [a, b] = [from, to].map((cell) => centreOf(document.getElementById(`cell-${cell}`)));
  const isBetween = (/** @type {number} */ axis, /** @type {number[]} */ at) => (at[axis] - a[axis]) * (at[axis] - b[axis]) < 1;
  if (Math.abs(a[0] - b[0]) > 1 && Math.abs(a[1] - b[1]) > 1) return [];
  return all("[data-cell]").filter((cell) => [0, 1].every((axis) => isBetween(axis, centreOf(cell))));
}

/** @param {Element | null} cell */
function centreOf(cell) {
  const { x, y, width, height } = cell?.querySelector(".ground")?.getBoundingClientRect() ?? new DOMRect();
  return [x + width / 2, y + height / 2];
}

/** The cells that get a dot. Where a whole column can be clicked, those are its pieces or its free cells, and not both.
 * @param {ReturnType<typeof movesAfter>} moves */
function hintsFor(moves) {
  const hasPiece = (/** @type {number} */ cell) => document.getElementById(`cell-${cell}`)?.dataset.value !== "0";
  return new Set(moves.flatMap(({ next = [], movesAPiece }) => next.filter((cell) => next.length === 1 || hasPiece(cell) === movesAPiece)));
}

export function showChoices() {
  const firsts = movesAfter([]);
  const among = firsts.map(({ button }) => button.id).join();
  if (among !== picked.among) {
    picked = { cells: forcedCells(), among };
    stopAsking();
  }
  const moves = movesAfter(picked.cells);
  const [starts, targets] = [firsts, moves].map((some) => new Set(some.flatMap(({ next }) => next ?? [])));
  const placements = picked.cells.length === 1 ? moves.filter(({ button }) => "reversible" in button.dataset) : [];
  const spanned = new Set(placements.flatMap(({ next = [] }) => next.flatMap((end) => cellsBetween(picked.cells[0], end))));
  const hints = hintsFor(firsts);
  const squares = all("[data-cell]");
  const entry = tabStop ?? picked.cells[0] ?? [...targets][0] ?? Number(squares[0]?.dataset.cell);
  for (const square of squares) {
    const cell = Number(square.dataset.cell);
    square.setAttribute("aria-disabled", String(!targets.has(cell) && !starts.has(cell)));
    square.tabIndex = cell === entry ? 0 : -1;
    square.toggleAttribute("data-hint", hints.has(cell));
    square.toggleAttribute("data-target", targets.has(cell) && picked.cells.length > 0);
    square.toggleAttribute("data-spanned", spanned.has(square));
    square.ariaPressed = picked.cells.includes(cell) ? "true" : null;
  }
}

/** @param {HTMLElement | SVGElement} square */
async function pick(square) {
  const cell = Number(square.dataset.cell);
  const attempts = picked.cells.includes(cell) ? [] : [[...picked.cells, cell], [cell]];
  tabStop = cell;
  picked.cells = attempts.find((cells) => movesAfter(cells).length > 0) ?? forcedCells();
  showChoices();
  const moves = movesAfter(picked.cells);
  if (picked.cells.length === 0 || moves.some(({ next }) => next)) return;
  const buttons = [...new Set(moves.map(({ button }) => button))];
  if (buttons.length === 1) return buttons[0].click();
  const chosen = await askWhich(buttons, square);
  picked.cells = forcedCells();
  showChoices();
  document.getElementById(chosen)?.click();
}

/** The nearest cell in a direction on the screen, however the board is turned or divided.
 * @param {Element} from @param {[number, number]} direction */
function neighbour(from, [right, down]) {
  const [x, y] = centreOf(from);
  const candidates = all("[data-cell]").map((cell) => {
    const [dx, dy] = [centreOf(cell)[0] - x, centreOf(cell)[1] - y];
    return { cell, ahead: dx * right + dy * down, aside: Math.abs(dx * down + dy * right) };
  });
  const inSight = candidates.filter(({ ahead, aside }) => ahead > 1 && aside < 0.9 * ahead);
  return inSight.sort((a, b) => a.ahead + 2 * a.aside - (b.ahead + 2 * b.aside)).at(0)?.cell;
}

onClick("[data-cell]", pick);

// A cell that has the focus takes the arrow keys. A click leaves them to the replay.
document.addEventListener("mousedown", (event) => {
  if (!(event.target instanceof Element && event.target.closest("#board"))) return;
  event.preventDefault();
  /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
});

document.addEventListener("keydown", (event) => {
  const { key, target, altKey, metaKey } = event;
  if (!(target instanceof SVGElement && target.dataset.cell) || altKey || metaKey) return;
  const isPress = key === "Enter" || key === " ";
  if (!isPress && !(key in DIRECTIONS)) return;
  event.preventDefault();
  if (isPress) return void pick(target);
  const next = neighbour(target, DIRECTIONS[key]);
  if (next) tabStop = Number(next.dataset.cell);
  showChoices();
  next?.focus();
});
