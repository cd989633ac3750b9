// Asks which move is meant when several fit the same clicks, as a pawn's promotions do.
import { one } from "../page.js";
import { pieceOf } from "./controls.js";

const GAP_PX = 16;

const dialog = () => /** @type {HTMLDialogElement | undefined} */ (one("#promotion"));

/** @param {string | null | undefined} textContent @param {string} value */
const option = (textContent, value) => Object.assign(document.createElement("button"), { textContent, value });

/** @param {HTMLElement} button */
function pieceOption(button) {
  const piece = pieceOf(Number(button.dataset.piece));
  const icon = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  icon.setAttribute("viewBox", "-5 -5 10 10");
  icon.append(...piece.cloneNode(true).childNodes);
  const name = piece.getAttribute("aria-label");
  const chooser = Object.assign(option("", button.id), { ariaLabel: name, title: name });
  chooser.append(icon);
  return chooser;
}

/** Resolves to the id of the chosen button, or to "" if the visitor cancels.
 * @param {HTMLElement[]} buttons @param {Element} cell the one that was clicked last @returns {Promise<string>} */
export function askWhich(buttons, cell) {
  const asker = dialog();
  if (!asker) return Promise.resolve("");
  const havePiecesThatDiffer = new Set(buttons.map((button) => button.dataset.piece)).size === buttons.length;
  const options = buttons.map((button) => (havePiecesThatDiffer && button.dataset.piece ? pieceOption(button) : option(button.dataset.name, button.id)));
  one("form", asker).replaceChildren(...options, option("Cancel", ""));
  asker.returnValue = "";
  asker.showModal();
  // It opens clear of the cell, so that a second tap there chooses nothing.
  const { top, bottom, left, width } = cell.getBoundingClientRect();
  const fitsBelow = bottom + GAP_PX + asker.offsetHeight <= innerHeight;
  asker.style.top = `${fitsBelow ? bottom + GAP_PX : top - GAP_PX - asker.offsetHeight}px`;
  asker.style.left = `${Math.max(0, Math.min(left + (width - asker.offsetWidth) / 2, innerWidth - asker.offsetWidth))}px`;
  return new Promise((resolve) => asker.addEventListener("close", () => resolve(asker.returnValue), { once: true }));
}

export const stopAsking = () => dialog()?.close();
