import type { BitmirrorError } from "./error.js";

export type Bytes = ArrayBuffer | ArrayBufferView;
export type Chroma = "4:2:0" | "4:4:4";

/** How samples are laid out, as in the command's `--format`. */
export type PixelFormat =
  "yuv8" | "yuv10" | "yuv16" | "yuvf32" | "nv12" | "p010" | "rgba" | "bgra" | "rgba16" | "scrgb";

/** When a frame that lacks blocks is worth showing. */
export type LossPolicy = "always" | "over-half" | "coarsest-level" | "nearly-complete" | "never";

/** How a protocol wraps a frame. The numbers are the bytes in a window and in a chunk. */
export type Framing = `punktfunk:${number}` | "moonlight" | `planck:${number}` | "artemis";

/** What a transport knows of the bytes of a frame that it could not deliver. Both lists rise. */
export interface Losses {
  lost?: [start: number, end: number][];
  /** Offsets at which a record is known to begin. */
  recordStarts?: number[];
}

export interface Shape {
  width: number;
  height: number;
  chroma: Chroma;
}

/** What the samples mean. */
export interface Colour {
  primaries: "bt709" | "bt2020";
  transfer: "sdr" | "pq";
  matrix: "bt601" | "bt709" | "bt2020";
  range: "full" | "limited";
  siting: "centre" | "left";
  /** The bits of the samples that were encoded, if a container or the caller has told them. */
  bitDepth: number | undefined;
}

/** What became of a frame's blocks. */
export interface BlockCounts {
  announced: number;
  received: number;
  missing: number;
  repeated: number;
  rejected: number;
  concealed: number;
}

/** What is known of a frame, decoded or not. */
export interface FrameFacts extends Shape {
  colour: Colour;
  /** The frame's number, modulo 8. */
  counter: number;
  counts: BlockCounts;
  /** With `keepGoing`, the first damage that a frame from a file had. */
  fault?: BitmirrorError;
  /** For a frame from a file with a rate or times, the seconds since the first frame. */
  timestamp?: number;
}

/** A frame that has been checked but not decoded, to be kept or sent on. */
export interface EncodedFrame extends FrameFacts {
  /** Its header and its sound blocks, as `Decoder.decode` takes them. */
  data: Uint8Array;
  /** Where each of those records ends. A packet is any run of whole records. */
  recordEnds: Uint32Array;
}

/** What a file says of its stream before the first frame. */
export interface StreamInfo {
  container: string;
  shape: Shape | undefined;
  colour: Colour | undefined;
  /** Frames a second, as a numerator and a denominator. */
  frameRate: [number, number] | undefined;
}

/** The account of everything that a `StreamParser` or an `Assembler` has been given. */
export interface Totals {
  framesComplete: number;
  framesPartial: number;
  framesDropped: number;
  framesSkipped: number;
  blocksAnnounced: number;
  blocksReceived: number;
  blocksMissing: number;
  blocksSurplus: number;
  blocksRepeated: number;
  blocksRejected: number;
  blocksConcealed: number;
  recordsLate: number;
  recordsDropped: number;
  packetsRefused: number;
  bytesSkipped: number;
}

export interface DecoderOptions {
  /** The default is "yuv8". */
  format?: PixelFormat;
  /** "spec", the default, gives the specified bits. "fixed" is within 1 of them, and faster. */
  arith?: "spec" | "fixed";
  /** Decodes at this fraction of the size. */
  downscale?: 1 | 2 | 4 | 8;
  /** Overrules what the stream says. */
  colour?: Partial<Colour>;
  /** Frames of more pixels are refused. The default is 8192². */
  maxPixels?: number;
  /** Saves a copy: a frame's arrays are then valid only until the next call into this module. */
  borrow?: boolean;
}

export interface StreamOptions extends DecoderOptions {
  /** Keeps the sound blocks of a damaged frame. */
  keepGoing?: boolean;
  /** Takes lost blocks from the frame before, where the picture is still. */
  conceal?: boolean;
  /** Reads the whole input as one frame in this network framing. */
  framing?: Framing;
}

export interface DecodeOptions extends StreamOptions {
  /** With `keepGoing`, is told of each loss that gives no frame. The default is `console.warn`. */
  onDamage?: (error: BitmirrorError) => void;
}

export interface AssemblerOptions extends Omit<StreamOptions, "keepGoing" | "framing"> {
  /** The default is "coarsest-level". */
  policy?: LossPolicy;
  /** Keeps the sound blocks of a damaged packet, whose push still throws. */
  salvage?: boolean;
  /** How many later frames may begin while a numbered one waits for its packets, up to 8. */
  window?: number;
}
