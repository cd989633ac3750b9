// Keeps the site's tabs out of each other's way. A page that another host serves over plain HTTP has no Web Locks, so
// everything that uses this file must still be safe, if slower, when two tabs do the same thing.

/** A phone can freeze a tab that holds a lock, so nobody waits longer than this for one. */
const PATIENCE_MS = 20_000;
const PREFIX = "turngrid-v1-";

/** This tab's last work under each name. @type {Map<string, Promise<unknown>>} */
const queues = new Map();

/** @template T @param {string} name @param {() => Promise<T>} work @returns {Promise<T>} */
async function withLock(name, work) {
  if (!navigator.locks) return work();
  const signal = AbortSignal.timeout(PATIENCE_MS);
  let hasStarted = false;
  try {
    return await navigator.locks.request(PREFIX + name, { signal }, () => {
      hasStarted = true;
      return work();
    });
  } catch (error) {
    if (hasStarted) throw error;
    return work();
  }
}

/** Does some work once all earlier work under the same name has ended, in any tab.
 * @template T @param {string} name @param {() => Promise<T>} work @returns {Promise<T>} */
export function exclusively(name, work) {
  const result = Promise.allSettled([queues.get(name)]).then(() => withLock(name, work));
  queues.set(name, result);
  return result;
}

/** Runs a job in one tab only: the one that was last brought into view. When that tab closes, another takes over.
 * @param {string} name @param {(stop: AbortSignal) => Promise<void>} job runs until the signal aborts */
export function runInOneTab(name, job) {
  let current = new AbortController();
  /** @param {boolean} steal */
  function apply(steal) {
    current.abort();
    const mine = (current = new AbortController());
    const options = steal ? { steal } : { signal: mine.signal };
    // The request fails when another tab takes the lock away. This tab then queues for it again.
    navigator.locks.request(PREFIX + name, options, () => job(mine.signal)).catch(() => mine.signal.aborted || apply(false));
  }
  if (!navigator.locks) return void job(current.signal);
  document.addEventListener("visibilitychange", () => document.hidden || apply(true));
  apply(!document.hidden);
}
