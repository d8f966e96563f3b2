// The page in headless Chromium.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test, { after } from "node:test";
import { launch } from "../scripts/browser.js";
import { PAN, SAMPLE, data, decoded, sha256 } from "./command.js";

const { browser, url, close } = await launch();
after(close);

const rgba = (file, ...flags) =>
  sha256(decoded(file, "--arith", "fixed", "--format", "rgba", ...flags));

function pageTest(name, body, viewport = { width: 1280, height: 800 }) {
  test(name, async () => {
    const [page, errors] = [await browser.newPage({ viewport }), []];
    page.on("pageerror", (error) => errors.push(error));
    try {
      await page.goto(url);
      await page.locator("#placeholder").waitFor({ state: "hidden" });
      await body(page);
      assert.deepEqual(errors, []);
    } finally {
      await page.close();
    }
  });
}

function canvasHash(page) {
  return page.evaluate(async () => {
    const picture = await createImageBitmap(document.getElementById("picture"));
    const context = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
    context.drawImage(picture, 0, 0);
    const { data } = context.getImageData(0, 0, picture.width, picture.height);
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", data));
    return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  });
}

/** The worker draws in its own time. */
async function eventually(what, holds) {
  for (const deadline = Date.now() + 30_000; !(await holds());) {
    assert.ok(Date.now() < deadline, `gave up waiting until ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 30));
  }
}

const shows = (page, hash) =>
  eventually("the canvas has the command's pixels", async () => (await canvasHash(page)) === hash);

const reads = (page, selector, pattern) =>
  eventually(`${selector} reads ${pattern}`, async () =>
    pattern.test(await page.textContent(selector)),
  );

async function drop(page, name, bytes) {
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

pageTest("the sample plays with the command's pixels and a time", async (page) => {
  await shows(page, rgba(SAMPLE));
  await reads(page, "#milliseconds", /^\d+\.\d$/);
});

pageTest("a dropped file plays, pauses and seeks", async (page) => {
  await drop(page, "pan.wave", readFileSync(PAN));
  await reads(page, "#counter", /^([2-9]|1\d) \/ 12$/);
  await page.getByRole("button", { name: "Pause" }).click();
  for (const index of [9, 2, 11, 0]) {
    await page.fill("#position", String(index));
    await shows(page, rgba(PAN, "--skip", index, "--frames", 1));
    assert.equal(await page.textContent("#counter"), `${index + 1} / 12`);
  }
  await page.getByRole("button", { name: "Play" }).click();
  await reads(page, "#counter", /^[2-9] /);
});

pageTest("loss spoils the picture, and concealment mends it", async (page) => {
  const clean = rgba(SAMPLE);
  await page.getByRole("button", { name: "Pause" }).click();
  await page.fill("#loss", "5");
  await reads(page, "#blocks", /^[89]\d\./);
  await eventually("the picture is spoilt", async () => (await canvasHash(page)) !== clean);
  await page.check("#conceal");
  await page.getByRole("button", { name: "Play" }).click();
  await shows(page, clean);
  await reads(page, "#blocks", /^[89]\d\./);
});

pageTest("a bad file gets a message, and its name stays text", async (page) => {
  const name = '<img src=x onerror="throw 1">.pwv1';
  for (const bytes of [Buffer.from("This is not a video at all."), Buffer.alloc(0)]) {
    await drop(page, name, bytes);
    await reads(page, "#placeholder", /Nothing to play/);
    assert.ok((await page.getByRole("alert").textContent()).startsWith(`${name}: `));
    assert.equal(await page.textContent("#name"), name);
    assert.ok(await page.isDisabled("#play"));
  }
  await page.setInputFiles("#file", data("small/cat-451x299-444.wave"));
  await shows(page, rgba(data("small/cat-451x299-444.wave")));
  assert.ok(await page.isHidden("#message"));
});

pageTest("a file that was cut short plays what it has, with a message", async (page) => {
  await page.setInputFiles("#file", data("edge/cut-short.pwv1"));
  await reads(page, "#message", /^cut-short\.pwv1: frame \d/);
  await page.locator("#placeholder").waitFor({ state: "hidden" });
});

pageTest("the module that Chromium runs has relaxed multiplies", async (page) => {
  const loaded = await page.evaluate(async () => {
    const { instantiate } = WebAssembly;
    let bytes;
    WebAssembly.instantiate = (...given) => (([bytes] = given), instantiate(...given));
    await (await import("./lib/index.js")).init();
    return Array.from(new Uint8Array(bytes));
  });
  const holds = (code) => Buffer.from(loaded).includes(Buffer.from(code, "hex"));
  assert.deepEqual([holds("fd9102"), holds("fd8201")], [true, false]);
});

pageTest("a VideoFrame holds the planes and their colours", async (page) => {
  await page.getByRole("button", { name: "Pause" }).click();
  const found = await page.evaluate(async () => {
    const { decode } = await import("./lib/index.js");
    const { body } = await fetch("samples/photo-1080p.pwv1");
    const video = (await decode(body).next()).value.toVideoFrame(7);
    const bytes = new Uint8Array(video.allocationSize());
    await video.copyTo(bytes);
    const digest = [...new Uint8Array(await crypto.subtle.digest("SHA-256", bytes))];
    const { format, timestamp, colorSpace } = video;
    video.close();
    return { digest, facts: [format, timestamp, colorSpace.matrix, colorSpace.fullRange] };
  });
  assert.equal(Buffer.from(found.digest).toString("hex"), sha256(decoded(SAMPLE)));
  assert.deepEqual(found.facts, ["I420", 7, "bt709", false]);
});

pageTest(
  "nothing sticks out at a phone's width",
  async (page) => {
    await drop(page, "x".repeat(200), Buffer.from("bad"));
    await reads(page, "#placeholder", /Nothing to play/);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
  },
  { width: 320, height: 640 },
);
