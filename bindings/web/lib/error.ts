/** Whose fault an error is. */
export type ErrorKind = "invalid-argument" | "malformed" | "limit" | "unsupported" | "io";

/** A cause and, where known, a place. */
export class BitmirrorError extends Error {
  override readonly name = "BitmirrorError";

  constructor(
    message: string,
    readonly kind: ErrorKind,
    /** The frame of the stream in which it happened, counted from 0. */
    readonly frame?: number,
    /** The offset of the bad data in the stream or packet. */
    readonly byte?: number,
    /** The message without the frame and the byte, for those who word the place themselves. */
    readonly detail: string = message,
  ) {
    super(message);
  }
}
