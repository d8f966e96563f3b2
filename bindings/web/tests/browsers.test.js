// Runs module.test.js in headless Chromium and Firefox. FIREFOX names the latter.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { launchChromium } from "../scripts/browser.js";
import { decodedHash, inCheckout, sha256 } from "./command.js";

const STAND_IN = "./tests/in-browser.js";
const IMPORTS = {
  bitmirror: "./dist/lib/index.js",
  "node:assert/strict": STAND_IN,
  "node:fs": STAND_IN,
  "node:test": STAND_IN,
  "./tests/command.js": STAND_IN,
};
const PAGE = `<!doctype html>
  <script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>
  <script type="module">import { run } from "${STAND_IN}"; run();</script>`;

/** These keep Firefox off the network, and from showing a page of its own first. */
const FIREFOX_PREFERENCES = {
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "browser.aboutwelcome.enabled": false,
  "browser.preonboarding.enabled": false,
  "dom.max_script_run_time": 0,
};

/** Has `open(url)` load the tests in a browser, and reports their results as subtests. */
async function runModuleTests(context, open) {
  // Only the browser that is given this address can have the server read files.
  const root = `/${randomUUID()}/`;
  const answers = {
    "": () => PAGE,
    file: (path) => readFileSync(inCheckout(String(path)), "base64"),
    sha256,
    "decoded-hash": (json) => {
      const [file, ...flags] = JSON.parse(json);
      return decodedHash(inCheckout(file), ...flags);
    },
    results: (json) => void server.emit("results", JSON.parse(json)),
  };
  const server = createServer(async (request, response) => {
    try {
      const { pathname } = new URL(request.url, "http://localhost");
      assert.ok(pathname.startsWith(root), "not found");
      const path = pathname.slice(root.length);
      const answer = answers[path] ?? (() => readFileSync(new URL(`../${path}`, import.meta.url)));
      response.setHeader("Content-Type", path.endsWith(".js") ? "text/javascript" : "text/html");
      response.end(answer(await buffer(request)));
    } catch (error) {
      response.writeHead(500).end(error.message);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}${root}`;
  const [[results]] = await Promise.all([once(server, "results"), open(url)]);
  for (const { name, error } of results) await context.test(name, () => assert.ok(!error, error));
}

const timeout = 240_000;

test("the module in Chromium", { timeout }, async (context) => {
  const browser = await launchChromium();
  context.after(() => browser.close());
  const page = await browser.newPage();
  await runModuleTests(context, (url) => page.goto(url, { waitUntil: "commit" }));
});

const firefox = process.env.FIREFOX ?? "firefox-esr";
const skip = spawnSync("which", [firefox]).status !== 0 && `SKIPPED: ${firefox} is not installed`;

test("the module in Firefox", { timeout, skip }, (context) =>
  runModuleTests(context, (url) => {
    const profile = mkdtempSync(join(tmpdir(), "bitmirror-firefox-"));
    const lines = Object.entries(FIREFOX_PREFERENCES).map(
      ([name, value]) => `user_pref("${name}", ${value});\n`,
    );
    writeFileSync(join(profile, "user.js"), lines.join(""));
    const browser = spawn(firefox, ["--headless", "--no-remote", "--profile", profile, url], {
      stdio: "ignore",
    });
    const exit = once(browser, "exit");
    context.after(async () => {
      browser.kill();
      await exit;
      rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
    });
  }),
);
