// Adds what only the visitor may see: its cards, dice or ships, its sealed move, and which moves its hand allows.
import { decorate } from "../live.js";
import { all, pause } from "../page.js";
import { own, ownControls, pieceOf, privateView } from "./controls.js";
import { plannedMoves } from "./hidden-moves.js";

/** @typedef {NonNullable<Awaited<ReturnType<typeof privateView>>>} View */
/** What the server says of the position on the page.
 * @typedef {object} Facts
 * @property {number} seat
 * @property {number} turn
 * @property {string} board
 * @property {string} phase
 * @property {string} word
 * @property {number} round
 * @property {boolean} isChoiceDue
 * @property {boolean} hasSecretHand false in a round whose hands the server has drawn already
 * @property {{position: {board: string, state: string | null}, cards: number, hidden: number} | null} earlier
 * @property {Record<number, number[]> | null} sealable the cells of each move that the visitor may have sealed */

const RETRY_MS = 1000;

/** The latest view, and the page that it was read for. @type {{key: string, view: View} | undefined} */
let known;
/** The page for which a view is being read. */
let wanted = "";
let problem = "";
/** The visitor's secrets, with its pieces by cell. They stay on the page while the next view is read, so that they do not blink.
 * @type {{round: number, handName: string, cardNames: string[], cells: Map<number, {covers: number, value: number}>}} */
let secret = { round: -1, handName: "", cardNames: [], cells: new Map() };

/** The value that the server drew in a cell. @param {HTMLElement} cell */
const publicValue = (cell) => Number(cell.dataset.public ?? cell.dataset.value);

export function showSecrets() {
  const controls = ownControls();
  if (!controls?.dataset.private) return void (wanted = "");
  /** @type {Facts} */
  const facts = JSON.parse(controls.dataset.private);
  const planned = plannedMoves();
  const key = JSON.stringify([{ ...facts, earlier: null }, planned]);
  if (key !== wanted) read((wanted = key), facts, planned);

  const view = known?.key === key ? known.view : undefined;
  if (view) secret = secretsIn(view, facts);
  const isThisRound = facts.hasSecretHand && secret.round === facts.round;
  all("[data-cell]").forEach((cell) => drawCell(cell, isThisRound));
  showHand(secret.round === facts.round ? secret.handName : "");
  showListedCards(facts.seat, secret.round === facts.round ? secret.cardNames : []);
  showSealedMove(facts, view);
  // The page's hidden moves are for the visitor's plan only once the server has caught up with that plan.
  allowMoves(Number(controls.dataset.planned ?? 0) === planned.length ? view : undefined);
  for (const notice of own("[data-unread]")) {
    Object.assign(notice, { hidden: !problem, textContent: problem && `Your hand cannot be read yet: ${problem}` });
  }
}

/** Reads the view until it is of the position on the page, or the page has moved on.
 * @param {string} key @param {Facts} facts @param {number[]} planned */
async function read(key, facts, planned) {
  for (let attempt = 1; wanted === key; attempt++) {
    try {
      const view = await privateView(planned);
      if (wanted !== key) return;
      problem = "";
      const isOfPage = view?.turn === facts.turn && view.board === facts.board && view.phase === facts.phase;
      if (isOfPage) known = { key, view };
      // The API may not yet call a choice safe that the page does.
      const lacksChoices = facts.isChoiceDue && !view?.choices && own("[data-barred]").length > 0;
      if (isOfPage) decorate();
      if (isOfPage && !lacksChoices) return;
    } catch (error) {
      // One failure may be a race with the gateway's index.
      if (attempt > 1) problem = /** @type {Error} */ (error).message;
      decorate();
    }
    await pause(RETRY_MS);
  }
}

/** @param {View} view @param {Facts} facts */
function secretsIn(view, { earlier, hasSecretHand, round }) {
  const values = earlier ? hasSecretHand && view.cellsAt(earlier.position, earlier) : view.cells;
  const cells = new Map();
  for (const cell of values ? all("[data-cell]") : []) {
    const index = Number(cell.dataset.cell);
    const value = values ? values[index] : undefined;
    if (value !== undefined && value !== publicValue(cell)) cells.set(index, { covers: publicValue(cell), value });
  }
  return { round, handName: view.handName, cardNames: view.cardNames, cells };
}

/** @param {HTMLElement} cell @param {boolean} isThisRound */
function drawCell(cell, isThisRound) {
  const covered = publicValue(cell);
  const piece = isThisRound ? secret.cells.get(Number(cell.dataset.cell)) : undefined;
  const value = piece?.covers === covered ? piece.value : covered;
  if (String(value) === cell.dataset.value) return;
  Object.assign(cell.dataset, { public: covered, value });
  cell.setAttribute("aria-label", `${cell.getAttribute("aria-label")?.split(": ")[0]}: ${pieceOf(value).getAttribute("aria-label")}`);
  cell.querySelector(".holder")?.replaceChildren(...pieceOf(value).cloneNode(true).childNodes);
}

/** A hand that is drawn on the board is also named, but only for screen readers. @param {string} name */
function showHand(name) {
  for (const output of own("[data-hand]")) {
    output.textContent = name;
    output.parentElement?.toggleAttribute("hidden", !name);
    output.parentElement?.classList.toggle("spoken", secret.cells.size > 0);
  }
}

/** Turns up the visitor's own cards in the move list, where only those of the present round are face down.
 * @param {number} seat @param {string[]} names */
function showListedCards(seat, names) {
  for (const [index, card] of all(`#moves [data-dealt-to="${seat}"]`).slice(0, names.length).entries()) {
    const piece = all("#pieces > g").find(({ dataset }) => dataset.symbol === names[index]);
    card.className = piece?.querySelector(".red") ? "small-card red" : "small-card";
    card.textContent = piece?.textContent?.trim() || names[index];
    card.ariaLabel = piece?.getAttribute("aria-label") ?? names[index];
  }
}

/** @param {Facts} facts @param {View | undefined} view */
function showSealedMove({ sealable, earlier }, view) {
  const sealed = sealable && view?.sealedMove;
  if (!sealed) return;
  for (const output of own("[data-sealed]")) {
    output.textContent = sealed.name;
    output.parentElement?.removeAttribute("hidden");
  }
  for (const cell of earlier ? [] : (sealable[sealed.move] ?? [])) document.getElementById(`cell-${cell}`)?.setAttribute("data-sealed", "");
}

/** @param {View | undefined} view */
function allowMoves(view) {
  const allowed = view?.choices?.map(({ move }) => move);
  if (!allowed) return own("[data-hides]").forEach((button) => button.toggleAttribute("data-barred", true));
  for (const button of own("[data-move]")) {
    button.toggleAttribute("data-barred", !allowed.includes(Number(button.dataset.move)));
    // A move that is named after one of the visitor's secret pieces, such as a card, is made by a click on that piece.
    const cells = [...secret.cells].filter(([, { value }]) => pieceOf(value).dataset.symbol === button.dataset.name);
    if (button.dataset.clicks === "[]" && cells.length > 0) button.dataset.clicks = JSON.stringify([cells.map(([cell]) => cell)]);
  }
}
