// Translates clicks and key presses on the board into a click on the matching move's button.
import { onUpdate } from "../live.js";
import { all, onClick, one } from "../page.js";

/** The cells clicked so far, and the moves that there were to choose from. */
let picked = { cells: /** @type {number[]} */ ([]), among: "" };
/** The only cell in the tab order. @type {number | undefined} */
let tabStop;
const dialog = /** @type {HTMLDialogElement} */ (one("#promotion"));

/** The visitor's legal moves that begin with these cells, each with the cells that its next click may be on.
 * @param {number[]} cells */
function movesAfter(cells) {
  const buttons = all("[data-for]:not([hidden]) [data-clicks]:enabled");
  const moves = buttons.map((button) => ({ button, clicks: /** @type {number[][]} */ (JSON.parse(button.dataset.clicks ?? "")) }));
  const fitting = moves.filter(({ clicks }) => cells.every((cell, index) => clicks[index]?.includes(cell)));
  return fitting.map(({ button, clicks }) => ({ button, next: clicks.at(cells.length) }));
}

/** In the middle of a turn, selects the only piece that can keep moving. */
function forcedCells() {
  const [first] = movesAfter([]).map(({ next }) => next?.[0]);
  if (first === undefined || all("[data-goes-on]").length === 0) return [];
  const moves = movesAfter([first]);
  return moves.length === movesAfter([]).length && moves.every(({ next }) => next) ? [first] : [];
}

function showChoices() {
  const firsts = movesAfter([]);
  const among = firsts.map(({ button }) => button.id).join();
  if (among !== picked.among) {
    picked = { cells: forcedCells(), among };
    dialog.close();
  }
  const moves = movesAfter(picked.cells);
  firsts.forEach(({ button }) => (button.hidden = !moves.some((move) => move.button === button)));
  const entry = tabStop ?? picked.cells[0] ?? moves.find(({ next }) => next)?.next?.[0] ?? 0;
  for (const square of all("[data-cell]")) {
    const cell = Number(square.dataset.cell);
    const isNext = moves.some(({ next }) => next?.includes(cell));
    square.setAttribute("aria-disabled", String(!isNext && !firsts.some(({ next }) => next?.includes(cell))));
    square.tabIndex = cell === entry ? 0 : -1;
    square.toggleAttribute("data-target", isNext && picked.cells.length > 0);
    square.ariaPressed = picked.cells.includes(cell) ? "true" : null;
  }
}

/** @param {number} cell */
function pick(cell) {
  const attempts = picked.cells.includes(cell) ? [] : [[...picked.cells, cell], [cell]];
  tabStop = cell;
  picked.cells = attempts.find((cells) => movesAfter(cells).length > 0) ?? forcedCells();
  showChoices();
  const moves = movesAfter(picked.cells);
  if (picked.cells.length === 0 || moves.some(({ next }) => next)) return;
  if (moves.length === 1) moves[0].button.click();
  else askWhich(moves.map(({ button }) => button));
}

/** Several moves may fit the same clicks, as a pawn's promotions do. @param {HTMLElement[]} buttons */
function askWhich(buttons) {
  const havePiecesThatDiffer = new Set(buttons.map((button) => button.dataset.piece)).size === buttons.length;
  const option = (/** @type {string | null | undefined} */ textContent, value = "") => Object.assign(document.createElement("button"), { textContent, value });
  const options = buttons.map((button) => option(havePiecesThatDiffer ? button.dataset.piece : button.textContent, button.id));
  one("form", dialog).replaceChildren(...options, option("Cancel"));
  dialog.returnValue = "";
  dialog.showModal();
}

dialog.addEventListener("close", () => {
  picked.cells = forcedCells();
  showChoices();
  if (dialog.returnValue) document.getElementById(dialog.returnValue)?.click();
});

onClick("[data-cell]", (square) => pick(Number(square.dataset.cell)));

document.addEventListener("keydown", (event) => {
  const { key, target, altKey, metaKey } = event;
  if (!(target instanceof SVGElement && target.dataset.cell) || altKey || metaKey) return;
  const [cell, columns] = [Number(target.dataset.cell), Number(one("#board").dataset.columns)];
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, Enter: 0, " ": 0 }[key];
  if (step === undefined) return;
  event.preventDefault();
  if (step === 0) return pick(cell);
  const next = cell + (target.closest(".flipped") ? -step : step);
  const staysInRow = Math.abs(step) === columns || Math.floor(next / columns) === Math.floor(cell / columns);
  const square = staysInRow ? document.getElementById(`cell-${next}`) : null;
  if (square) tabStop = next;
  showChoices();
  square?.focus();
});

export const followChoices = () => onUpdate(showChoices);
