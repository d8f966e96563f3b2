// The page, served and opened in headless Chromium without a GPU. CHROMIUM names the browser.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export function launchChromium() {
  const found = execFileSync("which", [process.env.CHROMIUM ?? "chromium"], { encoding: "utf8" });
  return chromium.launch({ executablePath: found.trim(), args: FLAGS });
}

export async function launch() {
  const browser = await launchChromium();
  const server = spawn(process.execPath, [fileURLToPath(new URL("serve.js", import.meta.url))], {
    env: { ...process.env, PORT: "0" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const url = String(await once(server.stdout, "data")).trim();
  const close = async () => {
    server.kill();
    await browser.close();
  };
  return { browser, url, close };
}
