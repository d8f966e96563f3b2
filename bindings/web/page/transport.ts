// The controls under the picture, and the keys and clicks that do the same.
import { element, write } from "./elements.js";
import type { Request } from "./messages.js";

const play = element("play", HTMLButtonElement);
const back = element("back", HTMLButtonElement);
const forward = element("forward", HTMLButtonElement);
const position = element("position", HTMLInputElement);
const fullScreen = element("full-screen", HTMLButtonElement);

function toggleFullScreen(): void {
  if (document.fullscreenElement) void document.exitFullscreen();
  else if (document.fullscreenEnabled) void element("player", HTMLElement).requestFullscreen();
}

export class Transport {
  #playing = false;
  /** While the user holds the slider, the video waits. */
  #isHeld = false;
  /** The slider stays where the user has put it until this frame is shown. */
  #sought: number | undefined;
  #index = 0;
  #frames = 0;

  constructor(
    private readonly send: (request: Request) => void,
    private readonly onPlayOrPause: () => void,
  ) {
    const stage = element("stage", HTMLElement);
    play.onclick = stage.onclick = () => this.#toggle();
    fullScreen.onclick = stage.ondblclick = toggleFullScreen;
    fullScreen.hidden = !document.fullscreenEnabled;
    back.onclick = () => this.#step(-1);
    forward.onclick = () => this.#step(1);
    position.onpointerdown = () => this.#hold(true);
    document.onpointerup = document.onpointercancel = () => this.#hold(false);
    position.oninput = () => {
      this.#sought = position.valueAsNumber;
      send({ kind: "seek", index: this.#sought });
    };
    document.onkeydown = (event) => this.#press(event);
    // Firefox presses the button that has the focus when Space comes up.
    document.onkeyup = (event) => {
      if (event.key === " ") event.preventDefault();
    };
  }

  get playing(): boolean {
    return this.#playing;
  }

  setPlaying(playing: boolean): void {
    this.#playing = playing;
    play.ariaLabel = playing ? "Pause" : "Play";
    this.send({ kind: "play", playing: playing && !this.#isHeld });
    this.onPlayOrPause();
  }

  /** Stops, and disables the controls until there are frames again. */
  clear(): void {
    this.#sought = undefined;
    this.setPlaying(false);
    this.setFrames(0);
    this.setIndex(0);
  }

  setFrames(frames: number): void {
    this.#frames = frames;
    position.max = String(Math.max(frames - 1, 0));
    play.disabled = frames === 0;
    position.disabled = back.disabled = forward.disabled = frames < 2;
    this.setIndex(this.#index);
  }

  /** Says which frame is on the canvas. */
  setIndex(index: number): void {
    this.#index = index;
    if (index === this.#sought) this.#sought = undefined;
    if (this.#sought === undefined && !this.#isHeld) position.valueAsNumber = index;
    // A frame can be shown before the page has heard that it was found.
    const frames = this.#frames && Math.max(this.#frames, index + 1);
    write("counter", `${Math.min(index + 1, frames)} / ${frames}`);
    // The counter keeps the width of its longest text, so that the slider does not jump.
    element("counter", HTMLElement).style.minWidth = `${2 * String(frames).length + 2}ch`;
  }

  #toggle(): void {
    if (!play.disabled) this.setPlaying(!this.#playing);
  }

  #step(frames: number): void {
    if (position.disabled) return;
    this.#sought = undefined;
    this.setPlaying(false);
    this.send({ kind: "step", frames });
  }

  #hold(isHeld: boolean): void {
    if (isHeld === this.#isHeld) return;
    this.#isHeld = isHeld;
    this.setPlaying(this.#playing);
  }

  #press(event: KeyboardEvent): void {
    const { key, target } = event;
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    const slides = target instanceof HTMLInputElement && target.type === "range";
    if (key.startsWith("Arrow") && slides && target !== position) return;
    if (key === "ArrowLeft" || key === ",") this.#step(-1);
    else if (key === "ArrowRight" || key === ".") this.#step(1);
    else if (key !== " " && key.toLowerCase() !== "f") return;
    else if (key === " " && !event.repeat) this.#toggle();
    else if (!event.repeat) toggleFullScreen();
    event.preventDefault();
  }
}
