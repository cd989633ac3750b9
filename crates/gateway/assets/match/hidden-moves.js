// Collects a run of hidden moves, such as a whole fleet, so that the visitor can undo them before they are sent.
// The moves stay in this tab, also when it is reloaded. The gateway learns only how many there are.
import { act } from "../actions.js";
import { showPlan } from "../live.js";
import { STORED, all, main, onClick } from "../page.js";
import { own, ownControls, privateView } from "./controls.js";

const storageKey = `${STORED.hiddenMoves}-${main.dataset.app}-${all("#replay")[0]?.dataset.match}`;

/** The moves so far, and the turn that they are for. @type {{turn: string, moves: number[]}} */
let plan = JSON.parse(sessionStorage.getItem(storageKey) ?? "null") ?? { turn: "", moves: [] };

export const plannedMoves = () => (ownControls()?.dataset.hiding === plan.turn ? plan.moves : []);

export function showHiddenPlan() {
  for (const button of own("#send-hidden")) {
    button.dataset.args = JSON.stringify(JSON.parse(button.dataset.args ?? "").with(1, plannedMoves()));
    button.hidden = plannedMoves().length !== Number(ownControls()?.dataset.planned);
  }
}

const fetchPlannedPage = () => showPlan(new URLSearchParams({ hidden: String(plan.moves.length), at: plan.turn }).toString());

/** Shows the moves that were chosen before a reload. If the gateway is away, the page's next update shows them. */
export function resumeHiddenPlan() {
  if (plannedMoves().length > 0) fetchPlannedPage().catch(() => {});
}

/** @param {HTMLElement} button @param {(moves: number[]) => number[] | Promise<number[]>} change */
function changePlan(button, change) {
  const turn = ownControls()?.dataset.hiding ?? "";
  act(button, async () => {
    plan = { turn, moves: await change(plannedMoves()) };
    sessionStorage.setItem(storageKey, JSON.stringify(plan));
    await fetchPlannedPage();
  });
}

/** Chooses the rest of the moves, or all of them again if none is left. @param {number[]} chosen */
async function completeAtRandom(chosen) {
  const choicesAfter = async (/** @type {number[]} */ moves) => (await privateView(moves))?.choices ?? [];
  const moves = (await choicesAfter(chosen)).length > 0 ? [...chosen] : [];
  for (let choices = await choicesAfter(moves); choices.length > 0; choices = await choicesAfter(moves)) {
    const [random] = crypto.getRandomValues(new Uint32Array(1));
    moves.push(choices[random % choices.length].move);
  }
  return moves;
}

onClick("[data-hides]:not([data-barred])", (button) => changePlan(button, (moves) => [...moves, Number(button.dataset.move)]));
onClick("[data-unhide]", (button) => changePlan(button, (moves) => moves.slice(0, -1)));
onClick("[data-hide-at-random]", (button) => changePlan(button, completeAtRandom));
