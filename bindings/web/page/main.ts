// The controls. Reading, decoding and drawing are the worker's.
import type { Report, Request, Shown } from "./messages.js";

/** Figures are taken over this many milliseconds, so that they can be read. */
const PERIOD = 500;

function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page lacks #${id}`);
  return found;
}

/** Shows `text` as text, whoever wrote it, and hides an element that has none. */
function write(id: string, text: string): void {
  const target = element(id, HTMLElement);
  if (target.textContent !== text) target.textContent = text;
  target.hidden = text === "";
}

const play = element("play", HTMLButtonElement);
const position = element("position", HTMLInputElement);
const loss = element("loss", HTMLInputElement);
const conceal = element("conceal", HTMLInputElement);
const chooser = element("file", HTMLInputElement);
const drop = element("drop", HTMLElement);
const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });

let ticket = 0;
let playing = false;
let frames = 0;
let period: Shown[] = [];
let periodStart = 0;

function send(request: Request, ...transfer: Transferable[]): void {
  worker.postMessage(request, transfer);
}

function setPlaying(wanted: boolean): void {
  playing = wanted;
  play.ariaLabel = playing ? "Pause" : "Play";
  period = [];
  periodStart = performance.now();
  write("rate", "–");
  send({ kind: "play", playing });
}

function setFrames(count: number): void {
  frames = count;
  position.max = String(Math.max(frames - 1, 0));
  position.disabled = frames < 2;
  play.disabled = frames === 0;
  writeCounter();
}

function writeCounter(): void {
  write("counter", `${Math.min(position.valueAsNumber + 1, frames)} / ${frames}`);
}

async function open(name: string, file: Blob | Promise<Blob>): Promise<void> {
  const mine = ++ticket;
  setPlaying(false);
  setFrames(0);
  write("name", name);
  write("placeholder", "Loading…");
  for (const id of ["message", "description"]) write(id, "");
  for (const id of ["milliseconds", "bit-rate", "blocks"]) write(id, "–");
  try {
    const loaded = await file;
    if (mine !== ticket) return;
    send({ kind: "open", file: loaded, ticket });
    setPlaying(true);
  } catch (error) {
    if (mine === ticket) fail(String(error));
  }
}

async function fetchSample(name: string): Promise<Blob> {
  const response = await fetch(`samples/${name}`);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.blob();
}

function complain(message: string): void {
  write("message", `${element("name", HTMLElement).textContent}: ${message}`);
}

function fail(message?: string): void {
  if (message) complain(message);
  write("placeholder", "Nothing to play");
  setPlaying(false);
}

function show(frame: Shown): void {
  const frameRate = Number(frame.frameRate.toFixed(2));
  write("placeholder", "");
  write("description", `${frame.width} × ${frame.height}, ${frame.chroma}, ${frameRate} frames/s`);
  if (playing) position.valueAsNumber = frame.index;
  writeCounter();

  period.push(frame);
  const elapsed = performance.now() - periodStart;
  if (playing && elapsed < PERIOD) return;
  const mean = (figure: (each: Shown) => number): number =>
    period.reduce((sum, each) => sum + figure(each), 0) / period.length;
  write("milliseconds", mean((each) => each.milliseconds).toFixed(1));
  write("bit-rate", mean((each) => 8e-6 * each.bytes * each.frameRate).toFixed(1));
  write("blocks", mean((each) => 100 * each.received).toFixed(1));
  if (playing) write("rate", ((1000 * period.length) / elapsed).toFixed(0));
  period = [];
  periodStart += elapsed;
}

function sendNetwork(): void {
  write("loss-value", `${loss.value} %`);
  send({ kind: "network", loss: loss.valueAsNumber / 100, conceal: conceal.checked });
}

worker.onmessage = ({ data: report }: MessageEvent<Report>) => {
  if (report.ticket !== ticket) return;
  if (report.kind === "shown") show(report);
  else if (report.kind === "fault") complain(report.message);
  else if (report.done && report.frames === 0) fail();
  else setFrames(report.frames);
};
worker.onerror = () => fail("this browser cannot run the decoder");

play.onclick = () => setPlaying(!playing);
position.onpointerdown = () => setPlaying(false);
position.oninput = () => {
  setPlaying(false);
  writeCounter();
  send({ kind: "seek", index: position.valueAsNumber });
};
loss.oninput = conceal.onchange = sendNetwork;

element("open", HTMLButtonElement).onclick = () => chooser.click();
chooser.onchange = () => {
  const file = chooser.files?.[0];
  if (file) void open(file.name, file);
  // Otherwise choosing the same file again would be no change.
  chooser.value = "";
};

document.ondragover = (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  drop.hidden = false;
};
document.ondragleave = (event) => {
  if (event.relatedTarget === null) drop.hidden = true;
};
document.ondrop = (event) => {
  event.preventDefault();
  drop.hidden = true;
  const file = event.dataTransfer?.files[0];
  if (file) void open(file.name, file);
};

const samples = [...document.querySelectorAll<HTMLElement>("[data-sample]")];
for (const button of samples) {
  const name = button.dataset.sample ?? "";
  button.onclick = () => void open(name, fetchSample(name));
}

const canvas = element("picture", HTMLCanvasElement).transferControlToOffscreen();
send({ kind: "canvas", canvas }, canvas);
samples[0]?.click();
