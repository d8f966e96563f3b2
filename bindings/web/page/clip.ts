// A file as a list of coded frames with their times, and plain words for its damage.
import { type Bookmark, type EncodedFrame, BitmirrorError } from "../lib/index.js";
import { Cursor } from "./cursor.js";
import type { News } from "./messages.js";

/** The seconds that a frame lasts in a file that has neither a rate nor times. */
const DEFAULT_PERIOD = 1 / 60;
/** While the file is indexed, its length is reported this often, in milliseconds. */
const REPORT_PERIOD = 100;

/** The library's own message counts frames from 0, and includes those that cannot be shown. */
function explain({ detail, byte }: BitmirrorError): string {
  return byte ? `${detail} (at byte ${byte}).` : `${detail}.`;
}

export class Clip {
  /** The second at which the last of the frames found so far ends. */
  duration = 0;
  isIndexed = false;
  readonly #frames: { bookmark: Bookmark; time: number }[] = [];
  readonly #cursor: Cursor;
  #statedRate: [frames: number, seconds: number] | undefined;
  #last: { index: number; frame: EncodedFrame } | undefined;
  #ahead: { index: number; frame: Promise<EncodedFrame | undefined> } | undefined;
  #closed = false;

  constructor(private readonly file: Blob) {
    this.#cursor = new Cursor(file);
  }

  /** How many frames have been found so far. */
  get length(): number {
    return this.#frames.length;
  }

  get frameRate(): number {
    const [frames, seconds] = this.#statedRate ?? [this.length, this.duration];
    return frames / seconds;
  }

  /** The second at which a frame begins. */
  timeOf(index: number): number {
    return this.#frames[index]?.time ?? this.duration;
  }

  /** The last frame that begins at or before the second `time`. */
  indexAt(time: number): number {
    let [low, high] = [0, this.length];
    while (high - low > 1) {
      const middle = (low + high) >>> 1;
      if (this.timeOf(middle) <= time) low = middle;
      else high = middle;
    }
    return low;
  }

  /**
   * Finds where and when each frame begins. Those found can be played meanwhile. It tells of the
   * first damage, and throws if the file cannot be read or has nothing to play.
   */
  async index(tell: (news: News) => void): Promise<void> {
    const cursor = new Cursor(this.file);
    let firstError: BitmirrorError | undefined;
    let fault: string | undefined;
    const report = (): void => {
      tell({ kind: "indexed", frames: this.length });
      if (fault) tell({ kind: "fault", message: fault });
    };
    try {
      for (let reported = -Infinity; !this.#closed;) {
        try {
          const frame = await cursor.next();
          if (!frame) break;
          this.#add(cursor);
          if (frame.fault) fault ??= `Frame ${this.length} is damaged: ${explain(frame.fault)}`;
        } catch (error) {
          if (!(error instanceof BitmirrorError)) throw error;
          const place = this.length > 0 ? `after frame ${this.length}` : "before frame 1";
          fault ??= `A part ${place} was left out: ${explain(error)}`;
          firstError ??= error;
        }
        if (this.length > 0 && performance.now() > reported + REPORT_PERIOD) {
          reported = performance.now();
          report();
        }
      }
      const strays = cursor.parser.totals.recordsDropped;
      if (strays === 1) fault ??= "One piece of data belongs to no frame, and was left out.";
      if (strays > 1) fault ??= `${strays} pieces of data belong to no frame, and were left out.`;
    } finally {
      cursor.close();
    }
    if (this.length === 0) {
      throw new Error(
        `This cannot be played: ${firstError ? explain(firstError) : "it has no frames."}`,
      );
    }
    this.isIndexed = true;
    report();
  }

  async frame(index: number): Promise<EncodedFrame> {
    if (this.#last?.index !== index) {
      const ahead = this.#ahead;
      this.#ahead = undefined;
      // The cursor reads one frame at a time, so even an unwanted one is waited for.
      const early = await ahead?.frame;
      const frame = early && ahead?.index === index ? early : await this.#read(index);
      this.#last = { index, frame };
    }
    return this.#last.frame;
  }

  /** Begins to read the frame after `index`. If that fails, `frame` tries again and throws. */
  readAhead(index: number): void {
    const next = this.isIndexed ? (index + 1) % this.length : index + 1;
    if (this.#closed || next === index) return;
    this.#ahead ??= { index: next, frame: this.#read(next).catch(() => undefined) };
  }

  close(): void {
    this.#closed = true;
    this.#cursor.close();
  }

  async #read(index: number): Promise<EncodedFrame> {
    const bookmark = this.#frames[index]?.bookmark;
    if (!bookmark) throw new RangeError(`There is no frame ${index + 1}.`);
    return this.#cursor.read(bookmark);
  }

  /** Adds the frame that the cursor has just read. */
  #add({ parser }: Cursor): void {
    const bookmark = parser.bookmark();
    if (!bookmark) return;
    const time = bookmark.timestamp ?? this.duration;
    const end = parser.timeRead ?? 0;
    this.#frames.push({ bookmark, time });
    this.duration = end > time ? end : time + DEFAULT_PERIOD;
    this.#statedRate = parser.info?.frameRate;
  }
}
