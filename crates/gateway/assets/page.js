// What the other scripts share.

/** @param {string} selector @param {ParentNode} root @returns {HTMLElement[]} */
export const all = (selector, root = document) => Array.from(root.querySelectorAll(selector));

/** For an element that is sure to be there. @param {string} selector @param {ParentNode} root */
export const one = (selector, root = document) => all(selector, root)[0];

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
