// Node's entry. Its `fetch` cannot read files, so the module is loaded here.
import { readFileSync } from "node:fs";
import { init } from "./index.js";

await init(readFileSync(new URL("core_bg.wasm", import.meta.url)));

export * from "./index.js";
