// The controls that step through a match's replay.
import { refresh } from "../live.js";
import { all, onClick, one } from "../page.js";

/** @type {Record<string, number>} */
const KEY_STEPS = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };
/** @type {Record<string, number>} */
const LIST_KEY_STEPS = { ...KEY_STEPS, ArrowUp: -1, ArrowDown: 1 };

/** @type {string | undefined} */
let shownMove;
/** Whether the reader, and not a player, is changing the move that is shown. */
let isStepping = false;

/** Scrolls the list of moves, and never the page. It does not scroll if the reader has scrolled away. */
export function keepMoveInView() {
  const [list] = all("#moves");
  if (!list) return;
  const [before] = all(`[data-show="${shownMove}"]`, list);
  const current = one("[aria-current=true]", list);
  // The list is one stop for the keyboard.
  all("a", list).forEach((link) => (link.tabIndex = link === current ? 0 : -1));
  if (one("#replay").dataset.shown === shownMove) return;
  const wasInView = !before || (before.offsetTop < list.scrollTop + list.clientHeight && before.offsetTop + before.offsetHeight > list.scrollTop);
  if (isStepping || wasInView) list.scrollTop = current.offsetTop - (list.clientHeight - current.offsetHeight) / 2;
  if (list.contains(document.activeElement)) current.focus({ preventScroll: true });
  shownMove = one("#replay").dataset.shown;
  isStepping = false;
}

/** Moves the replay. The URL holds its position, so that it can be shared. Without one, the latest move is shown.
 * @param {(shown: number) => number} step */
function replay(step) {
  const url = new URL(location.href);
  const last = Number(one("#replay").dataset.moves);
  const asked = parseInt(url.searchParams.get("move") ?? "");
  const wanted = Math.max(0, step(asked < last ? asked : last));
  if (wanted < last) url.searchParams.set("move", String(wanted));
  else url.searchParams.delete("move");
  history.replaceState(null, "", url);
  isStepping = true;
  refresh().catch(() => (one("#offline").hidden = false));
}

onClick("[data-step], [data-show]", ({ dataset: { step, show } }, event) => {
  if (event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  replay((shown) => (show ? Number(show) : shown + Number(step)));
});

document.addEventListener("keydown", (event) => {
  const { key, target, altKey, ctrlKey, metaKey, defaultPrevented } = event;
  if (!(target instanceof Element) || target.closest("input, textarea, dialog") || defaultPrevented || altKey || ctrlKey || metaKey) return;
  const step = (target.closest("#moves") ? LIST_KEY_STEPS : KEY_STEPS)[key];
  if (!step || all("#moves").length === 0) return;
  event.preventDefault();
  replay((shown) => shown + step);
});
