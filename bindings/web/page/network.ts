// A network that loses packets at random.
import type { EncodedFrame } from "../lib/index.js";

/** What fits in a datagram. A record is never split, so a long one makes a longer packet. */
const PACKET_BYTES = 1200;

/** The packets of `frame` that arrive, when each is lost with the probability `loss`. */
export function transmit({ data, recordEnds }: EncodedFrame, loss: number): Uint8Array[] {
  const arrived = [];
  let start = 0;
  for (const [record, end] of recordEnds.entries()) {
    if ((recordEnds[record + 1] ?? Infinity) - start <= PACKET_BYTES) continue;
    if (Math.random() >= loss) arrived.push(data.subarray(start, end));
    start = end;
  }
  return arrived;
}
