// Plays on a match's page as a person does, and checks what that person can see without scrolling.
import assert from "node:assert/strict";

/** @typedef {import("playwright-core").Page} Page */

export const SCREENS = { phone: { width: 390, height: 750 }, desktop: { width: 1280, height: 720 } };
export const OWN = "[data-for]:not([hidden])";
const OFFERED = `${OWN} [data-move]:enabled:not([data-barred])`;
const FIRST_SCREEN = ["#board", ".player", ".player .clock", ".counter", `${OWN} .prompt`, `${OWN}.controls button`, ".events li"];

/** @param {Page} page */
export const offeredMoves = (page) => page.locator(OFFERED).evaluateAll((buttons) => buttons.map((button) => button.dataset.name ?? ""));

/** The text of what has happened since the visitor's last move, for each turn. @param {Page} page */
export const news = (page) => page.locator(".events:not([hidden])").first().locator("li").allInnerTexts();

/** Makes a move by clicking its cells, or else its button, and waits until the page has moved on.
 * @param {Page} page @param {string} name */
export async function clickMove(page, name) {
  const button = page.locator(`${OFFERED}[data-name="${name}"]`);
  const { id, clicks, slot } = await button.evaluate((button) => ({
    id: button.id,
    clicks: /** @type {number[][]} */ (JSON.parse(button.dataset.clicks ?? "")),
    slot: Array.from(button.closest(".move-range")?.querySelectorAll("[data-move]:not([data-barred])") ?? []).indexOf(button),
  }));
  if (slot >= 0) await page.getByRole("slider").fill(String(slot));
  // The pointer comes from elsewhere, as it does for a person who has looked at the page.
  await page.mouse.move(0, 0);
  if (clicks.length === 0) await button.click();
  for (const [index, [cell]] of clicks.entries()) {
    const square = page.locator(`#cell-${cell}`);
    // In the middle of a turn, the page selects the only piece that can move.
    if (index > 0 || (await square.getAttribute("aria-pressed")) !== "true") await square.click();
  }
  if (await page.getByRole("dialog").isVisible()) await page.locator(`dialog [value="${id}"]`).click();
  await page.locator(`[id="${id}"]`).waitFor({ state: "detached" });
}

/** Fails unless the board, the players, the actions and the news are all on the first screen.
 * @param {Page} page @param {string[]} parts selectors */
export async function assertFirstScreen(page, parts = FIRST_SCREEN) {
  const outside = await page.evaluate((parts) => {
    const isOutside = (/** @type {Element} */ element) => {
      const { left, right, bottom } = element.getBoundingClientRect();
      return element.checkVisibility() && (left < 0 || right > innerWidth || bottom + scrollY > innerHeight);
    };
    return parts.filter((part) => !document.querySelector(part) ? !/counter|button|events/.test(part) : [...document.querySelectorAll(part)].some(isOutside));
  }, parts);
  assert.deepEqual(outside, [], `missing from the first screen of ${page.url()}`);
}
