// Opening the page in headless Chromium, and looking at what it shows.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch } from "../scripts/browser.js";
import { bitmirror, decoded, inCheckout } from "./command.js";

const PATIENCE = 60_000;

export const data = (path) => inCheckout(`tests/data/pyrowave/${path}`);
export const CLIP = inCheckout("samples/clip.pwv1");
export const STILL = inCheckout("samples/photo-1080p.pwv1");
export const PAN = data("small/coffee-pan-320x180-420-12f.wave");

const { browser, url, close } = await launch();
export const scratch = mkdtempSync(join(tmpdir(), "bitmirror-page-"));
after(async () => {
  await close();
  rmSync(scratch, { recursive: true });
});

/** Encodes a clip of flat pictures, each brighter than the last, and returns its path. */
export function makeClip(name, { width = 16, height = 16, frames = 10, rate = 60 }) {
  const [path, frameBytes] = [join(scratch, name), 4 * width * height];
  const pixels = Uint8Array.from({ length: frames * frameBytes }, (_, i) => 40 + i / frameBytes);
  const flags = ["--format", "rgba", "--size", `${width}x${height}`, "--frame-rate", rate];
  bitmirror(["encode", "-", "-o", path, "--frame-bytes", 1000, ...flags], pixels);
  return path;
}

/** A test that gets the page once it plays, or as soon as it has loaded if there is a `prepare`. */
export function pageTest(name, body, { viewport = { width: 900, height: 640 }, prepare } = {}) {
  test(name, async () => {
    const [page, errors] = [await browser.newPage({ viewport }), []];
    page.setDefaultTimeout(PATIENCE);
    page.on("pageerror", (error) => errors.push(error));
    try {
      await prepare?.(page);
      await page.goto(url);
      if (!prepare) await page.locator("#placeholder").waitFor({ state: "hidden" });
      await body(page);
      assert.deepEqual(errors, []);
    } finally {
      await page.close();
    }
  });
}

/** The worker draws in its own time. */
export async function eventually(what, holds) {
  for (const deadline = Date.now() + PATIENCE; !(await holds());) {
    assert.ok(Date.now() < deadline, `gave up waiting until ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 30));
  }
}

export const reads = (page, selector, pattern) =>
  eventually(`${selector} reads ${pattern}`, async () =>
    pattern.test(await page.textContent(selector)),
  );

export async function open(page, file) {
  await page.setInputFiles("#file", file);
  await page.locator("#placeholder").waitFor({ state: "hidden" });
}

export async function drop(page, name, bytes) {
  const dataTransfer = await page.evaluateHandle(
    ([name, bytes]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    },
    [name, [...bytes]],
  );
  await page.dispatchEvent("body", "drop", { dataTransfer });
}

export const pause = (page) => page.getByRole("button", { name: "Pause" }).click();
export const isPlaying = async (page) =>
  (await page.getAttribute("#play", "aria-label")) === "Pause";

/** Moves the slider to the frame that the counter calls `number`, and waits until it is shown. */
export async function seek(page, number) {
  const found = async () => Number(await page.getAttribute("#position", "max")) + 1;
  await eventually(`frame ${number} has been found`, async () => (await found()) >= number);
  await page.fill("#position", String(number - 1));
  await reads(page, "#counter", new RegExp(`^${number} /`));
}

/** The RGBA on the canvas. */
export async function pixels(page) {
  const address = await page.evaluate(async () => {
    const picture = await createImageBitmap(document.getElementById("picture"));
    const context = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
    context.drawImage(picture, 0, 0);
    const reader = new FileReader();
    reader.readAsDataURL(
      new Blob([context.getImageData(0, 0, picture.width, picture.height).data]),
    );
    await new Promise((resolve) => (reader.onload = resolve));
    return reader.result;
  });
  return Buffer.from(address.split(",")[1], "base64");
}

/** The command's RGBA for the frame that the counter calls `number`. */
export const expectedPixels = (file, number = 1) =>
  decoded(file, "--arith", "fixed", "--format", "rgba", "--skip", number - 1, "--frames", 1);

export function shows(page, file, number = 1) {
  const expected = expectedPixels(file, number);
  return eventually(`the canvas has frame ${number} of ${file}`, async () =>
    expected.equals(await pixels(page)),
  );
}
