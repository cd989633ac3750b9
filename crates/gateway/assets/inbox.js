// Lists the visitor's matches on every page. A notice and the tab's title say when one of them needs the visitor.
import { onUpdate, setChainTime, showClocks } from "./live.js";
import { STORED, account, onClick, one, pause } from "./page.js";

/** @typedef {{page: string, need: "move" | "claim" | "challenge" | "nothing", text: string, deadline: number | null}} Entry */

/** This is a short poll, since a browser allows only six connections to a server and hidden tabs must poll too. */
const INTERVAL_MS = 3000;
const MIN_INTERVAL_MS = 500;
const TIMEOUT_MS = 10_000;
const TITLES = { move: "Your move", claim: "Claim your win", challenge: "Challenge", nothing: "" };

const plainTitle = document.title;
const menu = /** @type {HTMLDetailsElement} */ (one("#my-matches"));
/** The most urgent comes first. @type {Entry[]} */
let entries = [];
/** The entry that the notice shows. @type {Entry | undefined} */
let announced;
let checkSoon = () => {};

/** It changes with each turn, so a closed notice returns for the next one. @param {Entry} entry */
const keyOf = ({ page, need, deadline }) => `${page} ${need} ${deadline}`;
const urgent = () => entries.filter(({ need }) => need !== "nothing");
/** @param {Entry} entry */
const isElsewhere = ({ page }) => !new RegExp(`^${page}(?!\\d)`, "i").test(location.pathname);

function showTitle() {
  const [first] = urgent();
  document.title = first ? `(${urgent().length}) ${TITLES[first.need]} · ${plainTitle}` : plainTitle;
}

function showNotice() {
  const closed = localStorage.getItem(STORED.closedNotices)?.split("\n") ?? [];
  const waiting = urgent().filter((entry) => isElsewhere(entry) && !closed.includes(keyOf(entry)));
  // The link keeps its target while that match waits, since the visitor may be about to click it.
  const current = waiting.find(({ page }) => page === announced?.page);
  announced = current && (current.need === waiting[0].need || one("#inbox").matches(":hover, :focus-within")) ? current : waiting[0];
  one("#inbox").hidden = !announced;
  if (!announced) return;
  const link = one("#inbox a");
  link.setAttribute("href", announced.page);
  if (link.textContent !== announced.text) link.textContent = announced.text;
}

/** @param {Entry} entry */
function linkTo({ page, need, text, deadline }) {
  const link = Object.assign(document.createElement("a"), { href: page });
  link.dataset.need = need;
  link.append(Object.assign(document.createElement("span"), { textContent: text }));
  if (deadline) {
    const clock = Object.assign(document.createElement("time"), { className: "clock" });
    clock.dataset.deadline = String(deadline);
    link.append(clock);
  }
  return link;
}

function showMenu() {
  // An open menu is a list that is being read.
  if (menu.open) return;
  menu.hidden = entries.length === 0;
  const count = one(".tally", menu);
  count.textContent = String(urgent().length || entries.length);
  count.classList.toggle("urgent", urgent().length > 0);
  one(".menu", menu).replaceChildren(...entries.map(linkTo));
  showClocks();
}

async function check() {
  const response = await fetch(`/inbox/${account()}`, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) return;
  /** @type {{now: number, matches: Entry[]}} */
  const { now, matches } = await response.json();
  setChainTime(now);
  entries = matches;
  showTitle();
  showNotice();
  showMenu();
}

export async function followInbox() {
  onUpdate(() => checkSoon());
  document.addEventListener("visibilitychange", () => checkSoon());
  menu.addEventListener("toggle", showMenu);
  onClick("html", (_, { target }) => menu.contains(/** @type {Node} */ (target)) || (menu.open = false));
  menu.addEventListener("keydown", ({ key }) => key === "Escape" && (menu.open = false));
  onClick("#inbox button", () => {
    localStorage.setItem(STORED.closedNotices, urgent().map(keyOf).join("\n"));
    showNotice();
  });
  for (;;) {
    const isWanted = new Promise((resolve) => (checkSoon = () => resolve(undefined)));
    // The last answer stays on show while the gateway is away.
    if (account()) await check().catch(() => {});
    // The timers start after the request, since a hidden tab runs a timer that another timer set only once a minute.
    await Promise.all([Promise.race([isWanted, pause(INTERVAL_MS)]), pause(MIN_INTERVAL_MS)]);
  }
}
