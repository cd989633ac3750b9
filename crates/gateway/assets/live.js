// Follows the chain: it waits for the gateway to tell of a change, and then fetches this page again.
import { morph } from "./morph.js";
import { all, main, one, request } from "./page.js";

const RETRY_MS = 1000;
/** The least time between two updates. */
const REST_MS = 300;
/** The gateway answers within 25 seconds, news or not. */
const SILENCE_MS = 35_000;
const URGENT_S = 300;

/** @type {(() => void)[]} */
const decorators = [];
/** The server's last rendering. */
let latest = /** @type {HTMLElement} */ (main.cloneNode(true));
let chainTime = { now: Number(main.dataset.now), readAt: performance.now() };
let refreshes = 0;
/** @type {string | undefined} */
let shownMove;
/** Whether the reader, and not a player, is changing the move that is shown. */
let isStepping = false;

/** Runs a function now and after each update, to put back what it adds to the server's markup. @param {() => void} decorator */
export function onUpdate(decorator) {
  decorators.push(decorator);
  decorator();
}

function show(force = false) {
  one("#news").hidden = !morph(main, latest, () => decorators.forEach((decorate) => decorate()), force);
}

async function refresh() {
  const ticket = ++refreshes;
  const response = await fetch(location.href, { signal: AbortSignal.timeout(SILENCE_MS) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  // A 404 is a match that a reorganisation undid, and may bring back.
  if (!response.ok && response.status !== 404) throw new Error(response.statusText);
  if (ticket !== refreshes) return;
  latest = one("main", page);
  show();
}

async function follow() {
  const { app, revision: first } = main.dataset;
  for (let revision = first; revision; ) {
    // A browser has only six connections to a server, so a tab that is out of sight holds none.
    const hidden = new AbortController();
    const visibilityChange = new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { signal: hidden.signal }));
    visibilityChange.then(() => hidden.abort());
    try {
      if (document.hidden) await visibilityChange;
      const signal = AbortSignal.any([hidden.signal, AbortSignal.timeout(SILENCE_MS)]);
      const known = new URLSearchParams({ revision, ...(app && { app }) });
      const news = await request(`/changes?${known}`, undefined, signal);
      chainTime = { now: news.now, readAt: performance.now() };
      if (String(news.revision) !== revision) await refresh();
      revision = String(news.revision);
      one("#offline").hidden = true;
    } catch {
      one("#offline").hidden = hidden.signal.aborted;
      // No gateway has this revision, so the next answer comes at once.
      revision = "1";
    }
    hidden.abort();
    await new Promise((resolve) => setTimeout(resolve, one("#offline").hidden ? REST_MS : RETRY_MS));
  }
}

function showClocks() {
  const now = chainTime.now + (performance.now() - chainTime.readAt) / 1000;
  for (const clock of all("[data-deadline]")) {
    const left = Math.floor(Number(clock.dataset.deadline) - now);
    const [minutes, seconds] = [Math.floor(left / 60) % 60, left % 60].map((part) => String(part).padStart(2, "0"));
    clock.textContent = left < 0 ? "time is up" : `${Math.floor(left / 3600)}:${minutes}:${seconds}`;
    clock.classList.toggle("urgent", left < URGENT_S);
  }
}

/** Scrolls the list of moves, and never the page. It leaves alone a reader who has gone elsewhere in the list. */
function keepMoveInView() {
  const [list] = all("#moves");
  if (!list || one("#replay").dataset.shown === shownMove) return;
  const [before, current] = [all(`[data-show="${shownMove}"]`, list)[0], one("[aria-current=true]", list)];
  const wasInView = !before || (before.offsetTop < list.scrollTop + list.clientHeight && before.offsetTop + before.offsetHeight > list.scrollTop);
  if (isStepping || wasInView) list.scrollTop = current.offsetTop - (list.clientHeight - current.offsetHeight) / 2;
  [shownMove, isStepping] = [one("#replay").dataset.shown, false];
}

/** The address holds the replay's position, so that it can be shared. Without one it follows the latest move.
 * @param {(shown: number) => number} step */
function replay(step) {
  const [url, last] = [new URL(location.href), Number(one("#replay").dataset.moves)];
  const wanted = Math.max(0, step(Math.min(Number(url.searchParams.get("move") ?? last), last)));
  if (wanted < last) url.searchParams.set("move", String(wanted));
  else url.searchParams.delete("move");
  history.replaceState(null, "", url);
  isStepping = true;
  refresh().catch(() => (one("#offline").hidden = false));
}

document.addEventListener("click", (event) => {
  const control = event.target instanceof Element ? event.target.closest("a, button") : null;
  if (!(control instanceof HTMLElement) || event.ctrlKey || event.metaKey) return;
  const { step, show: move } = control.dataset;
  if (control.id === "news") show(true);
  if (step || move) {
    event.preventDefault();
    replay((shown) => (move ? Number(move) : shown + Number(step)));
  }
});

document.addEventListener("keydown", ({ key, target, altKey, metaKey }) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  const isTyping = target instanceof Element && target.matches("input, textarea");
  if (step && !isTyping && !altKey && !metaKey && all("#replay").length > 0) replay((shown) => shown + step);
});

// A list that was being read may have been left.
for (const name of ["scrollend", "focusin"]) document.addEventListener(name, () => one("#news").hidden || show());

onUpdate(showClocks);
setInterval(showClocks, 500);
onUpdate(keepMoveInView);
follow();
