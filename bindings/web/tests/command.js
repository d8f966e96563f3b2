// The bitmirror command, whose output is what the tests expect.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { join } from "node:path";

const checkout = process.env.BITMIRROR_CHECKOUT;
export const data = (path) => join(checkout, "tests/data/pyrowave", path);
export const SAMPLE = join(checkout, "samples/photo-1080p.pwv1");
export const PAN = data("small/coffee-pan-320x180-420-12f.wave");

export const sha256 = (...parts) =>
  parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex");

export function decoded(file, ...flags) {
  const args = ["decode", file, "--raw", "-o", "-", ...flags.map(String)];
  return execFileSync(process.env.BITMIRROR, args, { maxBuffer: Infinity, stdio: "pipe" });
}
