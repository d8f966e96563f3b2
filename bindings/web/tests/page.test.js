// The page in headless Chromium: opening files, messages and layout.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { decodedHash } from "./command.js";
import {
  CLIP,
  PAN,
  STILL,
  data,
  drop,
  eventually,
  expectedPixels,
  isPlaying,
  makeClip,
  open,
  pageTest,
  pause,
  pixels,
  reads,
  scratch,
  seek,
  shows,
} from "./driving.js";

pageTest("the page opens on a small clip that moves, and says what it is for", async (page) => {
  assert.ok(statSync(CLIP).size <= 2e6);
  assert.notDeepEqual(expectedPixels(CLIP, 1), expectedPixels(CLIP, 2));
  await reads(page, "#counter", /^\d\d \/ 90$/);
  await pause(page);
  await seek(page, 5);
  await shows(page, CLIP, 5);
  assert.match(await page.innerText("header"), /PyroWave is .*bitmirror encode/s);
});

pageTest("the 1080p still has the command's pixels and a time", async (page) => {
  await page.getByRole("button", { name: "1080p still" }).click();
  await reads(page, "#description", /^1920 × 1080, 4:2:0, 60 frames\/s$/);
  await pause(page);
  await shows(page, STILL);
  await reads(page, "#milliseconds", /^\d+\.\d$/);
});

pageTest("HDR in Matroska is tone-mapped, and called HDR", async (page) => {
  const file = data("../matroska/hdr.mkv");
  await open(page, file);
  await reads(page, "#description", /, HDR, 59\.94 frames\/s$/);
  await pause(page);
  await seek(page, 7);
  await shows(page, file, 7);
});

pageTest("Matroska plays and seeks past damage", async (page) => {
  await open(page, data("../matroska/damaged-cluster.mkv"));
  await reads(
    page,
    "#message",
    /^damaged-cluster\.mkv: A part after frame \d+ was left out: .*9049/,
  );
  await reads(page, "#counter", /\/ 30$/);
  await pause(page);
  for (const number of [30, 1, 12, 16, 20]) await seek(page, number);
  assert.ok(await page.isHidden("#placeholder"), "the player has stopped");
});

pageTest("a bad file gets a message, and its name stays text", async (page) => {
  const name = '<img src=x onerror="throw 1">.pwv1';
  for (const bytes of [Buffer.from("This is not a video at all."), Buffer.alloc(0)]) {
    await drop(page, name, bytes);
    await reads(page, "#placeholder", /Nothing to play/);
    assert.ok(
      (await page.getByRole("alert").textContent()).startsWith(`${name}: This cannot be played: `),
    );
    assert.equal(await page.textContent("#name"), name);
    assert.ok(await page.isDisabled("#play"));
  }
  await drop(page, "cat.wave", readFileSync(data("small/cat-451x299-444.wave")));
  await shows(page, data("small/cat-451x299-444.wave"));
  assert.ok(await page.isHidden("#message"));
});

pageTest("messages count frames as the counter does, in plain words", async (page) => {
  await open(page, data("edge/cut-short.pwv1"));
  await reads(page, "#message", /^cut-short\.pwv1: Frame 3 is damaged: the data ends inside/);
  await reads(page, "#counter", /\/ 3$/);
  await open(page, data("field/flip-counter.wave"));
  await reads(page, "#message", /: One piece of data belongs to no frame, and was left out\.$/);
  await open(page, data("field/asm-stale-block.wave"));
  await reads(page, "#message", /: 3 pieces of data belong to no frame, and were left out\.$/);
});

async function hasStopped(page, message) {
  await reads(page, "#message", message);
  assert.equal(await page.innerText("#placeholder"), "Nothing to play");
  assert.deepEqual([await isPlaying(page), await page.isDisabled("#play")], [false, true]);
}

pageTest("a file that is overwritten or deleted stops, with the reason", async (page) => {
  const file = join(scratch, "changing.wave");
  for (const spoil of [() => writeFileSync(file, "Something else."), () => rmSync(file)]) {
    writeFileSync(file, readFileSync(PAN));
    await open(page, file);
    spoil();
    await hasStopped(page, /^changing\.wave: The file has been changed, moved or deleted\./);
  }
});

pageTest("a dropped folder is called a folder", async (page) => {
  const folder = join(scratch, "holiday");
  mkdirSync(folder);
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: 100, y: 100, data });
  }
  await hasStopped(page, /^holiday: This is a folder\./);
});

for (const [file, message] of [
  ["page/main.js", /The player did not load/],
  ["page/worker.js", /The decoder did not start/],
  ["lib/core.js", /The decoder did not start/],
  ["lib/core_bg.wasm", /The decoder did not load/],
  ["samples/clip.pwv1", /The sample could not be downloaded/],
]) {
  const prepare = (page) =>
    page.context().route(`**/${file}`, (route) => route.fulfill({ status: 404 }));
  const body = async (page) => {
    await hasStopped(page, message);
    await drop(page, "empty.pwv1", []);
    await reads(page, "#placeholder", /Nothing to play/);
  };
  pageTest(`without ${file} there is a message`, body, { prepare });
}

pageTest(
  "a first frame that is wholly lost does not show the last file's picture",
  async (page) => {
    await open(page, makeClip("first.pwv1", { frames: 3 }));
    const isBlack = async () => (await pixels(page)).every((code, i) => code === 0 || i % 4 === 3);
    await eventually("there is a picture", async () => !(await isBlack()));
    await page.workers()[0].evaluate(() => void (Math.random = () => 0));
    await page.fill("#loss", "1");
    await open(page, makeClip("second.pwv1", { frames: 3 }));
    await reads(page, "#blocks", /^0\.0$/);
    await eventually("the canvas is black", isBlack);
  },
);

/** Where the video lies within its canvas, which keeps its shape. */
const pictureBox = (page) =>
  page.evaluate(() => {
    const canvas = document.getElementById("picture");
    const { x, y, width, height } = canvas.getBoundingClientRect();
    const scale = Math.min(width / canvas.width, height / canvas.height);
    const size = { width: scale * canvas.width, height: scale * canvas.height };
    return { x: x + (width - size.width) / 2, y: y + (height - size.height) / 2, ...size };
  });

// Each row has the window's size, and the least widths of a 16:9 and of a 9:16 video in it.
for (const [width, height, wide, upright] of [
  [320, 640, 320, 240],
  [375, 667, 375, 260],
  [812, 375, 510, 175],
  [1366, 625, 1000, 315],
  [2560, 1440, 2050, 760],
]) {
  const isInView = (box) =>
    box.x > -1 && box.y > -1 && box.x + box.width < width + 1 && box.y + box.height < height + 1;
  const body = async (page) => {
    await pause(page);
    for (const [size, least] of [
      [{ width: 32, height: 18 }, wide],
      [{ width: 18, height: 32 }, upright],
    ]) {
      await page.locator("#open").scrollIntoViewIfNeeded();
      await open(page, makeClip("shape.pwv1", size));
      await eventually(
        "the canvas has the video's size",
        async () =>
          (await page.evaluate(() => document.getElementById("picture").width)) === size.width,
      );
      await pause(page);
      await page.locator("#bit-rate").scrollIntoViewIfNeeded();
      const box = await pictureBox(page);
      assert.ok(isInView(box) && box.width >= least, JSON.stringify(box));
      assert.ok(isInView(await page.locator(".transport").boundingBox()));
    }
    await drop(page, "x".repeat(200), Buffer.from("bad"));
    await reads(page, "#placeholder", /Nothing to play/);
    assert.ok(isInView(await page.getByRole("alert").boundingBox()));
    const sticksOut = (element) => element.scrollWidth > element.clientWidth;
    for (const part of ["html", "aside"])
      assert.ok(!(await page.locator(part).evaluate(sticksOut)));
  };
  pageTest(`at ${width}x${height} the picture fills its room, and results are in view`, body, {
    viewport: { width, height },
  });
}

pageTest("full screen gives the picture the whole window", async (page) => {
  await page.getByRole("button", { name: "Full screen" }).click();
  await page.waitForFunction(() => document.fullscreenElement?.id === "player");
  await eventually(
    "the picture is as wide as the window",
    async () => (await pictureBox(page)).width === (await page.evaluate(() => innerWidth)),
  );
  await page.keyboard.press("f");
  await page.waitForFunction(() => !document.fullscreenElement);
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
  await pause(page);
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
  assert.equal(Buffer.from(found.digest).toString("hex"), decodedHash(STILL));
  assert.deepEqual(found.facts, ["I420", 7, "bt709", false]);
});
