// A file as a list of coded frames, read as a stream so that its size does not matter.
import { type Bookmark, type EncodedFrame, BitmirrorError, StreamParser } from "../lib/index.js";
import type { News } from "./messages.js";

/** For a file that states none. */
const FRAME_RATE = 60;
/** While the file is indexed, its length is reported this often, in milliseconds. */
const REPORT_PERIOD = 100;

const ignore = (): void => undefined;

/** A parser, and the stream that feeds it. */
class Cursor {
  readonly parser = new StreamParser({ keepGoing: true });
  #stream: ReadableStreamDefaultReader<Uint8Array> | undefined;

  constructor(private readonly file: Blob) {
    this.#stream = file.stream().getReader();
  }

  /** The next frame, or undefined at the end. After an error it can be called again. */
  async next(): Promise<EncodedFrame | undefined> {
    for (;;) {
      const frame = this.parser.nextEncodedFrame();
      if (frame || !this.#stream) return frame;
      const chunk = await this.#stream.read();
      if (chunk.done) {
        this.#stream = undefined;
        this.parser.finish();
      } else {
        this.parser.push(chunk.value);
      }
    }
  }

  async seek(bookmark: Bookmark): Promise<void> {
    await this.#stream?.cancel();
    this.parser.seek(bookmark);
    this.#stream = this.file.slice(bookmark.position).stream().getReader();
  }

  close(): void {
    this.#stream?.cancel().catch(ignore);
    this.parser.free();
  }
}

export class Clip {
  frameRate = FRAME_RATE;
  readonly #bookmarks: Bookmark[] = [];
  readonly #cursor: Cursor;
  #last: { index: number; frame: EncodedFrame } | undefined;
  #closed = false;

  constructor(private readonly file: Blob) {
    this.#cursor = new Cursor(file);
  }

  /** How many frames have been found so far. */
  get length(): number {
    return this.#bookmarks.length;
  }

  /** Finds where each frame begins. Those found can be played meanwhile. */
  async index(tell: (news: News) => void): Promise<void> {
    const cursor = new Cursor(this.file);
    let isSound = true;
    const fault = (message: string): void => {
      if (isSound) tell({ kind: "fault", message });
      isSound = false;
    };
    for (let reported = -Infinity; !this.#closed;) {
      try {
        const frame = await cursor.next();
        const bookmark = cursor.parser.bookmark();
        if (!frame || !bookmark) break;
        if (frame.fault) fault(frame.fault.message);
        const rate = cursor.parser.info?.frameRate;
        if (rate) this.frameRate = rate[0] / rate[1];
        this.#bookmarks.push(bookmark);
      } catch (error) {
        fault(error instanceof Error ? error.message : String(error));
        if (!(error instanceof BitmirrorError)) break;
      }
      if (this.length > 0 && performance.now() > reported + REPORT_PERIOD) {
        reported = performance.now();
        tell({ kind: "indexed", frames: this.length, done: false });
      }
    }
    const dropped = cursor.parser.totals.recordsDropped;
    if (dropped > 0) fault(`${dropped} records fit no frame, and were left out`);
    cursor.close();
    if (this.length === 0) fault("the file holds no frames");
    tell({ kind: "indexed", frames: this.length, done: true });
  }

  async frame(index: number): Promise<EncodedFrame> {
    if (this.#last?.index === index) return this.#last.frame;
    const bookmark = this.#bookmarks[index];
    if (!bookmark) throw new RangeError(`there is no frame ${index}`);
    // A seek needs the file's header. The fault of a frame that is skipped has been told already.
    if (!this.#cursor.parser.info && bookmark.frame > 0) await this.#cursor.next().catch(ignore);
    if (bookmark.frame !== this.#cursor.parser.framesRead) await this.#cursor.seek(bookmark);
    const frame = await this.#cursor.next();
    if (!frame) throw new Error("the file has changed since it was opened");
    this.#last = { index, frame };
    return frame;
  }

  close(): void {
    this.#closed = true;
    this.#cursor.close();
  }
}
