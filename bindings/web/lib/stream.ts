import * as core from "./core.js";
import { BitmirrorError } from "./error.js";
import { Frame, type Painted } from "./frame.js";
import { coreDecoder, init, viewBytes } from "./module.js";
import type {
  Bytes,
  DecodeOptions,
  EncodedFrame,
  FrameFacts,
  StreamInfo,
  StreamOptions,
  Totals,
} from "./types.js";

/** A large buffer is pushed in pieces, so that the module never holds a copy of all of it. */
const PIECE_BYTES = 1 << 20;

declare const madeByParser: unique symbol;

/** Where a frame begins in its stream. Only a parser makes one, and it cannot be copied. */
export interface Bookmark {
  readonly [madeByParser]: true;
  /** The byte from which to push after a seek. */
  readonly position: number;
  /** The frame's number, counted from 0. */
  readonly frame: number;
  /** The frame's time in seconds. */
  readonly timestamp: number | undefined;
}

type Read<T> = [frame: T, fault?: BitmirrorError, timestamp?: number] | undefined;
type Encoded = { facts: FrameFacts } & Pick<EncodedFrame, "data" | "recordEnds">;

/** Finds the frames in the bytes of a file, however they are cut. */
export class StreamParser {
  readonly #parser: core.StreamParser;
  readonly #decoder: core.Decoder;
  readonly #borrow: boolean | undefined;

  constructor(options: StreamOptions = {}) {
    const { keepGoing = false, conceal = false, framing } = options;
    this.#decoder = coreDecoder(options);
    this.#parser = new core.StreamParser(
      this.#decoder,
      keepGoing,
      conceal,
      framing && String(framing),
    );
    this.#borrow = options.borrow;
  }

  push(bytes: Bytes): void {
    this.#parser.push(viewBytes(bytes));
  }

  /** Says that no more bytes will come. */
  finish(): void {
    this.#parser.finish();
  }

  /** Decodes the next frame, if its bytes have come. After an error, reading can go on. */
  nextFrame(): Frame | undefined {
    const read = this.#parser.nextFrame(this.#decoder) as Read<Painted>;
    return read && new Frame(read[0], this.#borrow, read[1], read[2]);
  }

  /** Like `nextFrame`, but does not decode it. */
  nextEncodedFrame(): EncodedFrame | undefined {
    const read = this.#parser.nextEncodedFrame() as Read<Encoded>;
    if (!read) return undefined;
    const [{ facts, ...records }, fault, timestamp] = read;
    return { ...facts, ...records, fault, timestamp };
  }

  /** What the container says, once its header has been read. */
  get info(): StreamInfo | undefined {
    return this.#parser.info() as StreamInfo | undefined;
  }

  /** How many frames have been returned or have failed, which is the number of the next. */
  get framesRead(): number {
    return this.#parser.framesRead();
  }

  /** The second at which the last frame that was read ends: after all of them, the file's length. */
  get timeRead(): number | undefined {
    return this.#parser.timeRead();
  }

  /** The account of the frames so far, and of what was left out between them. */
  get totals(): Totals {
    return this.#parser.totals() as Totals;
  }

  /** The place of the frame that was last returned or failed. Damage between frames has none. */
  bookmark(): Bookmark | undefined {
    return this.#parser.bookmark() as Bookmark | undefined;
  }

  /** Goes to a frame of the same file. Then push the file's bytes from `bookmark.position` on. */
  seek(bookmark: Bookmark): void {
    this.#parser.seek(bookmark as unknown as core.Bookmark);
  }

  /** Releases the memory now, where the garbage collector would take its time. */
  free(): void {
    this.#parser.free();
    this.#decoder.free();
  }
}

export type Source = Bytes | Blob | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array>;

/** The frames of a file. With `keepGoing`, what cannot be used is left out and told to `onDamage`. */
export async function* decode(source: Source, options: DecodeOptions = {}): AsyncGenerator<Frame> {
  await init();
  const parser = new StreamParser(options);
  const { onDamage = console.warn } = options;
  function* frames(): Generator<Frame> {
    for (;;) {
      try {
        const frame = parser.nextFrame();
        if (!frame) return;
        yield frame;
      } catch (error) {
        const isDamage = error instanceof BitmirrorError && error.frame !== undefined;
        if (!(options.keepGoing && isDamage)) throw error;
        onDamage(error);
      }
    }
  }
  try {
    for await (const piece of pieces(source)) {
      parser.push(piece);
      yield* frames();
    }
    parser.finish();
    yield* frames();
  } finally {
    parser.free();
  }
}

async function* pieces(source: Source): AsyncGenerator<Uint8Array> {
  if (typeof source !== "object") throw new TypeError("expected bytes, a Blob or a stream");
  if (source instanceof Blob) {
    yield* pieces(source.stream());
  } else if ("getReader" in source) {
    // Safari cannot iterate over a stream.
    const reader = source.getReader();
    try {
      for (let read; !(read = await reader.read()).done;) yield read.value;
    } finally {
      await reader.cancel();
    }
  } else if (Symbol.asyncIterator in source) {
    yield* source;
  } else {
    const bytes = viewBytes(source);
    for (let at = 0; at < bytes.length; at += PIECE_BYTES)
      yield bytes.subarray(at, at + PIECE_BYTES);
  }
}
