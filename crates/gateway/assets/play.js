// The entry point. It sends the call that each control's markup names, so no script needs to know any game.
import { act, followActions } from "./actions.js";
import { followDueSteps } from "./due-steps.js";
import { followInbox } from "./inbox.js";
import { decorate, onUpdate, refresh, showPlan } from "./live.js";
import { ownSeat } from "./match/controls.js";
import { STORED, account, all, copy, main, needsTooMuchGas, onClick, one, request } from "./page.js";

const NO_NOTE = `0x${"0".repeat(64)}`;
/** It changes if the game is redeployed while the page is open. */
const pageContract = () => main.dataset.app ?? "";

/** @type {typeof import("./wallet.js") | undefined} */
let wallet;

/** The signing library is loaded, and a key is made, only for a visitor who acts. */
async function openWallet() {
  if (wallet) return wallet;
  // A browser never tries a module again that it has failed to load, so this waits for the gateway first.
  await request("/v1/chain");
  const opened = await import("./wallet.js");
  localStorage.setItem(STORED.account, await opened.findAccount());
  decorate();
  return (wallet = opened);
}

function showOwnControls() {
  const me = account();
  all("[data-for]").forEach((part) => (part.hidden = part.dataset.for !== me));
  all("[data-not-for]").forEach((part) => (part.hidden = part.dataset.notFor === me));
  all("[data-flipped-for]").forEach((board) => board.classList.toggle("flipped", board.dataset.flippedFor === me));
  all("#link").forEach((link) => (link.textContent ||= location.origin + location.pathname));
  for (const link of me ? all("#me") : []) Object.assign(link, { hidden: false, href: `/apps/${pageContract()}/players/${me}` });
}

/** A field's text, if it fits. The contract's limit is in bytes, while the browser's own check counts characters.
 * @param {HTMLInputElement | HTMLTextAreaElement} field */
function textOf({ name, value, required, maxLength }) {
  const bytes = new TextEncoder().encode(value.trim()).length;
  if (required && bytes === 0) throw new Error(`The ${name} is empty, so nothing was sent. Write one first.`);
  if (bytes > maxLength) throw new Error(`The ${name} takes ${bytes} bytes, and there is room for ${maxLength}. Shorten it: some letters take several.`);
  return value.trim();
}

/** Sends a call, with any secret that it needs. @param {string} contract @param {string} name @param {any[]} args */
async function sendCall(contract, name, args) {
  const { send } = await openWallet();
  const seat = contract === pageContract() ? await ownSeat() : undefined;
  return seat ? seat.send(name, args) : send({ contract, function: name, args });
}

/** Sends the moves of a turn. If they need more gas than the gateway pays for one call, sends the first half instead,
 * and fails with a message that says so. @param {string} contract @param {string} name @param {any[]} args @returns {ReturnType<typeof sendCall>} */
async function sendTurn(contract, name, args) {
  try {
    return await sendCall(contract, name, args);
  } catch (error) {
    const moves = args[1];
    if (!needsTooMuchGas(error) || moves.length === 1) throw error;
    await sendTurn(contract, name, args.with(1, moves.slice(0, moves.length >> 1)));
    throw new Error("This turn needs more gas than the gateway pays at once, so only its start was sent. Choose the rest again.");
  }
}

/** Makes the call of a button or a form. A form's inputs are further arguments, and its text areas are published as notes.
 * @param {HTMLElement} control */
function call(control) {
  const { call: name = "", args: given = "[]", confirm: question, contract = pageContract() } = control.dataset;
  if (question && !confirm(question)) return;
  act(control, async () => {
    const args = [...JSON.parse(given), ...Array.from(control.querySelectorAll("input"), textOf)];
    const notes = Array.from(control.querySelectorAll("textarea"), textOf);
    const { send } = await openWallet();
    for (const note of notes) {
      const published = note ? await send({ contract, function: "publishNote(string)", args: [note] }) : undefined;
      args.push(published?.events.find((event) => event.name === "NotePublished")?.args.noteHash ?? NO_NOTE);
    }
    const { events } = await (name.startsWith("submitTurnAt(") ? sendTurn(contract, name, args) : sendCall(contract, name, args));
    const entered = events.find((event) => event.name === "GameCreated" || event.name === "GameJoined")?.args.gameId;
    if (entered && !location.pathname.endsWith(`/matches/${entered}`)) return location.assign(`/apps/${contract}/matches/${entered}`);
    // The lobby's route waits until the index has the call, so the refreshed page shows its result.
    await fetch(`/v1/apps/${contract}/lobby?limit=1`).then(refresh).catch(() => {});
  });
}

const firstCall = () => openWallet().then(() => import("./first-call.js"));

onClick("button[data-call]", call);
onClick("button[data-plan]", (button) => act(button, () => showPlan(button.dataset.plan ?? "")));
onClick("[data-first-call]", (button) => act(button, async () => (await firstCall()).makeFirstCall(button)));
onClick("[data-command]", (button) => act(button, async () => (await firstCall()).copyCommand(button, button.dataset.command ?? "")));
onClick("[data-copy]", (button) => copy(button, one(`#${button.dataset.copy}`)));

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLElement && form.dataset.call)) return;
  event.preventDefault();
  call(form);
});

// In this order, since each depends on what those before it hide or disable.
onUpdate(showOwnControls);
followActions();
followInbox();
followDueSteps();
