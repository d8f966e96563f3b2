import { BitmirrorError } from "./error.js";
import type { BlockCounts, Chroma, Colour, FrameFacts, PixelFormat } from "./types.js";

/** What the WebAssembly half gives for a decoded frame. `data` views its memory. */
export interface Painted {
  facts: FrameFacts;
  format: PixelFormat;
  sizes: [rowBytes: number, rows: number][];
  data: Uint8Array<ArrayBuffer>;
}

/** The rows of a plane, without padding. scRGB comes as the bits of its half floats. */
export type Plane = Uint8Array | Uint16Array | Float32Array;

const SAMPLES = {
  yuv8: Uint8Array,
  yuv10: Uint16Array,
  yuv16: Uint16Array,
  yuvf32: Float32Array,
  nv12: Uint8Array,
  p010: Uint16Array,
  rgba: Uint8Array,
  bgra: Uint8Array,
  rgba16: Uint16Array,
  scrgb: Uint16Array,
};

/** The names that WebCodecs has for 4:2:0 and for 4:4:4. */
const VIDEO_FORMATS: Partial<Record<PixelFormat, [string, string]>> = {
  yuv8: ["I420", "I444"],
  yuv10: ["I420P10", "I444P10"],
  nv12: ["NV12", "NV12"],
  rgba: ["RGBX", "RGBX"],
  bgra: ["BGRX", "BGRX"],
};

/** The names that WebCodecs has for the matrices. */
const VIDEO_MATRICES = { bt601: "smpte170m", bt709: "bt709", bt2020: "bt2020-ncl" };

/** A decoded picture. */
export class Frame implements FrameFacts {
  readonly width: number;
  readonly height: number;
  readonly chroma: Chroma;
  readonly colour: Colour;
  readonly counter: number;
  readonly counts: BlockCounts;
  readonly fault: BitmirrorError | undefined;
  readonly timestamp: number | undefined;
  readonly format: PixelFormat;
  /** All planes back to back, as `bitmirror decode --raw` writes them. */
  readonly data: Uint8Array<ArrayBuffer>;
  /** Views of `data`. */
  readonly planes: Plane[] = [];

  /** @internal */
  constructor(
    { facts, format, sizes, data }: Painted,
    borrow = false,
    fault?: BitmirrorError,
    timestamp?: number,
  ) {
    ({ width: this.width, height: this.height, chroma: this.chroma } = facts);
    ({ colour: this.colour, counter: this.counter, counts: this.counts } = facts);
    this.fault = fault;
    this.timestamp = timestamp;
    this.format = format;
    this.data = borrow ? data : data.slice();
    const samples = SAMPLES[format];
    let offset = this.data.byteOffset;
    for (const [rowBytes, rows] of sizes) {
      const bytes = rowBytes * rows;
      this.planes.push(new samples(this.data.buffer, offset, bytes / samples.BYTES_PER_ELEMENT));
      offset += bytes;
    }
  }

  /** A copy for WebCodecs, which the caller must close. `timestamp` is in microseconds. */
  toVideoFrame(timestamp = 0): VideoFrame {
    const format = VIDEO_FORMATS[this.format]?.[this.chroma === "4:2:0" ? 0 : 1];
    if (!format) throw new BitmirrorError(`a VideoFrame cannot hold ${this.format}`, "unsupported");
    if (typeof VideoFrame === "undefined") {
      throw new BitmirrorError("there is no VideoFrame here; use the planes", "unsupported");
    }
    const { primaries, transfer, matrix, range } = this.colour;
    const isRgb = this.planes.length === 1;
    const colorSpace = {
      primaries,
      // Players show standard video as sRGB, whatever curve the camera had.
      transfer: transfer === "pq" ? "pq" : "iec61966-2-1",
      matrix: isRgb ? "rgb" : VIDEO_MATRICES[matrix],
      fullRange: isRgb || range === "full",
    };
    const init = {
      format,
      codedWidth: this.width,
      codedHeight: this.height,
      timestamp,
      colorSpace,
    };
    // TypeScript's names for formats and colours lag behind the standard's.
    return new VideoFrame(this.data, init as VideoFrameBufferInit);
  }

  /** A view of an rgba frame for a canvas's `putImageData`. */
  toImageData(): ImageData {
    if (this.format !== "rgba") {
      throw new BitmirrorError(`ImageData holds rgba, not ${this.format}`, "invalid-argument");
    }
    const { buffer, byteOffset, length } = this.data;
    return new ImageData(new Uint8ClampedArray(buffer, byteOffset, length), this.width);
  }
}
