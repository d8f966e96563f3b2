// The worker, which reads, decodes and draws. It passes the page's requests to the open file's player.
import { init } from "../lib/index.js";
import type { News, Report, Request } from "./messages.js";
import { type Controls, Player } from "./player.js";

const controls: Controls = { playing: false, loss: 0, conceal: false };
let context: OffscreenCanvasRenderingContext2D | null = null;
let player: Player | undefined;
let newestTicket = 0;

const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

async function open(file: Blob, ticket: number): Promise<void> {
  const tell = (news: News): void => postMessage({ ...news, ticket } satisfies Report);
  player?.close();
  [player, newestTicket] = [undefined, ticket];
  try {
    await init().catch((cause: unknown) => {
      throw new Error(`The decoder did not load (${messageOf(cause)}). Try reloading the page.`);
    });
    if (ticket !== newestTicket) return;
    if (!context) throw new Error("This browser cannot draw from a worker.");
    context.reset();
    player = new Player(file, context, controls, tell);
    await player.run();
  } catch (error) {
    tell({ kind: "failed", message: messageOf(error) });
  }
}

onmessage = ({ data: request }: MessageEvent<Request>) => {
  switch (request.kind) {
    case "canvas":
      context = request.canvas.getContext("2d", { alpha: false });
      break;
    case "open":
      void open(request.file, request.ticket);
      break;
    case "play":
      controls.playing = request.playing;
      player?.wake();
      break;
    case "seek":
      player?.seek(request.index);
      break;
    case "step":
      player?.step(request.frames);
      break;
    case "network":
      [controls.loss, controls.conceal] = [request.loss, request.conceal];
      player?.redraw();
      break;
  }
};
