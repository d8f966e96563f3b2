// Plays one file: keeps its time, and sends each frame that is due through the network to the canvas.
import type { EncodedFrame } from "../lib/index.js";
import { Clip } from "./clip.js";
import type { NetworkSettings, News } from "./messages.js";
import { type Arrival, CONCEALMENT_REACH, Network } from "./network.js";

/** A frame that is due within this many seconds is shown now, rather than a whole refresh late. */
const EARLY = 0.004;

/** What the page has set, which holds from one file to the next. */
export interface Controls extends NetworkSettings {
  playing: boolean;
}

export class Player {
  readonly #clip: Clip;
  readonly #network = new Network();
  /** The frame that is showing, or is being read to be shown. */
  #index = 0;
  /** The frame that a seek or a step has asked for. */
  #wanted: number | undefined = 0;
  /** Whether the network's settings have changed since the picture was drawn. */
  #isStale = false;
  /** The place in the clip, in seconds. */
  #time = 0;
  /** The display's clock, in milliseconds, when `#time` last moved. It is undefined in a pause. */
  #lastRefresh: number | undefined;
  #closed = false;
  #wake: (() => void) | undefined;

  constructor(
    file: Blob,
    private readonly context: OffscreenCanvasRenderingContext2D,
    private readonly controls: Readonly<Controls>,
    private readonly tell: (news: News) => void,
  ) {
    this.#clip = new Clip(file);
  }

  /** Plays until the player is closed, and throws if the file cannot be played any further. */
  async run(): Promise<void> {
    const indexing = this.#clip.index((news) => {
      this.tell(news);
      this.wake();
    });
    const playing = this.#play().finally(() => {
      this.#clip.close();
      this.#network.free();
    });
    await Promise.all([indexing, playing]).finally(() => this.close());
  }

  seek(index: number): void {
    this.#wanted = Math.max(Math.min(index, this.#clip.length - 1), 0);
    this.wake();
  }

  step(frames: number): void {
    this.seek((this.#wanted ?? this.#index) + frames);
  }

  /** Draws the picture again, with the network's new settings. */
  redraw(): void {
    this.#isStale = true;
    this.wake();
  }

  wake(): void {
    this.#wake?.();
  }

  close(): void {
    this.#closed = true;
    this.wake();
  }

  async #play(): Promise<void> {
    while (!this.#closed) {
      const hasWork = this.controls.playing || this.#wanted !== undefined || this.#isStale;
      if (this.#clip.length === 0 || !hasWork) {
        this.#lastRefresh = undefined;
        await new Promise<void>((wake) => (this.#wake = wake));
        continue;
      }
      const now = await new Promise<number>((refresh) => requestAnimationFrame(refresh));
      if (this.#wanted !== undefined) await this.#jump(this.#wanted);
      else if (this.controls.playing && this.#advance(now)) await this.#showNext();
      else if (this.#isStale) await this.#showAgain();
    }
  }

  /** Moves on by the time that has passed, over any frames that are late. Says if one is due. */
  #advance(now: number): boolean {
    const clip = this.#clip;
    this.#time += (now - (this.#lastRefresh ?? now)) / 1000;
    this.#lastRefresh = now;
    const loops = clip.isIndexed && this.#time + EARLY >= clip.duration;
    if (loops) this.#time = ((this.#time + EARLY) % clip.duration) - EARLY;
    // Until the whole file is indexed, the clock waits at the last frame that has been found.
    this.#time = Math.min(this.#time, clip.duration);
    const index = clip.indexAt(this.#time + EARLY);
    const isDue = loops || index !== this.#index;
    this.#index = index;
    return isDue;
  }

  async #jump(index: number): Promise<void> {
    [this.#index, this.#wanted] = [index, undefined];
    [this.#time, this.#lastRefresh] = [this.#clip.timeOf(index), undefined];
    const frames = [];
    for (let each = Math.max(index - CONCEALMENT_REACH, 0); each <= index; each++) {
      frames.push(await this.#clip.frame(each));
    }
    this.#network.restart(frames);
    await this.#showAgain();
  }

  async #showNext(): Promise<void> {
    const encoded = await this.#clip.frame(this.#index);
    // If nothing of a frame arrives, the last picture stays, as on any receiver.
    this.#show(encoded, this.#network.send(encoded, this.controls));
    this.#clip.readAhead(this.#index);
  }

  async #showAgain(): Promise<void> {
    const encoded = await this.#clip.frame(this.#index);
    const arrival = this.#network.replay(this.controls);
    if (!arrival || this.#closed) return;
    // The picture on the canvas is of another file, another place or other settings.
    if (!arrival.frame) this.context.reset();
    this.#show(encoded, arrival);
  }

  #show(encoded: EncodedFrame, { frame, ...reception }: Arrival): void {
    if (this.#closed) return;
    this.#isStale = false;
    const { width, height, chroma, colour, data } = encoded;
    const { canvas } = this.context;
    if (canvas.width !== width) canvas.width = width;
    if (canvas.height !== height) canvas.height = height;
    if (frame) this.context.putImageData(frame.toImageData(), 0, 0);
    this.tell({
      kind: "shown",
      index: this.#index,
      isHdr: colour.transfer === "pq",
      frameRate: this.#clip.frameRate,
      bytes: data.length,
      ...{ width, height, chroma, ...reception },
    });
  }
}
