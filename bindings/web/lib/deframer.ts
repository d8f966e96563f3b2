import * as core from "./core.js";
import { requireInit, viewBytes } from "./module.js";
import type { Bytes, Framing, Losses } from "./types.js";

/** Turns frames in a network framing into what `Decoder.decode` and `Assembler.push` take. */
export class Deframer {
  readonly #deframer: core.Deframer;

  constructor(framing: Framing) {
    requireInit();
    this.#deframer = new core.Deframer(String(framing));
  }

  /** The records of one frame, back to back, without those that a loss has touched. */
  deframe(frame: Bytes, { lost = [], recordStarts = [] }: Losses = {}): Uint8Array {
    const [edges, starts] = [new Uint32Array(lost.flat()), new Uint32Array(recordStarts)];
    return this.#deframer.deframe(viewBytes(frame), edges, starts);
  }

  /** Releases the memory now, where the garbage collector would take its time. */
  free(): void {
    this.#deframer.free();
  }
}
