import type * as core from "./core.js";
import { Frame, type Painted } from "./frame.js";
import { coreDecoder, viewBytes } from "./module.js";
import type { Bytes, DecoderOptions } from "./types.js";

/** Decodes whole frames that are in memory. */
export class Decoder {
  readonly #decoder: core.Decoder;
  readonly #borrow: boolean | undefined;

  constructor(options: DecoderOptions = {}) {
    this.#decoder = coreDecoder(options);
    this.#borrow = options.borrow;
  }

  /** Decodes one frame: its records, back to back in any order. */
  decode(frame: Bytes): Frame {
    return new Frame(this.#decoder.decode(viewBytes(frame)) as Painted, this.#borrow);
  }

  /** Releases the memory now, where the garbage collector would take its time. */
  free(): void {
    this.#decoder.free();
  }
}
