export { Assembler } from "./assembler.js";
export { Decoder } from "./decoder.js";
export { Deframer } from "./deframer.js";
export { BitmirrorError, type ErrorKind } from "./error.js";
export type { Frame, Plane } from "./frame.js";
export { init } from "./module.js";
export { type Bookmark, decode, type Source, StreamParser } from "./stream.js";
export type {
  AssemblerOptions,
  BlockCounts,
  Bytes,
  Chroma,
  Colour,
  DecodeOptions,
  DecoderOptions,
  EncodedFrame,
  Framing,
  Losses,
  LossPolicy,
  PixelFormat,
  Shape,
  StreamInfo,
  StreamOptions,
  Totals,
} from "./types.js";
