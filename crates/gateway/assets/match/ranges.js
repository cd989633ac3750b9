// A slider over moves that differ only in an amount, such as bets. It shows the button of one move at a time.
import { all, onClick } from "../page.js";
import { own } from "./controls.js";

/** @param {Element} range */
const sliderOf = (range) => /** @type {HTMLInputElement} */ (range.querySelector("input"));

export function showRanges() {
  for (const range of own(".move-range")) {
    const slider = sliderOf(range);
    const buttons = all("[data-move]:not([data-barred])", range);
    range.hidden = buttons.length === 0;
    if (range.hidden) continue;
    slider.max = String(buttons.length - 1);
    const chosen = buttons[slider.valueAsNumber];
    buttons.forEach((button) => button.classList.toggle("chosen", button === chosen));
    slider.ariaValueText = chosen.dataset.name ?? null;
  }
}

document.addEventListener("input", showRanges);

onClick("[data-nudge]", (button) => {
  sliderOf(button.closest(".move-range") ?? button).valueAsNumber += Number(button.dataset.nudge);
  showRanges();
});
