// Steps through a report's match. This is a classic script, since browsers refuse modules from file: URLs.
{
  /** @param {string} selector @param {ParentNode} root @returns {HTMLElement[]} */
  const all = (selector, root = document) => Array.from(root.querySelectorAll(selector));
  /** @type {Record<string, number>} */
  const KEY_STEPS = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };
  const [list] = all("#moves");
  const pieces = all("#pieces > g");
  const links = all("[data-show]");
  const frames = Array.from(document.querySelectorAll("template"));
  /** For each frame, the cells that its step changed, each with its value. @type {[number, number][][]} */
  const changes = frames.map((frame) => JSON.parse(frame.dataset.changes ?? ""));
  let shown = frames.length - 1;

  const drawBoard = () => {
    const values = new Map(changes.slice(0, shown + 1).flat());
    for (const cell of all("[data-cell]")) {
      const index = Number(cell.dataset.cell);
      const value = values.get(index) ?? 0;
      const piece = pieces[value] ?? pieces[0];
      cell.dataset.value = String(value);
      cell.setAttribute("aria-label", `${cell.getAttribute("aria-label")?.split(": ")[0]}: ${piece.getAttribute("aria-label")}`);
      cell.querySelector(".holder")?.replaceChildren(...piece.cloneNode(true).childNodes);
      cell.toggleAttribute("data-last", shown > 0 && changes[shown].some(([changed]) => changed === index));
    }
  };

  /** @param {number} wanted */
  const show = (wanted) => {
    shown = Math.max(0, Math.min(wanted, frames.length - 1));
    drawBoard();
    for (const part of all("[data-fills]", frames[shown].content)) {
      document.getElementById(part.dataset.fills ?? "")?.replaceChildren(...part.cloneNode(true).childNodes);
    }
    links.forEach((link, index) => Object.assign(link, { ariaCurrent: String(index === shown), tabIndex: index === shown ? 0 : -1 }));
    list.scrollTop = links[shown].offsetTop - Math.max(0, list.clientHeight - links[shown].offsetHeight) / 2;
    history.replaceState(null, "", `#${shown}`);
  };

  document.addEventListener("click", (event) => {
    const control = event.target instanceof Element ? event.target.closest("[data-step], [data-show]") : null;
    if (!(control instanceof HTMLElement)) return;
    event.preventDefault();
    show(control.dataset.show ? Number(control.dataset.show) : shown + Number(control.dataset.step));
  });
  document.addEventListener("keydown", (event) => {
    const step = KEY_STEPS[event.key];
    if (!step || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    show(shown + step);
  });
  show(/^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : shown);
}
