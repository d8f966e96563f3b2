// npm run bench [-- --page] [FILE]: the time a frame under Node, or of the page in Chromium.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { Decoder, StreamParser } from "../dist/lib/node.js";

const SAMPLE = fileURLToPath(new URL("../../../samples/photo-1080p.pwv1", import.meta.url));
const RUNS = 200;
const PAGE_SECONDS = 10;

/** @type {(file: string) => void} */
function timeDecoder(file) {
  const parser = new StreamParser();
  parser.push(readFileSync(file));
  parser.finish();
  const frame = parser.nextEncodedFrame();
  if (!frame) throw new Error(`${file} has no frames`);
  for (const arith of /** @type {const} */ (["fixed", "spec"])) {
    for (const format of /** @type {const} */ (["yuv8", "rgba"])) {
      const decoder = new Decoder({ arith, format, borrow: true });
      const times = Array.from({ length: RUNS }, () => {
        const start = performance.now();
        decoder.decode(frame.data);
        return performance.now() - start;
      }).sort((a, b) => a - b);
      const [best, median] = [0, RUNS / 2].map((rank) => times[rank]?.toFixed(2));
      console.log(`${arith.padEnd(5)} ${format}  best ${best} ms, median ${median} ms`);
    }
  }
}

/**
 * Runs in the page, and counts how often its frame counter changes.
 * @type {(seconds: number) => Promise<number>}
 */
async function countFrames(seconds) {
  let frames = 0;
  const observer = new MutationObserver(() => frames++);
  observer.observe(document.querySelector("#counter") ?? document, { childList: true });
  await new Promise((done) => setTimeout(done, 1000 * seconds));
  observer.disconnect();
  return frames;
}

/** @type {(file: string) => Promise<void>} */
async function timePage(file) {
  const { browser, url, close } = await (await import("./browser.js")).launch();
  const page = await browser.newPage();
  await page.goto(url);
  await page.setInputFiles("#file", file);
  // Opening the file and compiling the module disturb the first frames.
  await page.waitForTimeout(2000);
  for (let round = 0; round < 3; round++) {
    const shown = await page.evaluate(countFrames, PAGE_SECONDS);
    const decoding = await page.locator("#milliseconds").textContent();
    console.log(`${decoding} ms a frame, ${(shown / PAGE_SECONDS).toFixed(1)} frames/s`);
  }
  await close();
}

const options = /** @type {const} */ ({ page: { type: "boolean" } });
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const file = resolve(process.env.INIT_CWD ?? ".", positionals[0] ?? SAMPLE);
await (values.page ? timePage : timeDecoder)(file);
