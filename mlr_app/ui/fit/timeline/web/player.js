// Playback: which frame is on show. The pace grows with the step, as the early ones matter most.

import { clamp } from "./runs.js";
import { whole } from "./text.js";

const GROWTH = 0.6; // of (step + HEAD_START), a second
const HEAD_START = 6;
const LONGEST_TICK = 0.25; // seconds: a stall must not swallow the steps that were due

export class Player {
  /** `onFrame` gets the index of each frame to show. */
  constructor(bar, onFrame) {
    Object.assign(this, { bar, onFrame, index: 0, isPlaying: false });
    this.button = bar.querySelector(".play");
    this.scrubber = bar.querySelector("input");
    this.speed = bar.querySelector("select");
    this.button.onclick = () => this.toggle();
    bar.querySelector(".back").onclick = () => this.rest(this.index - 1);
    bar.querySelector(".forward").onclick = () => this.rest(this.index + 1);
    this.scrubber.oninput = () => this.rest(this.scrubber.valueAsNumber);
    this.scrubber.onkeydown = (event) => {
      if (event.key !== " ") return;
      event.preventDefault();
      this.toggle();
    };
  }

  get last() {
    return this.steps.length - 1;
  }

  /** Another run, or the same one again: stay at the same step, or as near as it has. */
  setSteps(steps) {
    const step = this.steps?.[this.index] ?? 0;
    this.steps = steps;
    this.scrubber.max = this.last;
    this.index = steps.findLastIndex((each) => each <= step);
  }

  replay() {
    if (!this.last || matchMedia("(prefers-reduced-motion: reduce)").matches) this.rest(Infinity);
    else this.play(0);
  }

  toggle() {
    if (this.isPlaying) this.pause();
    else this.play(this.index < this.last ? this.index : 0);
  }

  play(from) {
    this.pause();
    this.setPlaying(true);
    this.go(from);
    let [position, before] = [this.steps[from], null];
    const tick = (now) => {
      const seconds = Math.min((now - (before ?? now)) / 1000, LONGEST_TICK);
      before = now;
      position += (position + HEAD_START) * Math.expm1(GROWTH * this.speed.value * seconds);
      const due = this.steps.findLastIndex((step) => step <= position);
      if (due !== this.index) this.go(due);
      if (due === this.last) this.pause();
      else this.request = requestAnimationFrame(tick);
    };
    this.request = requestAnimationFrame(tick);
  }

  pause() {
    cancelAnimationFrame(this.request);
    this.setPlaying(false);
  }

  rest(index) {
    this.pause();
    this.go(index);
  }

  go(index) {
    this.index = this.scrubber.value = clamp(index, 0, this.last);
    const count = `Step ${whole(this.steps[this.index])} of ${whole(this.steps.at(-1))}`;
    this.bar.querySelector(".count").textContent = this.scrubber.ariaValueText = count;
    this.bar.style.setProperty("--filled", `${(100 * this.index) / (this.last || 1)}%`);
    this.onFrame(this.index);
  }

  setPlaying(isPlaying) {
    this.isPlaying = isPlaying;
    this.button.classList.toggle("playing", isPlaying);
    this.button.querySelector("span").textContent = isPlaying ? "Pause" : "Play";
  }
}
