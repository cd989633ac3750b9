// Makes an app's first call, and checks the result against the manifest, as `turngrid inspect` does.
import { account, copy, main, one, request } from "./page.js";
import { send, sign } from "./wallet.js";

/** @typedef {{result: unknown, is_expected: boolean}} Reading */

const contract = () => main.dataset.app ?? "";
/** An account that has never called anything. */
const UNUSED_ACCOUNT = `0x${"5".repeat(40)}`;

/** A body of the first call's section, for the visitor's account. @param {string} id */
const bodyOf = (id) => JSON.parse((one(`#${id}`).dataset.body ?? "").replaceAll('"$CALLER_ACCOUNT"', `"${account()}"`));

/** What the manifest's read gives for an account. It may fail before the call. @param {string | null} caller */
const check = (caller) => request(`/v1/apps/${contract()}/verification/${caller}`).catch((error) => ({ result: error.message, is_expected: false }));

/** @param {(string | Node)[]} words */
function say(...words) {
  const verdict = one("#verdict");
  const line = document.createElement("span");
  line.append(...words);
  verdict.replaceChildren(line);
  verdict.hidden = false;
  verdict.scrollIntoView({ block: "nearest" });
}

/** What a call and the reads around it prove.
 * @param {boolean} hasEvent @param {Reading} before @param {Reading} after @param {boolean} wasUnused */
function verdictOn(hasEvent, before, after, wasUnused) {
  const result = JSON.stringify(after.result);
  if (!hasEvent) return `Not verified: the app did not emit the event that its manifest expects. The result is ${result}.`;
  if (before.is_expected && after.is_expected) return `The result is ${result}, as it was before the call, so it does not show the call's effect.`;
  if (after.is_expected) return `Verified: the result is ${result}.`;
  if (!wasUnused) return `The result is ${result}. The manifest says what to expect only for a new account.`;
  return `Not verified: the result is ${result}.`;
}

/** @param {HTMLElement} button */
export async function makeFirstCall(button) {
  const [before, unused] = await Promise.all([check(account()), check(UNUSED_ACCOUNT)]);
  const wasUnused = JSON.stringify(before.result) === JSON.stringify(unused.result);
  if (!wasUnused && button.dataset.firstCall !== "anyway") {
    const anyway = Object.assign(document.createElement("button"), { textContent: "Send the call anyway" });
    anyway.dataset.firstCall = "anyway";
    const results = `${JSON.stringify(before.result)} for your account, and ${JSON.stringify(unused.result)} for a new one`;
    return say(`Nothing was sent. The manifest's read already gives ${results}, so it cannot check a first call. `, anyway);
  }
  const { block, events } = await send(bodyOf("call"));
  const own = events.filter(({ address }) => address.toLowerCase() === contract().toLowerCase());
  const hasEvent = own.some(({ topics }) => topics[0] === one("#first-call").dataset.event);
  const verdict = verdictOn(hasEvent, before, await check(account()), wasUnused);
  const id = own.find(({ name }) => name === "GameCreated")?.args.gameId;
  const link = Object.assign(document.createElement("a"), { href: `/apps/${contract()}/matches/${id}`, textContent: `Go to match ${id}` });
  const names = own.map(({ name }) => name ?? "an event").join(", ") || "no event";
  say(`Mined in block ${block} as ${account()}: ${names}. ${verdict} `, id ? link : "");
}

/** @param {HTMLElement} button @param {string} route */
export async function copyCommand(button, route) {
  const body = JSON.stringify(route === "call" ? await sign(bodyOf(route)) : bodyOf(route));
  const quoted = `'${body.replaceAll("'", `'\\''`)}'`;
  const textContent = `curl -sS --fail-with-body ${location.origin}/v1/${route} -H 'content-type: application/json' -d ${quoted}`;
  await copy(button, Object.assign(one(`#${route}-command`), { textContent, hidden: false }));
}
