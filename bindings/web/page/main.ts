// Opens files, and shows what the worker reports of them. Reading, decoding and drawing are its job.
import { element, write } from "./elements.js";
import { Figures } from "./figures.js";
import type { Report, Request, Shown } from "./messages.js";
import { Transport } from "./transport.js";

const loss = element("loss", HTMLInputElement);
const conceal = element("conceal", HTMLInputElement);
const chooser = element("file", HTMLInputElement);
const drop = element("drop", HTMLElement);
const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
const figures = new Figures();
const transport = new Transport(send, () => figures.restart(shown));

/** Counts the files that have been opened. Reports that carry an older ticket are ignored. */
let ticket = 0;
let shown: Shown | undefined;
let hasWorkerFailed = false;

function send(request: Request, ...transfer: Transferable[]): void {
  worker.postMessage(request, transfer);
}

/** Forgets the open file, and covers its picture with `placeholder`. */
function close(placeholder: string): void {
  ticket++;
  shown = undefined;
  transport.clear();
  write("placeholder", placeholder);
  for (const id of ["message", "description"]) write(id, "");
  element("player", HTMLElement).style.removeProperty("--shape");
}

function complain(message: string): void {
  write("message", `${element("name", HTMLElement).textContent}: ${message}`);
}

function fail(message: string): void {
  close("Nothing to play");
  complain(message);
}

function failWithoutWorker(): void {
  hasWorkerFailed = true;
  fail("The decoder did not start. Try reloading the page, or a newer browser.");
}

async function open(name: string, file: Blob | Promise<Blob>): Promise<void> {
  close("Loading…");
  write("name", name);
  const mine = ticket;
  try {
    const loaded = await file;
    if (mine !== ticket) return;
    if (hasWorkerFailed) return failWithoutWorker();
    send({ kind: "open", file: loaded, ticket });
    transport.setPlaying(true);
  } catch (error) {
    if (mine === ticket) fail(error instanceof Error ? error.message : String(error));
  }
}

async function fetchSample(name: string): Promise<Blob> {
  try {
    const response = await fetch(`samples/${name}`);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return await response.blob();
  } catch (cause) {
    throw new Error("The sample could not be downloaded.", { cause });
  }
}

function show(frame: Shown): void {
  const { width, height, chroma, isHdr, frameRate } = frame;
  if (width !== shown?.width || height !== shown.height) {
    element("player", HTMLElement).style.setProperty("--shape", String(width / height));
  }
  const rate = `${Number(frameRate.toFixed(2))} frames/s`;
  write(
    "description",
    [`${width} × ${height}`, chroma, ...(isHdr ? ["HDR"] : []), rate].join(", "),
  );
  write("placeholder", "");
  transport.setIndex(frame.index);
  if (transport.playing && shown) figures.add(frame);
  else figures.restart(frame);
  shown = frame;
}

worker.onerror = failWithoutWorker;
worker.onmessage = ({ data: report }: MessageEvent<Report>) => {
  if (report.ticket !== ticket) return;
  if (report.kind === "shown") show(report);
  else if (report.kind === "indexed") transport.setFrames(report.frames);
  else if (report.kind === "fault") complain(report.message);
  else fail(report.message);
};

loss.oninput = conceal.onchange = () => {
  write("loss-value", `${loss.value} %`);
  send({ kind: "network", loss: loss.valueAsNumber / 100, conceal: conceal.checked });
};
// Space pauses wherever the focus is, so the switch takes Enter, as the buttons do.
conceal.onkeydown = ({ key }) => {
  if (key === "Enter") conceal.click();
};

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
  const item = [...(event.dataTransfer?.items ?? [])].find(({ kind }) => kind === "file");
  const file = item?.getAsFile();
  if (!file) return;
  if (item?.webkitGetAsEntry()?.isDirectory) {
    write("name", file.name);
    fail("This is a folder. Drop one of the files in it.");
  } else {
    void open(file.name, file);
  }
};

const samples = [...document.querySelectorAll<HTMLElement>("[data-sample]")];
for (const button of samples) {
  const name = button.dataset.sample ?? "";
  button.onclick = () => void open(name, fetchSample(name));
}

const canvas = element("picture", HTMLCanvasElement).transferControlToOffscreen();
send({ kind: "canvas", canvas }, canvas);
samples[0]?.click();
