// @ts-check
// Follows the chain by fetching this page again and swapping in the parts that changed. It builds no markup itself.

const REFRESH_MS = 2000;
const URGENT_S = 300;

/** @param {string} selector @param {ParentNode} root @returns {HTMLElement[]} */
const all = (selector, root = document) => Array.from(root.querySelectorAll(selector));

/** The server's last rendering of each live part, before clocks and the replay touched it. */
const rendered = new Map(all("[data-live]").map((part) => [part.id, part.outerHTML]));
let timeReadAt = performance.now();
/** The replay's position. Infinity follows the latest move. */
let position = Infinity;

function showClocks() {
  const now = Number(document.getElementById("now")?.getAttribute("value")) + (performance.now() - timeReadAt) / 1000;
  for (const clock of all("[data-deadline]")) {
    const left = Math.floor(Number(clock.dataset.deadline) - now);
    const [minutes, seconds] = [Math.floor(left / 60) % 60, left % 60].map((part) => String(part).padStart(2, "0"));
    clock.textContent = left < 0 ? "time is up" : `${Math.floor(left / 3600)}:${minutes}:${seconds}`;
    clock.classList.toggle("urgent", left < URGENT_S);
  }
}

/** @param {number} wanted */
function showReplay(wanted) {
  const frames = all("[data-cells]");
  const last = frames.length - 1;
  const shown = Math.max(0, Math.min(wanted, last));
  position = shown === last ? Infinity : shown;
  frames.forEach((frame, index) => frame.setAttribute("aria-current", String(index === shown)));
  all("#replay [data-cell]").forEach((cell, index) => (cell.dataset.cell = frames[shown]?.dataset.cells?.[index]));
  all("#position").forEach((label) => (label.textContent = `Move ${shown} of ${last}`));
}

/** @param {number} moves */
const step = (moves) => showReplay(Math.min(position, all("[data-cells]").length - 1) + moves);

async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(30_000) });
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of all("[data-live]", page)) {
    if (rendered.get(part.id) === part.outerHTML) continue;
    rendered.set(part.id, part.outerHTML);
    for (const opened of all(`#${part.id} details[open]`)) part.querySelector(`#${opened.id}`)?.setAttribute("open", "");
    document.getElementById(part.id)?.replaceWith(part);
    if (part.id === "now") timeReadAt = performance.now();
  }
  showClocks();
  showReplay(position);
}

async function follow() {
  const failed = !document.hidden && (await refresh().then(() => false, () => true));
  all("#offline").forEach((notice) => (notice.hidden = !failed));
  setTimeout(follow, REFRESH_MS);
}

document.addEventListener("click", async ({ target }) => {
  const button = target instanceof Element ? target.closest("button") : null;
  if (button?.dataset.step) step(Number(button.dataset.step));
  if (button?.dataset.cells) showReplay(all("[data-cells]").indexOf(button));
  const source = document.getElementById(button?.dataset.copy ?? "");
  if (button && source) {
    // Without HTTPS or localhost there is no clipboard, and the selection is left for the person to copy.
    getSelection()?.selectAllChildren(source);
    await navigator.clipboard?.writeText(source.textContent ?? "").then(() => (button.textContent = "Copied"));
  }
});

document.addEventListener("keydown", ({ key }) => {
  if (key === "ArrowLeft") step(-1);
  if (key === "ArrowRight") step(1);
});

showClocks();
showReplay(position);
setInterval(showClocks, 500);
if (rendered.size > 0) setTimeout(follow, REFRESH_MS);
