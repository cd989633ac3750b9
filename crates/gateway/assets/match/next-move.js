// While the visitor's own roll is on its way, its buttons stay where they were. A click on one is played once the roll
// is in, unless the roll has ended the turn.
import { showProblem } from "../actions.js";
import { decorate } from "../live.js";
import { onClick } from "../page.js";
import { moveButtons, own, ownControls } from "./controls.js";

/** A second click that comes sooner than this is a slip of the finger. */
const DOUBLE_CLICK_MS = 250;

/** The move that led to the roll, and the name of the move to play next.
 * @type {{id: string, turn: string | undefined, clickedAt: number, next?: string} | undefined} */
let rolling;

export function playNextMove() {
  const isSameTurn = rolling?.turn !== undefined && ownControls()?.dataset.turn === rolling.turn;
  const buttons = moveButtons();
  if (!rolling || (isSameTurn && buttons.length === 0)) return;
  const { id, next } = rolling;
  rolling = undefined;
  own("[data-next-choices]").forEach((row) => row.replaceChildren());
  // If the same button is back, its move has failed, and the visitor has been told why.
  if (!next || buttons.some((button) => button.id === id)) return;
  const button = buttons.find(({ dataset }) => isSameTurn && dataset.name === next);
  if (button) return button.click();
  showProblem(`“${next}” was not played, because the roll ${isSameTurn ? "ruled it out" : "ended your turn"}.`);
}

onClick("[data-rolls]", (button) => {
  rolling = { id: button.id, turn: ownControls()?.dataset.turn, clickedAt: performance.now() };
  const copies = own(".choices > [data-move][data-clicks='[]']:not([data-barred])").map(({ dataset: { name } }) => {
    const copy = Object.assign(document.createElement("button"), { textContent: name, ariaPressed: "false" });
    copy.dataset.next = name;
    return copy;
  });
  own("[data-next-choices]").forEach((row) => row.replaceChildren(...copies));
  decorate();
});

onClick("[data-next]", (button) => {
  if (!rolling || performance.now() - rolling.clickedAt < DOUBLE_CLICK_MS) return;
  rolling.next = button.dataset.next;
  own("[data-next]").forEach((other) => (other.ariaPressed = String(other === button)));
});
