// A user's program, which must type-check against the installed package.
import { Assembler, type Frame, decode, init } from "bitmirror";

export async function play(file: Blob, show: (frame: VideoFrame) => void): Promise<void> {
  for await (const frame of decode(file, { arith: "fixed", format: "rgba" }))
    show(frame.toVideoFrame());
}

export async function receive(packet: ArrayBuffer): Promise<Frame | undefined> {
  await init();
  // @ts-expect-error There is no such format.
  new Assembler({ format: "rgb" }).free();
  const assembler = new Assembler({ format: "rgba", policy: "over-half" });
  assembler.push(packet);
  return assembler.pop();
}
