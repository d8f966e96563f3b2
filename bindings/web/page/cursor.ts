// Reads the coded frames of a file as a stream, so that its size does not matter.
import { type Bookmark, type EncodedFrame, BitmirrorError, StreamParser } from "../lib/index.js";

/** To read past this many frames is quicker than to open the file at another place. */
const NEARBY_FRAMES = 8;

const CHANGED = "The file has been changed, moved or deleted. Open it again to play on.";
const UNREADABLE = "This cannot be read as a file. It may be a folder, or have been moved.";

const ignore = (): void => undefined;

/** A parser, and the stream that feeds it. */
export class Cursor {
  readonly parser = new StreamParser({ keepGoing: true });
  #stream: ReadableStreamDefaultReader<Uint8Array> | undefined;

  constructor(private readonly file: Blob) {
    this.#stream = file.stream().getReader();
  }

  /** The next frame, or undefined at the end. After a `BitmirrorError` it can be called again. */
  async next(): Promise<EncodedFrame | undefined> {
    for (;;) {
      const frame = this.parser.nextEncodedFrame();
      if (frame || !this.#stream) return frame;
      // A browser's own words for a file that it cannot read are as unhelpful as "network error".
      const chunk = await this.#stream.read().catch((cause: unknown) => {
        throw new Error(this.parser.info ? CHANGED : UNREADABLE, { cause });
      });
      if (chunk.done) {
        this.#stream = undefined;
        this.parser.finish();
      } else {
        this.parser.push(chunk.value);
      }
    }
  }

  /** The frame that another cursor has found at `bookmark`. Damage on the way is passed over. */
  async read(bookmark: Bookmark): Promise<EncodedFrame> {
    const { parser } = this;
    const ahead = bookmark.frame - parser.framesRead;
    // A seek needs the file's header, which is parsed on the way to the first frame.
    if (!parser.info && ahead > 0) await this.#nextPlayable();
    if (bookmark.frame < parser.framesRead || ahead > NEARBY_FRAMES) this.#seek(bookmark);
    for (
      let frame;
      (frame = await this.#nextPlayable()) && parser.framesRead <= bookmark.frame + 1;
    ) {
      if (parser.framesRead > bookmark.frame) return frame;
    }
    throw new Error(CHANGED);
  }

  close(): void {
    this.#stream?.cancel().catch(ignore);
    this.parser.free();
  }

  async #nextPlayable(): Promise<EncodedFrame | undefined> {
    for (;;) {
      try {
        return await this.next();
      } catch (error) {
        if (!(error instanceof BitmirrorError)) throw error;
      }
    }
  }

  #seek(bookmark: Bookmark): void {
    this.#stream?.cancel().catch(ignore);
    this.parser.seek(bookmark);
    this.#stream = this.file.slice(bookmark.position).stream().getReader();
  }
}
