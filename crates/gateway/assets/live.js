// Keeps the page up to date: it long-polls the gateway for a change, and then fetches the page again.
import { Idiomorph } from "../node_modules/idiomorph/dist/idiomorph.esm.js";
import { departedFrom, holdsStill, offerNews, showNews } from "./lists.js";
import { all, main, onClick, one, pause } from "./page.js";

const RETRY_MS = 1000;
/** The least time between two updates. */
const MIN_INTERVAL_MS = 300;
/** The gateway answers a long poll within 25 seconds, even if nothing has changed. */
const SILENCE_MS = 35_000;
const URGENT_S = 300;
const CLOCK_TOLERANCE_S = 1.5;

/** @type {(() => void)[]} */
const decorators = [];
let chainTime = { now: Number(main.dataset.now), readAt: performance.now() };
let refreshes = 0;
let lastRefresh = Promise.resolve();
/** The moves that the visitor has chosen in this turn, as a query. They stay out of the URL, which may be shared. */
let plan = "";

/** Runs a function now and after each update, to put back what it adds to the server's markup. @param {() => void} decorator */
export function onUpdate(decorator) {
  decorators.push(decorator);
  decorator();
}

export const decorate = () => decorators.forEach((decorator) => decorator());

/** Shows the match after some moves that are not sent yet, or after none. @param {string} query */
export function showPlan(query) {
  plan = query;
  return refresh();
}

/** @param {string | URL} url */
async function fetchDocument(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(SILENCE_MS) });
  // A 404 is a match that a reorganisation undid, and may bring back.
  if (!response.ok && response.status !== 404) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** This page as it is now. @param {string} query parameters to add */
async function fetchPage(query) {
  const url = new URL(location.href);
  new URLSearchParams(query).forEach((value, name) => url.searchParams.set(name, value));
  const fresh = await fetchDocument(url);
  if ("starting" in one("main", fresh).dataset && !("starting" in main.dataset)) throw new Error("the gateway has only just started");
  return fresh;
}

/** @param {HTMLElement} shown @param {HTMLElement} latest */
function morph(shown, latest) {
  const callbacks = {
    // An update must not change typed text, open sections or the focused cell.
    beforeNodeMorphed: (/** @type {Node} */ node) => !(node instanceof Element && node.matches("input, textarea, [data-still]")),
    beforeAttributeUpdated: (/** @type {string} */ name) => name !== "open" && name !== "tabindex",
  };
  Idiomorph.morph(shown, latest, { callbacks });
}

/** Updates the whole page. If a later update overtakes this one, the promise waits for that one instead.
 * @returns {Promise<void>} */
export function refresh() {
  const ticket = ++refreshes;
  lastRefresh = fetchPage(plan).then((fresh) => {
    if (ticket !== refreshes) return lastRefresh;
    morph(one("#trouble"), one("#trouble", fresh));
    morph(main, one("main", fresh));
    decorate();
  });
  return lastRefresh;
}

/** Updates boards and clocks, and offers the rest as news. */
async function updateLiveParts() {
  await lastRefresh.catch(() => {});
  const ticket = refreshes;
  const fresh = await fetchPage("background=true");
  // What the page shows is incomplete, or its buttons call a contract that has been replaced.
  const { app = main.dataset.app } = one("main", fresh).dataset;
  if ("starting" in main.dataset || app !== main.dataset.app) return refresh();
  const departed = departedFrom(fresh);
  const tiles = departed.length > 0 ? await fetchDocument(`/tiles?matches=${departed.join(",")}`) : fresh;
  if (ticket !== refreshes) return;

  offerNews(fresh);
  for (const part of [one("#trouble"), ...all("[data-live]", main)]) {
    const latest = fresh.getElementById(part.id) ?? tiles.getElementById(part.id);
    if (latest && !part.isEqualNode(latest)) morph(part, latest);
  }
  decorate();
}

async function follow() {
  const match = all("#replay")[0]?.dataset.match;
  for (let revision = main.dataset.revision; revision; ) {
    const { app } = main.dataset;
    // A browser allows only six connections to a server, so a hidden tab closes its long poll.
    const hidden = new AbortController();
    const visibilityChange = new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { signal: hidden.signal }));
    visibilityChange.then(() => hidden.abort());
    try {
      if (document.hidden) await visibilityChange;
      const signal = AbortSignal.any([hidden.signal, AbortSignal.timeout(SILENCE_MS)]);
      const known = new URLSearchParams({ revision, ...(app && { app }), ...(match && { match }) });
      /** @type {{revision: number, now: number}} */
      const news = await (await fetch(`/changes?${known}`, { signal })).json();
      if (!news.now) throw new Error("the gateway is busy");
      setChainTime(news.now);
      if (String(news.revision) !== revision) await (holdsStill() ? updateLiveParts() : refresh());
      revision = String(news.revision);
      one("#offline").hidden = true;
    } catch {
      one("#offline").hidden = hidden.signal.aborted;
      // No gateway has this revision, so the next answer comes at once.
      revision = "1";
    }
    hidden.abort();
    await pause(one("#offline").hidden ? MIN_INTERVAL_MS : RETRY_MS);
  }
}

const estimatedTime = () => chainTime.now + (performance.now() - chainTime.readAt) / 1000;

/** The gateway's time is in whole seconds, so a small difference is ignored: it would make the clocks stutter.
 * @param {number} now */
export function setChainTime(now) {
  if (Math.abs(now - estimatedTime()) > CLOCK_TOLERANCE_S) chainTime = { now, readAt: performance.now() };
}

export function showClocks() {
  const now = estimatedTime();
  for (const clock of all("[data-deadline]")) {
    const left = Math.max(0, Math.floor(Number(clock.dataset.deadline) - now));
    const [minutes, seconds] = [Math.floor(left / 60) % 60, left % 60].map((part) => String(part).padStart(2, "0"));
    clock.textContent = `${Math.floor(left / 3600)}:${minutes}:${seconds}`;
    clock.classList.toggle("urgent", left < URGENT_S);
  }
}

// If the gateway is away, the button stays, and `follow` says why.
onClick(".news", (button) => showNews(button, refresh).catch(() => {}));
onUpdate(showClocks);
setInterval(showClocks, 500);
follow();
