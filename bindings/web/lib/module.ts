// Loading the WebAssembly half, and what every call into it needs.
import load, * as core from "./core.js";
import { BitmirrorError } from "./error.js";
import { MULTIPLIES } from "./multiplies.js";
import type { Bytes, Colour, DecoderOptions } from "./types.js";

type Location = string | URL | Response;

let loading: Promise<unknown> | undefined;
let isLoaded = false;

/**
 * Loads the WebAssembly, by default from beside this file. In a browser, await it before making a
 * decoder. Node needs no call, and further calls do nothing.
 */
export async function init(
  source: Location | BufferSource | WebAssembly.Module = new URL("core_bg.wasm", import.meta.url),
): Promise<void> {
  try {
    await (loading ??= load({ module_or_path: fastestForm(source) }));
    isLoaded = true;
  } catch (error) {
    loading = undefined;
    throw error;
  }
}

/** The codes of `i16x8.q15mulr_sat_s` and `i16x8.relaxed_q15mulr_s`. */
const SATURATING_MULTIPLY = [0xfd, 0x82, 0x01];
const RELAXED_MULTIPLY = [0xfd, 0x91, 0x02];

/**
 * On x86, a saturating Q15 multiply takes five instructions and a relaxed one takes one. They differ
 * only in -32768 squared, which the decoder never asks for. An engine refuses a module with an
 * instruction that it lacks, so the relaxed ones are written in here, which saves shipping two.
 */
async function fastestForm(
  source: Location | BufferSource | WebAssembly.Module,
): Promise<BufferSource | WebAssembly.Module> {
  if (source instanceof WebAssembly.Module) return source;
  if (typeof source === "string" || source instanceof URL) return fastestForm(await fetch(source));
  if (source instanceof Response) {
    if (!source.ok) throw new BitmirrorError(`${source.url} answered ${source.status}`, "io");
    return fastestForm(await source.arrayBuffer());
  }
  const relaxed = new Uint8Array(viewBytes(source));
  for (const offset of MULTIPLIES) {
    // A bundler may have optimised the module, and moved them.
    if (SATURATING_MULTIPLY.some((byte, i) => relaxed[offset + i] !== byte)) return source;
    relaxed.set(RELAXED_MULTIPLY, offset);
  }
  return WebAssembly.validate(relaxed) ? relaxed : source;
}

/** @internal */
export function requireInit(): void {
  if (!isLoaded) throw new BitmirrorError("await init() first", "invalid-argument");
}

/** @internal */
export function coreDecoder(options: DecoderOptions): core.Decoder {
  requireInit();
  const { format = "yuv8", arith = "spec", downscale = 1, maxPixels, colour } = options;
  return new core.Decoder(String(format), String(arith), downscale, maxPixels, overrides(colour));
}

/**
 * The parts of a colour description, with its names as strings. WebAssembly would trap on a number
 * there, where a string gets an error that lists the names.
 * @internal
 */
export function overrides({ bitDepth, ...names }: Partial<Colour> = {}): object {
  const given = Object.entries<unknown>(names).filter(([, name]) => name != null);
  return { bitDepth, ...Object.fromEntries(given.map(([part, name]) => [part, String(name)])) };
}

/** WebAssembly would take anything else for an empty array. */
export function viewBytes(bytes: Bytes): Uint8Array {
  if (bytes instanceof Uint8Array) return bytes;
  if (bytes instanceof ArrayBuffer) return new Uint8Array(bytes);
  if (!ArrayBuffer.isView(bytes)) throw new TypeError("expected an ArrayBuffer or a view of one");
  return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
