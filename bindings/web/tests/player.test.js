// The page in headless Chromium: time, the controls and the lossy network.
import assert from "node:assert/strict";
import {
  CLIP,
  PAN,
  data,
  eventually,
  expectedPixels,
  isPlaying,
  makeClip,
  open,
  pageTest,
  pause,
  pixels,
  reads,
  seek,
  shows,
} from "./driving.js";

const counter = async (page) => parseInt(await page.textContent("#counter"));
const figure = async (page, id) => Number(await page.textContent(`#${id}`));

/**
 * Stops the clock that the worker's display refreshes carry, so that no test depends on speed.
 * Returns a function that sets it, in seconds, and waits until the player has seen that.
 */
async function takeClock(page) {
  const [worker] = page.workers();
  await worker.evaluate(() => {
    const request = requestAnimationFrame;
    Object.assign(self, { clock: 0, refreshes: 0 });
    self.requestAnimationFrame = (callback) =>
      request(() => (self.refreshes++, callback(self.clock)));
  });
  return async (seconds) => {
    await worker.evaluate(
      (clock) => void Object.assign(self, { clock, refreshes: 0 }),
      1000 * seconds,
    );
    await eventually("the player has seen the time", () =>
      worker.evaluate(() => self.refreshes > 3),
    );
  };
}

async function keepsTime(page, file, frames, framesAtSeconds) {
  const setClock = await takeClock(page);
  await open(page, file);
  await reads(page, "#counter", new RegExp(`^1 / ${frames}$`));
  for (const [seconds, number] of [[0, 1], ...framesAtSeconds]) {
    await setClock(seconds);
    await reads(page, "#counter", new RegExp(`^${number} /`));
    await shows(page, file, number);
  }
}

pageTest("four seconds at 240 frames a second take four seconds", (page) =>
  keepsTime(page, makeClip("fast.pwv1", { frames: 960, rate: 240 }), 960, [
    [1 / 60, 5],
    [2, 481],
    [3.95, 949],
    [4.5, 121],
  ]),
);

pageTest("a gap in a file's times is kept", (page) =>
  keepsTime(page, data("../matroska/gap.mkv"), 20, [
    [0.21, 7],
    [4.6, 10],
    [4.71, 12],
    [5.05, 2],
  ]),
);

pageTest("after a pause the counter names the picture", async (page) => {
  // Late news is what a busy page gets, and it must not leave the counter behind.
  await page.workers()[0].evaluate(() => {
    const post = postMessage;
    self.postMessage = (report) => setTimeout(() => post(report), 150);
  });
  for (let round = 0; round < 3; round++) {
    const before = await counter(page);
    await eventually("it plays", async () => (await counter(page)) !== before);
    await pause(page);
    await page.waitForTimeout(300);
    await eventually("the counter names the picture", async () =>
      expectedPixels(CLIP, await counter(page)).equals(await pixels(page)),
    );
    assert.equal(await page.inputValue("#position"), String((await counter(page)) - 1));
    await page.getByRole("button", { name: "Play" }).click();
  }
});

pageTest("Space and a click pause, wherever the focus is", async (page) => {
  page.on("filechooser", () => assert.fail("Space pressed the button"));
  for (const id of ["play", "open", "conceal", "loss", "position", "forward"]) {
    await page.focus(`#${id}`);
    for (const playing of [false, true]) {
      await page.keyboard.press("Space");
      assert.equal(await isPlaying(page), playing, id);
    }
  }
  assert.ok(!(await page.isChecked("#conceal")));
  await page.press("#conceal", "Enter");
  assert.ok(await page.isChecked("#conceal"));
  await page.click("#stage");
  assert.ok(!(await isPlaying(page)));
});

pageTest("buttons and keys step, and stop at the ends", async (page) => {
  await open(page, PAN);
  await reads(page, "#counter", /\/ 12$/);
  await page.keyboard.press("ArrowRight");
  assert.ok(!(await isPlaying(page)));
  const click = (name) => () => page.getByRole("button", { name }).click();
  const press =
    (...keys) =>
    async () => {
      for (const key of keys) await page.keyboard.press(key);
    };
  await seek(page, 10);
  for (const [act, number] of [
    [click("Next frame"), 11],
    [press("ArrowRight", ".", "."), 12],
    [click("Previous frame"), 11],
    [press("ArrowLeft", ",", "ArrowLeft"), 8],
    [press(...",,,,,,,,,."), 2],
  ]) {
    await act();
    await shows(page, PAN, number);
    await reads(page, "#counter", new RegExp(`^${number} / 12$`));
  }
});

pageTest("a seek plays on if the video played, and not if it was paused", async (page) => {
  await reads(page, "#counter", /\/ 90$/);
  await pause(page);
  await seek(page, 30);
  assert.ok(!(await isPlaying(page)));
  const setClock = await takeClock(page);
  await page.keyboard.press("Space");
  const { width, height } = await page.locator("#position").boundingBox();
  await page.click("#position", { position: { x: 0.6 * width, y: height / 2 } });
  await reads(page, "#counter", /^5\d /);
  await setClock(0);
  const sought = await counter(page);
  await setClock(1);
  await reads(page, "#counter", new RegExp(`^${sought + 30} /`));
});

pageTest("in a pause, concealment repairs the same losses", async (page) => {
  await pause(page);
  await seek(page, 1);
  await shows(page, CLIP, 1);
  // The packets have the same luck in every run.
  await page.workers()[0].evaluate(() => {
    let state = 12345;
    Math.random = () => (state = (state * 48271) % 0x7fffffff) / 0x7fffffff;
  });
  await seek(page, 24);
  const clean = expectedPixels(CLIP, 24);
  await shows(page, CLIP, 24);
  const changed = async (before) => {
    let now;
    await eventually("the picture changes", async () => !before.equals((now = await pixels(page))));
    return now;
  };
  const error = (picture) => picture.reduce((sum, code, i) => sum + (code - clean[i]) ** 2, 0);

  await page.fill("#loss", "30");
  const spoilt = await changed(clean);
  await reads(page, "#blocks", /^\d\d\./);
  const received = await figure(page, "blocks");
  assert.equal(await figure(page, "concealed"), 0);

  await page.check("#conceal");
  const mended = await changed(spoilt);
  await reads(page, "#concealed", /^[1-9]/);
  assert.equal(await figure(page, "blocks"), received);
  assert.ok(error(mended) < error(spoilt), `${error(mended)} against ${error(spoilt)}`);

  // A moving frame that was concealed from itself would be exact.
  await page.fill("#loss", "0");
  await shows(page, CLIP, 24);
  await page.fill("#loss", "30");
  await eventually("the picture is as it was", async () => mended.equals(await pixels(page)));
  await page.uncheck("#conceal");
  await eventually("the losses are as they were", async () => spoilt.equals(await pixels(page)));
});

pageTest("while a still picture plays, concealment makes it exact", async (page) => {
  const still = data("small/astronaut-512x512-420.wave");
  await open(page, still);
  await page.fill("#loss", "5");
  await page.check("#conceal");
  await reads(page, "#concealed", /^[1-9]/);
  await shows(page, still);
});
