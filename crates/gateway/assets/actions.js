// Runs the visitor's actions one at a time, shows which are pending, and explains a failure in plain words.
import { decorate, onUpdate } from "./live.js";
import { Refusal, all, onClick, one } from "./page.js";

/** A person cannot stop a click sooner than this after seeing the button change. */
const REACTION_MS = 600;
const SWAPPED = "That button changed just as you clicked it, so nothing was done. Click again if you meant it.";
const MOVED_ON = "The match moved on before that arrived, so nothing was done. Look at it, and decide again.";
const GONE = "That is no longer open: somebody else was first, or its time ran out.";
/** @type {Record<string, string>} */
const ADVICE = {
  WrongTurn: MOVED_ON,
  WrongBoard: MOVED_ON,
  WrongPhase: MOVED_ON,
  NotYourTurn: MOVED_ON,
  InvalidMove: MOVED_ON,
  WrongStatus: GONE,
  WrongCreator: GONE,
  DeadlinePassed: GONE,
  RematchStarted: "The rematch has begun already. Follow the link to it at the top of the page.",
  ChallengePending: "You have challenged this player already. Wait for the answer, or withdraw that offer: it is under “Matches”.",
  TooManyMatches: "You have as many matches and offers as one player may. Finish or withdraw one: they are under “Matches”.",
  AlreadyConcluded: "You have reflected on this match already.",
  DeadlineNotPassed: "The clock has not quite run out on the chain. Try again in a moment.",
  SelfPlay: "You cannot play yourself. Choose another opponent.",
  OwnOffer: "This offer is your own. Send its link to an opponent.",
};

/** The actions that are under way, by their keys. @type {Set<string>} */
const pending = new Set();
let queue = Promise.resolve();
/** Where the pointer rests, the label of the last button that was there, and when that replaced another label. */
let pointer = { x: -1, y: -1, label: "", swappedAt: -Infinity };

/** Identifies an action. All moves of one position share a key, so only one can be pending. @param {HTMLElement} control */
const keyOf = ({ id, dataset }) => (dataset.clicks ? id.replace(/-\d+$/, "") : JSON.stringify({ ...dataset }));

function showPending() {
  for (const control of all("[data-call], [data-plan], [data-first-call]")) {
    const buttons = control instanceof HTMLFormElement ? all("button", control) : [control];
    buttons.forEach((button) => button.toggleAttribute("disabled", pending.has(keyOf(control))));
  }
  const textContent = pending.size > 1 ? `Waiting for the chain: ${pending.size} actions…` : "Waiting for the chain…";
  Object.assign(one("#waiting"), { hidden: pending.size === 0, textContent });
  document.body.ariaBusy = pending.size > 0 ? "true" : null;
}

/** @param {Error} error */
function explain(error) {
  if (!(error instanceof Refusal)) return error.message;
  return ADVICE[error.revert ?? ""] ?? `The gateway refused that, and nothing was done: ${error.message}.`;
}

/** @param {string} text */
export function showProblem(text) {
  one("#problem span").textContent = text;
  one("#problem").hidden = false;
}

/** @param {HTMLElement} control @param {() => Promise<void>} action */
export function act(control, action) {
  const key = keyOf(control);
  if (pending.has(key)) return;
  pending.add(key);
  one("#problem").hidden = true;
  decorate();
  queue = queue.then(action).catch((error) => showProblem(explain(error)));
  queue = queue.then(() => {
    pending.delete(key);
    decorate();
  });
}

function labelUnderPointer() {
  const button = document.elementFromPoint(pointer.x, pointer.y)?.closest("button[data-call]");
  return button?.textContent ?? "";
}

/** Notes when an update puts a different action where the visitor was about to click. Only a match's page can. */
function watchPointer() {
  const label = labelUnderPointer();
  if (!label || label === pointer.label) return;
  pointer = { ...pointer, label, swappedAt: pointer.label ? performance.now() : -Infinity };
}

/** @param {PointerEvent} event */
function notePointer({ clientX: x, clientY: y }) {
  if (Math.hypot(x - pointer.x, y - pointer.y) < 12) return;
  pointer = { x, y, label: "", swappedAt: -Infinity };
  pointer.label = labelUnderPointer();
}

/** @param {MouseEvent} event */
function refuseIfSwapped(event) {
  const isByPointer = event.isTrusted && event.detail > 0;
  if (!isByPointer || performance.now() - pointer.swappedAt > REACTION_MS) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  showProblem(SWAPPED);
}

document.addEventListener("pointermove", notePointer);
document.addEventListener("pointerdown", notePointer);
// Scrolling puts other buttons under the pointer, but the visitor does that.
document.addEventListener("scroll", () => (pointer.label = labelUnderPointer()), { capture: true });
document.addEventListener("click", refuseIfSwapped, { capture: true });
onClick("#dismiss", () => (one("#problem").hidden = true));

export function followActions() {
  onUpdate(showPending);
  onUpdate(watchPointer);
}
