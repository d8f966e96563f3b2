// The files that the tests read, and the bitmirror command, whose output is what they expect.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { join } from "node:path";

/** A file of the repository. */
export const inCheckout = (path) => join(process.env.BITMIRROR_CHECKOUT, path);

export const sha256 = (...parts) =>
  parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex");

export const bitmirror = (args, input) =>
  execFileSync(process.env.BITMIRROR, args.map(String), {
    input,
    maxBuffer: Infinity,
    stdio: "pipe",
  });

export const decoded = (file, ...flags) =>
  bitmirror(["decode", file, "--raw", "-o", "-", ...flags]);
export const decodedHash = (file, ...flags) => sha256(decoded(file, ...flags));
