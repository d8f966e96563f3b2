// Cargo's runner for WebAssembly tests: node .ci/wasi.mjs PROGRAM.wasm [ARGUMENT...]
import { readFile } from "node:fs/promises";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
const folders = [process.cwd(), process.env.BITMIRROR_CONFORMANCE].filter(Boolean);
const preopens = { ".": ".", ...Object.fromEntries(folders.map((folder) => [folder, folder])) };
const wasi = new WASI({ version: "preview1", args, env: process.env, preopens });
const module = await WebAssembly.compile(await readFile(args[0]));

// Debian's wasi-libc lacks these. No thread can be started, so nothing calls them.
const unreachable = () => {
  throw new Error("WASI has no threads");
};
const env = { pthread_join: unreachable, pthread_detach: unreachable };

const instance = await WebAssembly.instantiate(module, { ...wasi.getImportObject(), env });
process.exitCode = wasi.start(instance);
