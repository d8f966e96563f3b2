// The figures beside the picture: means while the video plays, and the frame's own in a pause.
import { write } from "./elements.js";
import type { Shown } from "./messages.js";

/** Means are taken over this many milliseconds, so that they can be read. */
const PERIOD = 500;

function writeMeans(frames: Shown[]): void {
  const writeMean = (id: string, decimals: number, figure: (frame: Shown) => number): void => {
    const sum = frames.reduce((total, frame) => total + figure(frame), 0);
    write(id, frames.length > 0 ? (sum / frames.length).toFixed(decimals) : "–");
  };
  writeMean("milliseconds", 1, (frame) => frame.milliseconds);
  writeMean("bit-rate", 1, (frame) => 8e-6 * frame.bytes * frame.frameRate);
  writeMean("blocks", 1, (frame) => 100 * frame.received);
  writeMean("concealed", 0, (frame) => frame.concealed);
}

export class Figures {
  #frames: Shown[] = [];
  #start = 0;

  /** Shows the figures of this one frame, or none, and begins a new period. */
  restart(frame: Shown | undefined): void {
    writeMeans(frame ? [frame] : []);
    write("rate", "–");
    [this.#frames, this.#start] = [[], performance.now()];
  }

  /** Counts a frame that was shown while the video played. */
  add(frame: Shown): void {
    this.#frames.push(frame);
    const elapsed = performance.now() - this.#start;
    if (elapsed < PERIOD) return;
    writeMeans(this.#frames);
    write("rate", ((1000 * this.#frames.length) / elapsed).toFixed(0));
    [this.#frames, this.#start] = [[], this.#start + elapsed];
  }
}
