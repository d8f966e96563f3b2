import * as core from "./core.js";
import { Frame, type Painted } from "./frame.js";
import { coreDecoder, overrides, viewBytes } from "./module.js";
import type { AssemblerOptions, Bytes, Colour, Shape, Totals } from "./types.js";

/** Puts frames together from packets that may be lost, repeated or out of order, and decodes them. */
export class Assembler {
  readonly #assembler: core.Assembler;
  readonly #decoder: core.Decoder;
  readonly #borrow: boolean | undefined;

  constructor(options: AssemblerOptions = {}) {
    const { policy = "coarsest-level", window = 0, salvage = false, conceal = false } = options;
    this.#decoder = coreDecoder(options);
    this.#assembler = new core.Assembler(this.#decoder, String(policy), window, salvage);
    this.#borrow = options.borrow;
    this.setConcealment(conceal);
  }

  /**
   * Takes a packet. Call `pop` afterwards until it has nothing. After an error, pushing can go on.
   *
   * `number` is the transport's own frame number, such as an RTP timestamp. With it, frames cannot
   * be confused.
   */
  push(packet: Bytes, number?: number): void {
    this.#assembler.push(viewBytes(packet), number);
  }

  /** Decodes the oldest frame that is due. */
  pop(): Frame | undefined {
    const painted = this.#assembler.pop(this.#decoder) as Painted | undefined;
    return painted && new Frame(painted, this.#borrow);
  }

  /** Stops waiting for the rest of the newest frame, as at a deadline or the end of a stream. */
  flush(): void {
    this.#assembler.flush();
  }

  /** Drops every frame and forgets the counter, as after a seek or a reconnection. */
  reset(): void {
    this.#assembler.reset();
  }

  /** Gives the negotiated size, so that the first frame survives the loss of its header. */
  assumeShape({ width, height, chroma }: Shape): void {
    this.#assembler.assumeShape(width, height, String(chroma));
  }

  /** Changes the `colour` option. */
  setColour(colour: Partial<Colour>): void {
    this.#decoder.setColour(overrides(colour));
  }

  /** Changes the `conceal` option. */
  setConcealment(conceal: boolean): void {
    this.#assembler.setConcealment(conceal);
  }

  /** Gives the encoder's mask of sent blocks, for the frame of the packet last pushed. */
  setSentBlocks(mask: Uint32Array): void {
    this.#assembler.setSentBlocks(mask);
  }

  get totals(): Totals {
    return this.#assembler.totals() as Totals;
  }

  /** Releases the memory now, where the garbage collector would take its time. */
  free(): void {
    this.#assembler.free();
    this.#decoder.free();
  }
}
