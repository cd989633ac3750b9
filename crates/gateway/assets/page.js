// Helpers for the DOM, browser storage and requests to the gateway.

/** @param {string} selector @param {ParentNode} root @returns {HTMLElement[]} */
export const all = (selector, root = document) => Array.from(root.querySelectorAll(selector));

/** For an element that is sure to be there. @param {string} selector @param {ParentNode} root */
export const one = (selector, root = document) => all(selector, root)[0];

/** The keys in the browser's storage. Each has a version and a prefix, since other programs may have used the same origin. */
export const STORED = {
  key: "turngrid-v1-key",
  account: "turngrid-v1-account",
  sentMove: "turngrid-v1-sent-move",
  draft: "turngrid-v1-draft",
  closedNotices: "turngrid-v1-closed-notices",
  hiddenMoves: "turngrid-v1-hidden-moves",
};

export const main = one("main");

/** The visitor's call account, once it has acted in any tab. */
export const account = () => localStorage.getItem(STORED.account);

const ATTEMPT_MS = 10_000;
const RETRY_LIMIT_MS = 60_000;
const PAUSE_MS = 1000;

/** @param {number} ms */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** An error response from the gateway, with the name of the contract's custom error if there was a revert. */
export class Refusal extends Error {
  /** @param {{message: string, code?: string, revert?: {name: string}}} problem */
  constructor({ message, code, revert }) {
    super(message);
    this.code = code;
    this.revert = revert?.name;
  }
}

/** Whether a call was refused because it needs more gas than the gateway pays for one call. @param {unknown} error */
export const needsTooMuchGas = (error) => error instanceof Refusal && error.code === "over_gas_limit";

/** A GET, or a POST of a body. Every route is idempotent, so it retries while no answer comes or the gateway is busy.
 * @param {string} path @param {object} [body] @returns {Promise<any>} */
export async function request(path, body) {
  const post = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  for (const until = performance.now() + RETRY_LIMIT_MS; ; await pause(PAUSE_MS)) {
    const response = await fetch(path, { ...post, signal: AbortSignal.timeout(ATTEMPT_MS) }).catch(() => undefined);
    const answer = await response?.json().catch(() => undefined);
    if (response?.ok && answer) return answer;
    const isTemporary = !response || !answer || [429, 502, 503, 504].includes(response.status);
    if (isTemporary && performance.now() < until) continue;
    if (answer) throw new Refusal(answer.error);
    throw new Error("The gateway is not answering. What you did may still go through: see what the page shows once it is back.");
  }
}

/** Puts a text on the clipboard. Where the browser gives none, as without HTTPS, the selection is left for the person to copy.
 * @param {HTMLElement} button @param {HTMLElement} source */
export async function copy(button, source) {
  getSelection()?.selectAllChildren(source);
  const copied = await navigator.clipboard?.writeText(source.textContent ?? "").then(() => true, () => false);
  button.textContent = copied ? "Copied" : "Selected: now copy it";
}

/** Calls a function with the element that was clicked, if there is one that fits.
 * @param {string} selector @param {(element: HTMLElement, event: MouseEvent) => unknown} handle */
export function onClick(selector, handle) {
  document.addEventListener("click", (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element) handle(/** @type {HTMLElement} */ (element), event);
  });
}
