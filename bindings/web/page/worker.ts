// Plays a clip: each frame is cut into packets, thinned, assembled, decoded and drawn.
import { Assembler, type EncodedFrame, type Frame, init } from "../lib/index.js";
import { Clip } from "./clip.js";
import type { News, Report, Request } from "./messages.js";
import { transmit } from "./network.js";

/** A frame that is due this soon is shown now, rather than a whole refresh late. */
const EARLY_MILLISECONDS = 4;

let context: OffscreenCanvasRenderingContext2D | null = null;
let network = { loss: 0, conceal: false };
let playing = false;
let player: Player | undefined;

/** The playing of one file. */
class Player {
  /** The frame to show next, out of turn. */
  #wanted: number | undefined = 0;
  #index = 0;
  #sent = 0;
  #closed = false;
  #wake: (() => void) | undefined;

  constructor(
    private readonly file: Blob,
    private readonly ticket: number,
  ) {}

  async run(): Promise<void> {
    try {
      await init();
    } catch (error) {
      this.#tell({ kind: "fault", message: `the decoder did not load (${String(error)})` });
      this.#tell({ kind: "indexed", frames: 0, done: true });
      return;
    }
    const clip = new Clip(this.file);
    const assembler = new Assembler({
      policy: "always",
      format: "rgba",
      arith: "fixed",
      borrow: true,
    });
    void clip.index((news) => {
      this.#tell(news);
      this.wake();
    });
    try {
      await this.#play(clip, assembler);
    } catch (error) {
      this.#tell({
        kind: "fault",
        message: error instanceof Error ? error.message : String(error),
      });
    } finally {
      clip.close();
      assembler.free();
    }
  }

  /** Shows a frame out of turn: by default the one that is showing, with new losses. */
  show(index = this.#wanted ?? this.#index): void {
    this.#wanted = index;
    this.wake();
  }

  wake(): void {
    this.#wake?.();
  }

  close(): void {
    this.#closed = true;
    this.wake();
  }

  async #play(clip: Clip, assembler: Assembler): Promise<void> {
    for (let due = 0; !this.#closed;) {
      const now = performance.now();
      if (clip.length === 0 || (!playing && this.#wanted === undefined)) {
        await new Promise<void>((wake) => (this.#wake = wake));
        continue;
      }
      if (this.#wanted !== undefined || now > due - EARLY_MILLISECONDS) {
        const period = 1000 / clip.frameRate;
        due = (this.#wanted === undefined ? Math.max(due, now - period) : now) + period;
        this.#index = (this.#wanted ?? this.#index + 1) % clip.length;
        this.#wanted = undefined;
        const encoded = await clip.frame(this.#index);
        if (!this.#closed) this.#present(encoded, assembler, clip.frameRate);
      }
      await new Promise(requestAnimationFrame);
    }
  }

  #present(encoded: EncodedFrame, assembler: Assembler, frameRate: number): void {
    const packets = transmit(encoded, network.loss);
    const { width, height, chroma, colour } = encoded;
    const start = performance.now();
    // As in a real session, these were agreed beforehand and do not depend on one packet.
    assembler.assumeShape(encoded);
    assembler.setColour(colour);
    assembler.setConcealment(network.conceal);
    this.#sent++;
    for (const packet of packets) assembler.push(packet, this.#sent);
    assembler.flush();
    const frame = assembler.pop();
    const milliseconds = performance.now() - start;
    if (frame) draw(frame);

    const [arrived, sent] = [frame?.counts.received ?? 0, encoded.counts.announced];
    this.#tell({
      kind: "shown",
      index: this.#index,
      bytes: encoded.data.length,
      received: arrived < sent ? arrived / sent : 1,
      ...{ width, height, chroma, frameRate, milliseconds },
    });
  }

  #tell(news: News): void {
    postMessage({ ...news, ticket: this.ticket } satisfies Report);
  }
}

function draw(frame: Frame): void {
  if (!context) return;
  const { canvas } = context;
  if (canvas.width !== frame.width) canvas.width = frame.width;
  if (canvas.height !== frame.height) canvas.height = frame.height;
  context.putImageData(frame.toImageData(), 0, 0);
}

onmessage = ({ data: request }: MessageEvent<Request>) => {
  switch (request.kind) {
    case "canvas":
      context = request.canvas.getContext("2d", { alpha: false });
      break;
    case "open":
      player?.close();
      player = new Player(request.file, request.ticket);
      void player.run();
      break;
    case "play":
      playing = request.playing;
      player?.wake();
      break;
    case "seek":
      player?.show(request.index);
      break;
    case "network":
      network = request;
      if (!playing) player?.show();
      break;
  }
};
