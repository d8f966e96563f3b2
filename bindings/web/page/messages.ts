// What the page and its worker tell each other.
import type { Chroma } from "../lib/index.js";

export type Request =
  | { kind: "canvas"; canvas: OffscreenCanvas }
  | { kind: "open"; file: Blob; ticket: number }
  | { kind: "play"; playing: boolean }
  | { kind: "seek"; index: number }
  | { kind: "network"; loss: number; conceal: boolean };

export interface Shown {
  kind: "shown";
  index: number;
  width: number;
  height: number;
  chroma: Chroma;
  frameRate: number;
  bytes: number;
  /** The time to assemble the frame from its packets and decode it to RGBA. */
  milliseconds: number;
  /** The share of its blocks that arrived. */
  received: number;
}

export type News =
  Shown | { kind: "indexed"; frames: number; done: boolean } | { kind: "fault"; message: string };

/** `ticket` is that of the file meant, since news of one file can follow the opening of the next. */
export type Report = News & { ticket: number };
