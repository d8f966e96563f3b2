// Handing a decoded frame to WebCodecs.
import { BitmirrorError } from "./error.js";
import type { Frame, Plane } from "./frame.js";
import type { PixelFormat } from "./types.js";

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

/** The weights of red and of blue in luma. */
const LUMA_WEIGHTS = {
  bt601: [0.299, 0.114],
  bt709: [0.2126, 0.0722],
  bt2020: [0.2627, 0.0593],
} as const;

/** @internal */
export function toVideoFrame(frame: Frame, timestamp: number): VideoFrame {
  const format = VIDEO_FORMATS[frame.format]?.[frame.chroma === "4:2:0" ? 0 : 1];
  if (!format) throw new BitmirrorError(`a VideoFrame cannot hold ${frame.format}`, "unsupported");
  if (typeof VideoFrame === "undefined") {
    throw new BitmirrorError("there is no VideoFrame here; use the planes", "unsupported");
  }
  const { primaries, transfer, matrix, range } = frame.colour;
  const wrap = (data: BufferSource, format: string, isRgb: boolean): VideoFrame => {
    const colorSpace = {
      primaries,
      // Players show standard video as sRGB, whatever curve the camera had.
      transfer: transfer === "pq" ? "pq" : "iec61966-2-1",
      matrix: isRgb ? "rgb" : VIDEO_MATRICES[matrix],
      fullRange: isRgb || range === "full",
    };
    const size = { codedWidth: frame.width, codedHeight: frame.height };
    // TypeScript's names for formats and colours lag behind the standard's.
    return new VideoFrame(data, { format, ...size, timestamp, colorSpace } as VideoFrameBufferInit);
  };
  if (frame.planes.length === 1) return wrap(frame.data, format, true);
  try {
    return wrap(frame.data, format, false);
  } catch {
    // Firefox refuses 4:4:4, 10 bits, and 4:2:0 with an odd side. Every browser takes RGB.
    return wrap(planesToRgbx(frame), "RGBX", true);
  }
}

/** Converts Y'CbCr to R'G'B' and a fourth byte. In 4:2:0, four pixels share their chroma. */
function planesToRgbx(frame: Frame): Uint8ClampedArray<ArrayBuffer> {
  const { width, height, colour } = frame;
  const [luma, blue, red = blue.subarray(1)] = frame.planes as [Plane, Plane, Plane?];
  const chromaShift = frame.chroma === "4:2:0" ? 1 : 0;
  const chromaWidth = (width + chromaShift) >> chromaShift;
  const chromaStep = frame.format === "nv12" ? 2 : 1;

  // Black, white and grey are codes of the stream's own depth, to which the samples scale back.
  const levels = 2 ** (colour.bitDepth ?? (colour.transfer === "pq" ? 10 : 8));
  const toCode = (levels - 1) / (frame.format === "yuv10" ? 1023 : 255);
  const [black, lumaSpan, chromaSpan] =
    colour.range === "full"
      ? [0, levels - 1, levels - 1]
      : [levels / 16, (219 * levels) / 256, (224 * levels) / 256];
  const [lumaGain, chromaGain] = [255 / lumaSpan, 255 / chromaSpan];
  const [redWeight, blueWeight] = LUMA_WEIGHTS[colour.matrix];

  const pixels = new Uint8ClampedArray(4 * width * height);
  for (let y = 0, pixel = 0; y < height; y++) {
    for (let x = 0; x < width; x++, pixel++) {
      const at = ((y >> chromaShift) * chromaWidth + (x >> chromaShift)) * chromaStep;
      const grey = (luma[pixel]! * toCode - black) * lumaGain;
      const redExcess = (red[at]! * toCode - levels / 2) * chromaGain * 2 * (1 - redWeight);
      const blueExcess = (blue[at]! * toCode - levels / 2) * chromaGain * 2 * (1 - blueWeight);
      const greenLack = redWeight * redExcess + blueWeight * blueExcess;
      pixels[4 * pixel] = grey + redExcess;
      pixels[4 * pixel + 1] = grey - greenLack / (1 - redWeight - blueWeight);
      pixels[4 * pixel + 2] = grey + blueExcess;
      pixels[4 * pixel + 3] = 255;
    }
  }
  return pixels;
}
