// Loading the WebAssembly half, and what every call into it needs.
import load, * as core from "./core.js";
import { BitmirrorError } from "./error.js";
import type { Bytes, DecoderOptions } from "./types.js";

let loading: Promise<unknown> | undefined;
let isLoaded = false;

/**
 * Loads the WebAssembly, by default from beside this file. In a browser, await it before making a
 * decoder. Node needs no call, and further calls do nothing.
 */
export async function init(
  source?: string | URL | Response | BufferSource | WebAssembly.Module,
): Promise<void> {
  try {
    await (loading ??= load({ module_or_path: source as core.InitInput }));
    isLoaded = true;
  } catch (error) {
    loading = undefined;
    throw error;
  }
}

/** @internal */
export function coreDecoder(options: DecoderOptions): core.Decoder {
  if (!isLoaded) throw new BitmirrorError("await init() first", "invalid-argument");
  const { format = "yuv8", arith = "spec", downscale = 1, maxPixels, colour } = options;
  return new core.Decoder(format, arith, downscale, maxPixels, { ...colour });
}

/** WebAssembly would take anything else for an empty array. */
export function viewBytes(bytes: Bytes): Uint8Array {
  if (bytes instanceof Uint8Array) return bytes;
  if (bytes instanceof ArrayBuffer) return new Uint8Array(bytes);
  if (!ArrayBuffer.isView(bytes)) throw new TypeError("expected an ArrayBuffer or a view of one");
  return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
