// The controls that step through a match's replay.
import { onUpdate, refresh } from "../live.js";
import { all, onClick, one } from "../page.js";

/** @type {string | undefined} */
let shownMove;
/** Whether the reader, and not a player, is changing the move that is shown. */
let isStepping = false;

/** Scrolls the list of moves, and never the page. It does not scroll if the reader has scrolled away. */
function keepMoveInView() {
  const [list] = all("#moves");
  if (!list) return;
  const [before, current] = [all(`[data-show="${shownMove}"]`, list)[0], one("[aria-current=true]", list)];
  // The list is one stop for the keyboard.
  all("a", list).forEach((link) => (link.tabIndex = link === current ? 0 : -1));
  if (one("#replay").dataset.shown === shownMove) return;
  const wasInView = !before || (before.offsetTop < list.scrollTop + list.clientHeight && before.offsetTop + before.offsetHeight > list.scrollTop);
  if (isStepping || wasInView) list.scrollTop = current.offsetTop - (list.clientHeight - current.offsetHeight) / 2;
  if (list.contains(document.activeElement)) current.focus({ preventScroll: true });
  [shownMove, isStepping] = [one("#replay").dataset.shown, false];
}

/** Moves the replay. The URL holds its position, so that it can be shared. Without one, the latest move is shown.
 * @param {(shown: number) => number} step */
function replay(step) {
  const [url, last] = [new URL(location.href), Number(one("#replay").dataset.moves)];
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
  const { key, target, altKey, metaKey } = event;
  if (!(target instanceof Element) || target.closest("input, textarea, dialog, #board") || altKey || metaKey) return;
  const step = { ArrowLeft: -1, ArrowRight: 1, ...(target.closest("#moves") && { ArrowUp: -1, ArrowDown: 1 }) }[key];
  if (!step || all("#replay").length === 0) return;
  event.preventDefault();
  replay((shown) => shown + step);
});

onUpdate(keepMoveInView);
