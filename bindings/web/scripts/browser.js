// The page, served and opened in headless Chromium without a GPU. CHROMIUM names the browser.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export async function launch() {
  const executablePath = execFileSync("which", [process.env.CHROMIUM ?? "chromium"])
    .toString()
    .trim();
  const browser = await chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic"],
  });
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
