// npm run bench [-- --page] [FILE]: the time a frame under Node, or of the page in Chromium.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { Decoder, StreamParser } from "../dist/lib/node.js";

const SAMPLE = fileURLToPath(new URL("../../../samples/photo-1080p.pwv1", import.meta.url));
const RUNS = 200;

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

/** @type {(file: string) => Promise<void>} */
async function timePage(file) {
  const { browser, url, close } = await (await import("./browser.js")).launch();
  const page = await browser.newPage();
  await page.goto(url);
  await page.setInputFiles("#file", file);
  for (let second = 0; second < 8; second++) {
    await page.waitForTimeout(1000);
    const [decoding, shown] = await page.locator("#milliseconds, #rate").allTextContents();
    console.log(`${decoding} ms a frame, ${shown} frames/s`);
  }
  await close();
}

const options = /** @type {const} */ ({ page: { type: "boolean" } });
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const file = resolve(process.env.INIT_CWD ?? ".", positionals[0] ?? SAMPLE);
await (values.page ? timePage : timeDecoder)(file);
