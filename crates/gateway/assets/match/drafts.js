// Keeps a reflection that is not published yet, so that a rematch or a reload does not lose it.
import { STORED, account, all, main } from "../page.js";
import { own } from "./controls.js";

/** @param {string | undefined} id a match's */
const keyOf = (id) => `${STORED.draft}-${main.dataset.app?.toLowerCase()}-${id}-${account()}`;
const ownKey = () => keyOf(all("#replay")[0]?.dataset.match);
const fields = () => /** @type {HTMLTextAreaElement[]} */ (own("textarea"));

export function restoreDraft() {
  const draft = new URLSearchParams(localStorage.getItem(ownKey()) ?? "");
  fields().forEach((field) => (field.value ||= draft.get(field.name) ?? ""));
  // A settled match has no form once its reflection is published.
  if (all(".result:not([hidden])").length > 0 && fields().length === 0) localStorage.removeItem(ownKey());
  all("[data-draft-of]").forEach((link) => (link.hidden = localStorage.getItem(keyOf(link.dataset.draftOf)) === null));
}

document.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLTextAreaElement)) return;
  const written = fields().filter(({ value }) => value.trim());
  if (written.length === 0) localStorage.removeItem(ownKey());
  else localStorage.setItem(ownKey(), new URLSearchParams(written.map(({ name, value }) => [name, value])).toString());
});
