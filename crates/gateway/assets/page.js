// What the other scripts share.

/** @param {string} selector @param {ParentNode} root @returns {HTMLElement[]} */
export const all = (selector, root = document) => Array.from(root.querySelectorAll(selector));

/** For an element that is sure to be there. @param {string} selector @param {ParentNode} root */
export const one = (selector, root = document) => all(selector, root)[0];

/** The items of the browser's storage, with their format's version. Other programs may have used the same port. */
export const STORED = { key: "turngrid-v1-key", account: "turngrid-v1-account" };

export const main = one("main");

/** A GET, or a POST of a body. It throws the gateway's message.
 * @param {string} path @param {object} [body] @param {AbortSignal} [signal] @returns {Promise<any>} */
export async function request(path, body, signal) {
  const post = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, { ...post, signal });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error.message);
  return answer;
}
