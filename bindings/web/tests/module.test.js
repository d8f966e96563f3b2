// The module, as an installed package under Node. browsers.test.js runs this file in browsers too.
import assert from "node:assert/strict";
import { createReadStream, readFileSync } from "node:fs";
import { test } from "node:test";
import { Assembler, BitmirrorError, Decoder, Deframer, StreamParser, decode } from "bitmirror";
import { decodedHash, inCheckout, sha256 } from "./command.js";

const data = (path) => inCheckout(`tests/data/pyrowave/${path}`);
const SAMPLE = inCheckout("samples/photo-1080p.pwv1");
const PAN = data("small/coffee-pan-320x180-420-12f.wave");

async function all(source, options) {
  const frames = [];
  for await (const frame of decode(source, options)) frames.push(frame);
  return frames;
}

const hash = (frames) => sha256(...frames.map((frame) => frame.data));

function encodedFrames(file) {
  const parser = new StreamParser();
  parser.push(readFileSync(file));
  parser.finish();
  const frames = [];
  for (let frame; (frame = parser.nextEncodedFrame());) frames.push(frame);
  return frames;
}

const records = ({ data: bytes, recordEnds }) =>
  Array.from(recordEnds, (end, i) => bytes.subarray(recordEnds[i - 1] ?? 0, end));

for (const arith of ["spec", "fixed"]) {
  test(`the sample gives the command's bytes in ${arith}`, async () => {
    for (const format of ["yuv8", "yuv10", "yuv16", "nv12", "p010", "rgba", "bgra", "rgba16"]) {
      const frames = await all(readFileSync(SAMPLE), { arith, format });
      assert.equal(hash(frames), decodedHash(SAMPLE, "--arith", arith, "--format", format), format);
    }
  });
}

function table(path) {
  const [columns, ...rows] = readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split("\t"));
  return rows.map((cells) => Object.fromEntries(cells.map((cell, i) => [columns[i], cell])));
}

test("Matroska gives the frames and times that FFmpeg finds", async () => {
  const faults = { "cut.mkv": 40000, "damaged-cluster.mkv": 9049 };
  for (const row of table(data("../matroska/expected.tsv"))) {
    const [bytes, damage] = [readFileSync(data(`../matroska/${row.file}`)), []];
    const read = await all(bytes, { keepGoing: true, onDamage: (error) => damage.push(error) });
    const frames = read.filter((frame) => !frame.fault);
    assert.equal(hash(frames), row.yuv8, row.file);
    for (const [i, time] of row.milliseconds.split(",").entries())
      assert.ok(Math.abs(1000 * frames[i].timestamp - time) < 1, row.file);
    assert.equal((damage[0] ?? read.at(-1).fault)?.byte, faults[row.file]);
    if (row.file in faults) await assert.rejects(all(bytes), { byte: faults[row.file] });
  }
});

test("live Matroska gives each frame as it arrives, and may restart", () => {
  const [bytes, parser] = [readFileSync(data("../matroska/piped.mkv")), new StreamParser()];
  parser.push(bytes.subarray(0, 4741));
  assert.equal(parser.nextEncodedFrame().timestamp, 0);
  assert.deepEqual([parser.info.container, parser.info.frameRate], ["matroska", [60000, 1001]]);
  parser.push(bytes.subarray(4741));
  parser.push(bytes);
  while (parser.nextEncodedFrame());
  assert.deepEqual([parser.totals.framesComplete, parser.timeRead.toFixed(4)], [24, "0.4004"]);
});

test("a framing comes off, without what was lost", async () => {
  const [framed, framing] = [readFileSync(data("field/planck-chunks-1200.bin")), "planck:1200"];
  const expected = decodedHash(data("small/text-322x202-420.wave"));
  assert.equal(hash(await all(framed, { framing })), expected);
  assert.equal(hash([new Decoder().decode(new Deframer(framing).deframe(framed))]), expected);
  const holed = readFileSync(data("field/moonlight-lost-payload.bin"));
  const rest = new Deframer("moonlight").deframe(holed, { lost: [[11000, 12376]] });
  assert.equal(new Decoder().decode(rest).counts.missing, 3);
  assert.throws(() => new Deframer("punktfunk"), /WINDOW_BYTES/);
});

test("every test stream gives its expected hash, or its error", async () => {
  for (const row of table(data("expected.tsv"))) {
    const frames = all(createReadStream(data(row.file)));
    if (row.outcome === "error") await assert.rejects(frames, BitmirrorError, row.file);
    else assert.equal(hash(await frames), row.frames === "0" ? sha256() : row.yuv8, row.file);
  }
});

test("a stream may come in any form and be cut anywhere", async () => {
  const [bytes, expected] = [new Uint8Array(readFileSync(PAN)), decodedHash(PAN)];
  const blob = new Blob([bytes]);
  for (const source of [
    bytes.buffer,
    blob,
    blob.stream(),
    createReadStream(PAN, { highWaterMark: 333 }),
  ]) {
    assert.equal(hash(await all(source)), expected);
  }
  await assert.rejects(all(PAN), TypeError);
});

test("planes are typed views of the data", async () => {
  const [frame] = await all(readFileSync(PAN), { format: "yuvf32" });
  assert.deepEqual([frame.width, frame.height, frame.chroma], [320, 180, "4:2:0"]);
  assert.deepEqual(
    frame.planes.map((plane) => plane.length),
    [57600, 14400, 14400],
  );
  assert.ok(frame.planes.every((plane) => plane instanceof Float32Array));
  assert.equal(sha256(...frame.planes), decodedHash(PAN, "--format", "yuvf32", "--frames", 1));
  assert.throws(() => frame.toVideoFrame(), { kind: "unsupported" });
});

test("downscaling and colour overrides are the command's", async () => {
  const options = {
    format: "rgba",
    downscale: 4,
    colour: { range: "full", matrix: "bt2020", bitDepth: 10 },
  };
  const flags = [
    "--format",
    "rgba",
    "--downscale",
    4,
    "--range",
    "full",
    "--matrix",
    "bt2020",
    "--bit-depth",
    10,
  ];
  assert.equal(hash(await all(readFileSync(SAMPLE), options)), decodedHash(SAMPLE, ...flags));
});

test("a borrowed frame is right although the memory grew for it", () => {
  const frame = new Decoder({ borrow: true }).decode(encodedFrames(SAMPLE)[0].data);
  assert.equal(sha256(frame.data), decodedHash(SAMPLE));
});

test("packets in any order give the frames", () => {
  const [assembler, frames] = [new Assembler({ policy: "never" }), []];
  for (const [number, encoded] of encodedFrames(PAN).entries()) {
    for (const record of records(encoded).reverse()) assembler.push(record, number);
    frames.push(assembler.pop());
  }
  assert.equal(hash(frames), decodedHash(PAN));
  assert.equal(assembler.totals.framesComplete, 12);
});

test("a lost block is counted, and concealed on request", () => {
  const sent = records(encodedFrames(SAMPLE)[0]);
  for (const conceal of [false, true]) {
    const assembler = new Assembler({ policy: "always", conceal });
    const [whole, damaged] = [sent, sent.toSpliced(1, 1)].map((packets, number) => {
      for (const packet of packets) assembler.push(packet, number);
      assembler.flush();
      return assembler.pop();
    });
    assert.equal(damaged.counts.received, whole.counts.received - 1);
    assert.equal(sha256(damaged.data) === sha256(whole.data), conceal);
    assert.equal(assembler.totals.blocksConcealed, Number(conceal));
  }
});

test("a bookmark leads back to its frame", () => {
  const [bytes, parser] = [readFileSync(PAN), new StreamParser()];
  parser.push(bytes);
  const seen = Array.from({ length: 10 }, () => [parser.nextFrame(), parser.bookmark()]);
  const [frame, bookmark] = seen[6];
  parser.seek(bookmark);
  parser.push(bytes.subarray(bookmark.position));
  assert.equal(bookmark.frame, 6);
  assert.deepEqual(parser.nextFrame().data, frame.data);
});

test("errors have a kind and a place", async () => {
  const damaged = readFileSync(data("edge/planes-past-block.pwv1"));
  await assert.rejects(all(damaged), (e) => e.kind === "malformed" && e.frame >= 0 && e.byte > 0);
  const { fault } = (await all(damaged, { keepGoing: true }))[1];
  assert.equal(fault.message, `frame 1, byte ${fault.byte}: ${fault.detail}`);
  const [{ data: bytes }] = encodedFrames(PAN);
  assert.throws(() => new Decoder({ maxPixels: 100 }).decode(bytes), { kind: "limit" });
  assert.throws(() => new Decoder({ format: "rgb" }), { kind: "invalid-argument" });
  assert.throws(() => new Decoder({ colour: { range: "tv" } }), { kind: "invalid-argument" });
  assert.throws(() => new Decoder({ colour: { matrix: 709 } }), /unknown matrix '709'/);
  const shape = { width: 64, height: 64, chroma: 420 };
  assert.throws(() => new Assembler().assumeShape(shape), /unknown chroma '420'/);
  assert.throws(() => new Decoder().decode("bytes"), TypeError);
});

/** The RGBA that a canvas gets from a frame, drawn as in the manual's first example. */
function drawn(frame) {
  const context = new OffscreenCanvas(frame.width, frame.height).getContext("2d");
  const video = frame.toVideoFrame();
  context.drawImage(video, 0, 0);
  video.close();
  return context.getImageData(0, 0, frame.width, frame.height).data;
}

// Node has no VideoFrame. These run when this file is loaded in a browser.
if (globalThis.document) {
  test("the manual's first example draws every stream exactly", async () => {
    const small = table(data("expected.tsv")).filter((row) => row.file.startsWith("small/"));
    for (const file of [...small.map((row) => row.file), "../matroska/hdr.mkv"]) {
      const frames = await all(readFileSync(data(file)), { arith: "fixed", format: "rgba" });
      assert.equal(
        sha256(...frames.map(drawn)),
        decodedHash(data(file), "--arith", "fixed", "--format", "rgba"),
        file,
      );
    }
  });

  test("planes of any layout make a VideoFrame with the right colours", async () => {
    const layouts = [
      ["small/astronaut-512x512-420.wave", ["yuv8", "yuv10", "nv12"], 1],
      ["small/cat-451x299-444.wave", ["yuv8", "yuv10"], 1],
      // A quarter of this is 80 by 45, which has an odd side.
      ["small/coffee-pan-320x180-420-12f.wave", ["yuv8", "yuv10", "nv12"], 4],
    ];
    const colours = [
      { range: "full" },
      { range: "limited" },
      { range: "limited", matrix: "bt601" },
    ];
    const wrong = [];
    for (const [file, formats, downscale] of layouts) {
      for (const colour of colours) {
        const [{ data: bytes }] = encodedFrames(data(file));
        const as = (format) => new Decoder({ format, downscale, colour }).decode(bytes);
        const expected = as("rgba").data;
        for (const format of formats) {
          // Each browser interpolates chroma and rounds in its own way.
          const sum = drawn(as(format)).reduce(
            (sum, code, i) => sum + Math.abs(code - expected[i]),
            0,
          );
          const mean = sum / expected.length;
          if (mean > 2)
            wrong.push(`${file} as ${format}, ${Object.values(colour)}: ${mean} codes off`);
        }
      }
    }
    assert.deepEqual(wrong, []);
  });
}
