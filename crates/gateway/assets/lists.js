// Lists hold still while they are read. When the gateway has a newer page, only the parts marked `data-live` change,
// and each `data-list` that differs offers its news on a button.
import { all, main, one } from "./page.js";

/** Whether this page waits for the reader to ask for news. A match's page does not. */
export const holdsStill = () => all("[data-list]", main).length > 0;

/** The keys of the unfinished matches that this page shows and a newer one does not. @param {Document} fresh */
export function departedFrom(fresh) {
  const departed = all("[data-unfinished]", main).filter((part) => !fresh.getElementById(part.id));
  return departed.map((part) => part.dataset.unfinished);
}

/** @param {Document} fresh */
export function offerNews(fresh) {
  for (const list of all("[data-list]", main)) {
    const button = one(".news", list);
    const latest = fresh.getElementById(list.id);
    const label = latest ? describeNews(list, latest, button.dataset) : "";
    if (button.textContent !== label) button.textContent = label;
    button.hidden = !label;
  }
}

/** @param {HTMLElement} shown @param {HTMLElement} latest @param {DOMStringMap} nouns */
function describeNews(shown, latest, nouns) {
  const known = new Set(all("[data-item]", shown).map((item) => item.id));
  const ids = all("[data-item]", latest).map((item) => item.id);
  const lastKnown = ids.findLastIndex((id) => known.has(id));
  const hasMore = (/** @type {HTMLElement} */ list) => all("[data-has-more]", list).length > 0;
  // Below the last known item of a full page are older ones, which moved up when others left.
  const candidates = lastKnown >= 0 && hasMore(shown) ? ids.slice(0, lastKnown) : ids;
  const count = candidates.filter((id) => !known.has(id)).length;
  if (count === 0) return heldText(shown) === heldText(latest) ? "" : "Show changes";
  if (lastKnown < 0 && hasMore(latest)) return `${count}+ new ${nouns.many}`;
  return `${count} new ${count === 1 ? nouns.one : nouns.many}`;
}

/** @param {HTMLElement} list */
function heldText(list) {
  const copy = /** @type {HTMLElement} */ (list.cloneNode(true));
  all("[data-live], [data-still], .news", copy).forEach((part) => part.remove());
  return copy.textContent?.replace(/\s+/g, " ");
}

/** Runs an update that the reader asked for, and keeps the list that it asked about at its place on the screen.
 * @param {HTMLElement} button @param {() => Promise<void>} update */
export async function showNews(button, update) {
  const list = /** @type {HTMLElement} */ (button.closest("[data-list]"));
  const top = list.getBoundingClientRect().top;
  await update();
  scrollBy(0, list.getBoundingClientRect().top - top);
  // The button is gone, so the keyboard continues from the start of the list.
  list.tabIndex = -1;
  list.focus({ preventScroll: true });
}
