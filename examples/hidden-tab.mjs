// A tab that is really hidden. Playwright keeps every page that it controls visible, so it lets go of this one meanwhile.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { chromium } from "playwright-core";
import { folder } from "./devnet-browser.mjs";

const FLAGS = [
  "--no-sandbox",
  "--no-first-run",
  "--disable-gpu",
  "--disable-background-networking",
  "--disable-component-update",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--password-store=basic",
  "--remote-debugging-port=0",
  // Chromium slows a hidden tab's timers to one a minute after five minutes. This makes it do so after a second.
  "--enable-features=IntensiveWakeUpThrottling:grace_period_seconds/1",
];
const HIDING_MS = 2000;

/** The first match of a pattern in a process's output. @param {import("node:stream").Readable} output @param {RegExp} pattern */
async function firstMatch(output, pattern) {
  let text = "";
  for await (const chunk of output.iterator({ destroyOnReturn: false })) {
    if (pattern.test((text += chunk))) break;
  }
  output.resume();
  return text.match(pattern)?.[1] ?? assert.fail(`the process ended after it printed: ${text}`);
}

/** Starts Chromium with a window, on a virtual display of its own. Both run until the test ends.
 * @param {import("node:test").TestContext} t @returns {Promise<string>} the URL of the browser's debugging port */
async function startBrowser(t) {
  /** @type {import("node:child_process").ChildProcess[]} */
  const started = [];
  t.after(async () => {
    for (const child of started.reverse()) if (child.kill()) await once(child, "exit");
  });
  const display = spawn("Xvfb", ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x900x24"], { stdio: ["ignore", "pipe", "ignore"] });
  await once(display, "spawn");
  started.push(display);

  const env = { ...process.env, DISPLAY: `:${await firstMatch(display.stdout, /(\d+)\n/)}` };
  const args = [...FLAGS, `--user-data-dir=${mkdtempSync(join(folder, "profile-"))}`, "about:blank"];
  const browser = spawn(process.env.CHROMIUM ?? "chromium", args, { env, stdio: ["ignore", "ignore", "pipe"] });
  await once(browser, "spawn");
  started.push(browser);
  return `http://${await firstMatch(browser.stderr, /ws:\/\/([^/]+)\//)}`;
}

/** Opens a tab in a browser of its own. It needs Xvfb on PATH. @param {import("node:test").TestContext} t */
export async function openHideableTab(t) {
  const endpoint = await startBrowser(t);
  let browser = await chromium.connectOverCDP(endpoint);
  t.after(() => browser.close());

  const tab = {
    /** It is a new object after each `whileHidden`. */
    page: browser.contexts()[0].pages()[0],

    /** Brings another tab to the front, and fails unless this one stays hidden for all of some work.
     * @param {(title: () => Promise<string>) => Promise<void>} work can read the hidden tab's title */
    async whileHidden(work) {
      const url = tab.page.url();
      await tab.page.evaluate(() => document.addEventListener("visibilitychange", () => (sessionStorage[document.visibilityState] = Date.now())));
      await browser.close();
      await fetch(`${endpoint}/json/new?about:blank`, { method: "PUT" });
      await pause(HIDING_MS);
      const started = Date.now();
      await work(async () => (await (await fetch(`${endpoint}/json/list`)).json()).find((/** @type {any} */ target) => target.url === url).title);
      const ended = Date.now();

      browser = await chromium.connectOverCDP(endpoint);
      tab.page = browser.contexts()[0].pages().find((page) => page.url() === url) ?? assert.fail("the tab is gone");
      const [hiddenAt, shownAt] = await tab.page.evaluate(() => [sessionStorage.hidden, sessionStorage.visible].map(Number));
      assert.ok(hiddenAt <= started && !(shownAt > hiddenAt && shownAt < ended), "the tab was not hidden throughout");
    },
  };
  return tab;
}
