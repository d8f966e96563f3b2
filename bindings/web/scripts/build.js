// Builds the module into dist/lib, and the page around it into dist.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";

const TARGET = "wasm32-unknown-unknown";
const SAMPLES = [
  "../../samples/photo-1080p.pwv1",
  "../../tests/data/pyrowave/small/coffee-pan-320x180-420-12f.wave",
];

/** @type {(program: string, args: string[], advice?: string) => void} */
function run(program, args, advice = "") {
  try {
    execFileSync(program, args, { stdio: ["ignore", process.stderr, process.stderr] });
  } catch {
    console.error(`${program} ${args.join(" ")} failed. ${advice}`);
    process.exit(1);
  }
}

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const built = process.env.CARGO_TARGET_DIR ?? "target";
run(
  "cargo",
  ["build", "--locked", "--release", "--target", TARGET],
  `It needs Rust with \`rustup target add ${TARGET}\`; docs/reference/web.md has another way.`,
);
const module = `${built}/${TARGET}/release/bitmirror_web.wasm`;
run("cargo", ["run", "--locked", "--quiet", "--package", "glue", module, "target/glue/lib"]);

rmSync("dist", { recursive: true, force: true });
run(process.execPath, ["node_modules/typescript/bin/tsc"]);
for (const file of ["core.js", "core_bg.wasm", "multiplies.js"])
  cpSync(`target/glue/lib/${file}`, `dist/lib/${file}`);
for (const file of ["style.css", "icon.svg"]) cpSync(`page/${file}`, `dist/page/${file}`);
cpSync("page/index.html", "dist/index.html");
mkdirSync("dist/samples");
for (const sample of SAMPLES) cpSync(sample, `dist/samples/${basename(sample)}`);
