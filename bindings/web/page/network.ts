// A network that loses packets at random, and the receiver at its far end.
import { Assembler, type EncodedFrame, type Frame } from "../lib/index.js";
import type { NetworkSettings, Reception } from "./messages.js";

/** What fits in a datagram. A record is never split, so a long one makes a longer packet. */
const PACKET_BYTES = 1200;

/** Concealment takes a block from at most this many frames back. */
export const CONCEALMENT_REACH = 3;

/** A frame on its way. A packet is lost if its `luck`, from 0 to 1, is below the rate of loss. */
interface Transmission {
  encoded: EncodedFrame;
  packets: { bytes: Uint8Array; luck: number }[];
}

/** `frame` is undefined if no packet arrived. Its pixels last until the next call into the module. */
export type Arrival = Reception & { frame: Frame | undefined };

function transmit(encoded: EncodedFrame): Transmission {
  const { data, recordEnds } = encoded;
  const packets = [];
  let start = 0;
  for (const [record, end] of recordEnds.entries()) {
    if ((recordEnds[record + 1] ?? Infinity) - start <= PACKET_BYTES) continue;
    packets.push({ bytes: data.subarray(start, end), luck: Math.random() });
    start = end;
  }
  return { encoded, packets };
}

/** Remembers the luck of its last frames, so that other settings can be tried on the same losses. */
export class Network {
  readonly #assembler = new Assembler({
    policy: "always",
    format: "rgba",
    arith: "fixed",
    borrow: true,
  });
  /** The newest frame comes last, after those from which it may be concealed. */
  #recent: Transmission[] = [];
  #frameNumber = 0;

  /** Sends the frame that follows the last one. */
  send(encoded: EncodedFrame, settings: NetworkSettings): Arrival {
    const transmission = transmit(encoded);
    this.#recent = [...this.#recent.slice(-CONCEALMENT_REACH), transmission];
    return this.#receive(transmission, settings);
  }

  /** Makes `frames` the last that were sent, as after a seek. `replay` then receives them. */
  restart(frames: EncodedFrame[]): void {
    this.#recent = frames.map(transmit);
  }

  /** Receives the newest frame as if `settings` had held for it and for the frames before. */
  replay(settings: NetworkSettings): Arrival | undefined {
    this.#assembler.reset();
    const needed = settings.conceal && settings.loss > 0 ? this.#recent : this.#recent.slice(-1);
    return needed.map((transmission) => this.#receive(transmission, settings)).at(-1);
  }

  free(): void {
    this.#assembler.free();
  }

  #receive({ encoded, packets }: Transmission, { loss, conceal }: NetworkSettings): Arrival {
    const assembler = this.#assembler;
    const start = performance.now();
    // As in a real session, these were agreed beforehand and do not depend on one packet.
    assembler.assumeShape(encoded);
    assembler.setColour(encoded.colour);
    assembler.setConcealment(conceal);
    this.#frameNumber++;
    for (const { bytes, luck } of packets) {
      if (luck >= loss) assembler.push(bytes, this.#frameNumber);
    }
    assembler.flush();
    const frame = assembler.pop();

    const [arrived, sent] = [frame?.counts.received ?? 0, encoded.counts.announced];
    return {
      frame,
      milliseconds: performance.now() - start,
      received: arrived < sent ? arrived / sent : 1,
      concealed: frame?.counts.concealed ?? 0,
    };
  }
}
