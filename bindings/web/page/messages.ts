// What the page and its worker tell each other.
import type { Chroma } from "../lib/index.js";

export interface NetworkSettings {
  /** The probability that a packet is lost. */
  loss: number;
  conceal: boolean;
}

export type Request =
  | { kind: "canvas"; canvas: OffscreenCanvas }
  | { kind: "open"; file: Blob; ticket: number }
  | { kind: "play"; playing: boolean }
  | { kind: "seek"; index: number }
  | { kind: "step"; frames: number }
  | ({ kind: "network" } & NetworkSettings);

/** What became of one frame on its way through the network and the decoder. */
export interface Reception {
  /** The time to assemble the frame from its packets and decode it to RGBA. */
  milliseconds: number;
  /** The share of its blocks that arrived. */
  received: number;
  /** How many lost blocks were taken from the frame before. */
  concealed: number;
}

/** The frame that is now on the canvas. */
export interface Shown extends Reception {
  kind: "shown";
  index: number;
  width: number;
  height: number;
  chroma: Chroma;
  isHdr: boolean;
  frameRate: number;
  bytes: number;
}

/** A file plays on after a "fault", and not after "failed". */
export type News =
  Shown | { kind: "indexed"; frames: number } | { kind: "fault" | "failed"; message: string };

/** `ticket` is that of the file meant, since news of one file can follow the opening of the next. */
export type Report = News & { ticket: number };
