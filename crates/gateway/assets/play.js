// Lets the visitor act. The server's markup says which call each control makes, so nothing here knows any game.
import { onUpdate } from "./live.js";
import { STORED, all, main, one, request } from "./page.js";

const NO_NOTE = `0x${"0".repeat(64)}`;
/** A tab that is out of sight hears of no change, and the opponent may be waiting for its link. */
const DEAL_INTERVAL_MS = 5000;
const contract = main.dataset.app ?? "";

/** The visitor's call account, once it has acted. */
let account = localStorage.getItem(STORED.account);
/** The cells clicked so far, and the moves that there were to choose from. */
let picked = { cells: /** @type {number[]} */ ([]), among: "" };
let isBusy = false;
/** @type {typeof import("./wallet.js") | undefined} */
let wallet;
/** @type {ReturnType<typeof import("./deal.js").dealerFor> | undefined} */
let dealer;
const dealing = { work: Promise.resolve(), isQueued: false, failures: 0 };

/** The signing library is loaded, and a key is made, only for a visitor who acts. */
async function openWallet() {
  if (wallet) return wallet;
  const opened = await import("./wallet.js");
  localStorage.setItem(STORED.account, (account = await opened.findAccount()));
  showOwnControls();
  return (wallet = opened);
}

/** For a visitor who is playing a match with dice or secrets on this page. */
async function openDealer() {
  const [seat] = all("[data-for]:not([hidden])[data-dealt]");
  if (!seat) return undefined;
  const { dealerFor } = await import("./deal.js");
  return (dealer ??= dealerFor(JSON.parse(seat.dataset.dealt ?? "")));
}

function keepDealing() {
  if (dealing.isQueued) return;
  dealing.isQueued = true;
  dealing.work = dealing.work.then(async () => {
    dealing.isQueued = false;
    const notice = one("#undealt");
    try {
      const opened = await openDealer();
      await Promise.all([opened?.showHand(), opened?.deal()]);
      [dealing.failures, notice.hidden] = [0, true];
    } catch (error) {
      // One failure may be a race with another tab.
      notice.hidden = ++dealing.failures < 2;
      notice.textContent = `Dealing is held up, and will be tried again: ${/** @type {Error} */ (error).message}`;
    }
  });
}

function showOwnControls() {
  all("[data-for]").forEach((part) => (part.hidden = part.dataset.for !== account));
  all("[data-not-for]").forEach((part) => (part.hidden = part.dataset.notFor === account));
  all("[data-flipped-for]").forEach((board) => board.classList.toggle("flipped", board.dataset.flippedFor === account));
  all("#link").forEach((link) => (link.textContent ||= location.origin + location.pathname));
  for (const link of account ? all("#me") : []) Object.assign(link, { hidden: false, href: `/apps/${contract}/players/${account}` });
}

/** The visitor's legal moves that begin with these cells, each with the cells that will do for its next click.
 * @param {number[]} cells */
function movesAfter(cells) {
  const buttons = all("[data-for]:not([hidden]) [data-clicks]");
  const moves = buttons.map((button) => ({ button, clicks: /** @type {number[][]} */ (JSON.parse(button.dataset.clicks ?? "")) }));
  const fitting = moves.filter(({ clicks }) => cells.every((cell, index) => clicks[index]?.includes(cell)));
  return fitting.map(({ button, clicks }) => ({ button, next: clicks.at(cells.length) }));
}

function showChoices() {
  const among = movesAfter([]).map(({ button }) => button.dataset.key).join();
  if (among !== picked.among) picked = { cells: [], among };
  const [firsts, moves] = [movesAfter([]), movesAfter(picked.cells)];
  firsts.forEach(({ button }) => (button.hidden = !moves.some((move) => move.button === button)));
  for (const square of all("[data-cell]")) {
    const cell = Number(square.dataset.cell);
    const isNext = moves.some(({ next }) => next?.includes(cell));
    square.setAttribute("aria-disabled", String(!isNext && !firsts.some(({ next }) => next?.includes(cell))));
    // A column is one stop, not six.
    square.tabIndex = moves.some(({ next }) => next?.[0] === cell) || picked.cells.includes(cell) ? 0 : -1;
    square.toggleAttribute("data-target", isNext && picked.cells.length > 0);
    square.ariaPressed = picked.cells.includes(cell) ? "true" : null;
  }
}

/** @param {number} cell */
function pick(cell) {
  const attempts = picked.cells.includes(cell) ? [] : [[...picked.cells, cell], [cell]];
  picked.cells = attempts.find((cells) => movesAfter(cells).length > 0) ?? [];
  showChoices();
  const moves = movesAfter(picked.cells);
  if (picked.cells.length === 0 || moves.some(({ next }) => next)) return;
  // Several moves may fit the same clicks, as a pawn's promotions do.
  if (moves.length === 1) moves[0].button.click();
  else moves[0].button.focus();
}

/** Makes the call of a button or a form. A form's inputs are further arguments, and its text areas are published as notes.
 * @param {HTMLElement} control */
async function call(control) {
  const { call: name = "", args: given = "[]", confirm: question } = control.dataset;
  if (question && !confirm(question)) return;
  const [{ send }, args] = [await openWallet(), JSON.parse(given)];
  for (const field of control.querySelectorAll("input")) args.push(field.value);
  for (const { value } of control.querySelectorAll("textarea")) {
    const published = value ? await send({ contract, function: "publishNote(string)", args: [value] }) : undefined;
    args.push(published?.events.find((event) => event.name === "NotePublished")?.args.noteHash ?? NO_NOTE);
  }
  const { events } = await send({ contract, function: name, args: (await (await openDealer())?.withSecret(name, args)) ?? args });
  const entered = events.find((event) => event.name === "GameCreated" || event.name === "GameJoined")?.args.gameId;
  if (entered && !location.pathname.endsWith(`/matches/${entered}`)) location.assign(`/apps/${contract}/matches/${entered}`);
}

/** A body of the first call's section, for the visitor's account. @param {string} id */
const bodyOf = (id) => JSON.parse((one(`#${id}`).dataset.body ?? "").replaceAll('"$CALLER_ACCOUNT"', `"${account}"`));

async function makeFirstCall() {
  const { send } = await openWallet();
  const { block, events } = await send(bodyOf("call"));
  one("#called").textContent = `Mined in block ${block} as ${account}: ${events.map(({ name }) => name ?? "an event").join(", ")}.`;
  const { result, is_expected: isExpected } = await request(`/v1/apps/${contract}/verification/${account}`);
  one("#verified").textContent = `${isExpected ? "Verified" : "Not verified"}: the result is ${JSON.stringify(result)}.`;
}

/** @param {HTMLElement} button @param {string} route */
async function copyCommand(button, route) {
  const { sign } = await openWallet();
  const body = JSON.stringify(route === "call" ? await sign(bodyOf(route)) : bodyOf(route));
  const quoted = `'${body.replaceAll("'", `'\\''`)}'`;
  one(`#${route}`).textContent = `curl -sS --fail-with-body ${location.origin}/v1/${route} -H 'content-type: application/json' -d ${quoted}`;
  await copy(button, one(`#${route}`));
}

/** @param {HTMLElement} button @param {HTMLElement} source */
async function copy(button, source) {
  // Where the browser gives no clipboard, as without HTTPS, the selection is left for the person to copy.
  getSelection()?.selectAllChildren(source);
  const copied = await navigator.clipboard?.writeText(source.textContent ?? "").then(() => true, () => false);
  button.textContent = copied ? "Copied" : "Selected: now copy it";
}

/** Does one thing at a time. @param {() => Promise<void>} action */
async function act(action) {
  if (isBusy) return;
  const problem = one("#problem");
  [isBusy, document.body.ariaBusy, problem.hidden] = [true, "true", true];
  await action().catch((error) => Object.assign(problem, { hidden: false, textContent: `That did not work: ${error.message}` }));
  [isBusy, document.body.ariaBusy, picked.cells] = [false, null, []];
  showChoices();
}

document.addEventListener("click", ({ target }) => {
  const button = target instanceof Element ? target.closest("button") : null;
  const { cell, call: name, command, firstCall, copyLink } = button?.dataset ?? {};
  if (!button) return;
  if (cell) pick(Number(cell));
  if (name) act(() => call(button));
  if (command) act(() => copyCommand(button, command));
  if (firstCall !== undefined) act(makeFirstCall);
  if (copyLink !== undefined) copy(button, one("#link"));
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLElement && form.dataset.call)) return;
  event.preventDefault();
  act(() => call(form));
});

onUpdate(showOwnControls);
onUpdate(showChoices);
onUpdate(keepDealing);
setInterval(keepDealing, DEAL_INTERVAL_MS);
