// Brings the page up to date in place, so that the focus, the selection and the scrolling stay as they are.
import { all } from "./page.js";

/** @param {Node} node */
const keyOf = (node) => `${node.nodeName} ${node instanceof Element ? (node.getAttribute("data-key") ?? node.id) : ""}`;

/** @param {Element} element */
function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

/** Makes `root` like `fresh`, and then calls `decorate`. Unless `force` is set, a list that the reader has scrolled to
 * or is tabbing through keeps its items in their places. Returns whether such a list has news.
 * @param {HTMLElement} root @param {HTMLElement} fresh @param {() => void} decorate @param {boolean} force */
export function morph(root, fresh, decorate, force) {
  const focused = document.activeElement ?? document.body;
  const isBeingRead = (/** @type {Element} */ list) => list.contains(focused) || (scrollY > 0 && isInView(list));
  const held = force ? [] : all("[data-list]", root).filter(isBeingRead);
  const landmarks = [...(root.contains(focused) ? [focused] : []), ...(scrollY > 0 ? all("section, header, [data-key]", root) : [])];
  const anchors = landmarks.filter(isInView).map((element) => ({ element, top: element.getBoundingClientRect().top }));
  let hasNews = false;

  /** @param {Node} old @param {Node} wanted */
  function update(old, wanted) {
    if (!(old instanceof Element && wanted instanceof Element)) {
      if (old.nodeValue !== wanted.nodeValue) old.nodeValue = wanted.nodeValue;
    } else if (held.some((list) => list === old)) {
      const [ours, theirs] = [old, wanted].map((list) => Array.from(list.children, keyOf).join());
      hasNews ||= ours !== theirs;
      // An item may have gone to another list, as a match that ends does.
      const items = all("[data-key]", fresh);
      for (const item of old.children) update(item, items.find((other) => keyOf(other) === keyOf(item)) ?? item);
    } else if (old !== wanted && !old.hasAttribute("data-still")) {
      copyAttributes(old, wanted);
      arrangeChildren(old, wanted).forEach(([kept, model]) => update(kept, model));
    }
  }

  update(root, fresh);
  decorate();
  const anchor = anchors.find(({ element }) => element.getClientRects().length > 0);
  if (anchor) scrollBy(0, anchor.element.getBoundingClientRect().top - anchor.top);
  return hasNews;
}

/** @param {Element} old @param {Element} wanted */
function copyAttributes(old, wanted) {
  // Whether a `details` is open is the reader's choice.
  old.getAttributeNames().filter((name) => name !== "open" && !wanted.hasAttribute(name)).forEach((name) => old.removeAttribute(name));
  for (const { name, value } of wanted.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
}

/** Gives `old` the children of `wanted`, and returns those that it had already, each with its model.
 * @param {Element} old @param {Element} wanted @returns {[Node, Node][]} */
function arrangeChildren(old, wanted) {
  const spare = Map.groupBy(old.childNodes, keyOf);
  const places = Array.from(wanted.childNodes, (model) => ({ model, kept: spare.get(keyOf(model))?.shift() }));
  spare.forEach((unwanted) => unwanted.forEach((node) => node.remove()));
  let next = old.firstChild;
  for (const { model, kept } of places) {
    // Moving an element would take the focus from it, so one that comes later stays, and what it passes is moved.
    const comesLater = kept instanceof Element && next && next.compareDocumentPosition(kept) & Node.DOCUMENT_POSITION_FOLLOWING;
    if (kept && (kept === next || comesLater)) next = kept.nextSibling;
    else old.insertBefore(kept ?? model.cloneNode(true), next);
  }
  return places.flatMap(({ model, kept }) => (kept ? [/** @type {[Node, Node]} */ ([kept, model])] : []));
}
