// Sends the visitor's steps that need no choice, in every match and from any page. It follows a long poll, because a
// browser slows the timers of a hidden tab to one a minute.
import { runInOneTab } from "./locks.js";
import { account, one, pause } from "./page.js";

const RETRY_MS = 1000;
/** The longest wait while nothing is due, and while something is. A step that failed is tried again after the latter. */
const IDLE_WAIT_S = 25;
const BUSY_WAIT_S = 5;
const ANSWER_MARGIN_MS = 10_000;

/** @typedef {import("./seat.js").Place} Place */

/** The matches that are being dealt in, and whether there has been news of each meanwhile. @type {Map<string, boolean>} */
const running = new Map();
/** The failures in a row in each match. @type {Map<string, {count: number, text: string}>} */
const failures = new Map();

/** @param {Place} place */
const keyOf = ({ contract, id }) => `${contract} ${id}`;

function showFailures() {
  // One failure may be a race with the opponent, or with another tab.
  const lasting = [...failures.values()].find(({ count }) => count > 1);
  Object.assign(one("#undealt"), { hidden: !lasting, textContent: lasting?.text ?? "" });
}

/** @param {Place} place */
async function sendStepsOf(place) {
  const key = keyOf(place);
  if (running.has(key)) return void running.set(key, true);
  do {
    running.set(key, false);
    try {
      const { seatIn } = await import("./seat.js");
      await seatIn(place).sendDueSteps();
      failures.delete(key);
    } catch (error) {
      const text = `Dealing in match ${place.id} is held up, and will be tried again: ${/** @type {Error} */ (error).message}`;
      failures.set(key, { count: (failures.get(key)?.count ?? 0) + 1, text });
    }
    showFailures();
  } while (running.get(key));
  running.delete(key);
}

/** @param {string} player @param {AbortSignal} stop */
async function follow(player, stop) {
  /** @type {{tag: string, matches: {contract: string, match_id: number, seat: number}[]}} */
  let due = { tag: "", matches: [] };
  while (!stop.aborted) {
    // With no locks, every tab asks, and their long polls would use up the six connections that a browser allows.
    const mayHoldConnection = Boolean(navigator.locks) || !document.hidden;
    if (!mayHoldConnection) await pause(1000 * BUSY_WAIT_S);
    const longestWait = due.matches.length > 0 ? BUSY_WAIT_S : IDLE_WAIT_S;
    const wait = mayHoldConnection ? longestWait : 0;
    const signal = AbortSignal.any([stop, AbortSignal.timeout(1000 * wait + ANSWER_MARGIN_MS)]);
    const response = await fetch(`/v1/due/${player}?known=${due.tag}&wait=${wait}`, { signal }).catch(() => undefined);
    const answer = response?.ok ? await response.json().catch(() => undefined) : undefined;
    if (!answer) {
      due = { tag: "", matches: [] };
      if (!stop.aborted) await pause(RETRY_MS);
      continue;
    }
    due = answer;
    const places = due.matches.map(({ contract, match_id: id, seat }) => ({ contract, id, seat, account: player }));
    for (const key of failures.keys()) {
      if (!places.some((place) => keyOf(place) === key)) failures.delete(key);
    }
    showFailures();
    places.forEach(sendStepsOf);
  }
  failures.clear();
  showFailures();
}

export async function followDueSteps() {
  // A visitor has no account until it first acts, in this tab or another.
  while (!account()) await pause(RETRY_MS);
  runInOneTab("due-steps", (stop) => follow(account() ?? "", stop));
}
