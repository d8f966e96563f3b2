import { BitmirrorError } from "./error.js";
import type { BlockCounts, Chroma, Colour, FrameFacts, PixelFormat } from "./types.js";
import { toVideoFrame } from "./video-frame.js";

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

  /**
   * A copy for WebCodecs, which the caller must close. `timestamp` is in microseconds. Planes in a
   * layout that the browser refuses are converted to RGB.
   */
  toVideoFrame(timestamp = 0): VideoFrame {
    return toVideoFrame(this, timestamp);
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
