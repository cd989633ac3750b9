// Finds the visitor's own parts of a match's page.
import { all, main } from "../page.js";

/** The elements that fit a selector, in the parts of the page that are the visitor's. @param {string} selector */
export const own = (selector) => all(`[data-for]:not([hidden]) ${selector}`);

/** The visitor's controls, if the visitor plays in this match. @returns {HTMLElement | undefined} */
export const ownControls = () => all(".controls:not([hidden])")[0];

/** The buttons of the moves that the visitor can make now. */
export const moveButtons = () => own("[data-move]:enabled:not([data-barred])");

/** The visitor's seat, if the visitor is playing a match with dice or secrets on this page. */
export async function ownSeat() {
  const place = ownControls()?.dataset.dealt;
  if (!place) return undefined;
  const { seatIn } = await import("../seat.js");
  return seatIn({ contract: main.dataset.app, ...JSON.parse(place) });
}

/** What only the visitor may see of a match with secrets. It is worked out in the browser.
 * @param {number[]} planned hidden moves that are chosen, and not sent */
export const privateView = async (planned) => (await ownSeat())?.view(planned);

/** The drawing of a cell value, with its name as `aria-label`. @param {number} value */
export function pieceOf(value) {
  const pieces = all("#pieces > g");
  return pieces[value] ?? pieces[0];
}
