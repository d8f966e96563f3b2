// Builds the module into dist/lib, and the page around it into dist.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { minify } from "terser";

const TARGET = "wasm32-unknown-unknown";
const SAMPLES = ["clip.pwv1", "photo-1080p.pwv1"];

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
for (const file of readdirSync("dist/lib").filter((name) => name.endsWith(".js"))) {
  const path = `dist/lib/${file}`;
  const { code = "" } = await minify(readFileSync(path, "utf8"), { module: true });
  writeFileSync(path, code);
}
for (const file of ["style.css", "icon.svg"]) cpSync(`page/${file}`, `dist/page/${file}`);
cpSync("page/index.html", "dist/index.html");
mkdirSync("dist/samples");
for (const sample of SAMPLES) cpSync(`../../samples/${sample}`, `dist/samples/${sample}`);
