// Playback: which frame is on show. A step is given time for as much as it changes the picture.

import { clamp } from "./runs.js";
import { whole } from "./text.js";

// All in seconds.
const CROSSING = 1.5; // for a step across a whole chart. Shorter ones get the root of their share
const LONGEST_STEP = 0.45;
const STANDSTILL = 0.5; // for a whole run in which nothing moves
const LONGEST_RUN = 12;
const LONGEST_TICK = 0.25; // a stall must not swallow the steps that were due

/** When each frame is due. A track has each frame's place in a chart, as shares of its axes. */
function schedule(count, tracks) {
  const move = (track, at) =>
    Math.hypot(...track[at].map((to, axis) => clamp(to, 0, 1) - clamp(track[at - 1][axis], 0, 1)));
  const times = [0];
  for (let at = 1; at < count; at++) {
    const change = Math.max(...tracks.map((track) => move(track, at)));
    const seconds = Math.min(CROSSING * Math.sqrt(change), LONGEST_STEP) + STANDSTILL / count;
    times.push(times.at(-1) + seconds);
  }
  return times.map((time) => time * Math.min(1, LONGEST_RUN / times.at(-1)));
}

export class Player {
  /** `onFrame` gets the index of each frame to show, and `tracks` gives those of `schedule`. */
  constructor(bar, { onFrame, tracks }) {
    Object.assign(this, { bar, onFrame, tracks, index: 0, isPlaying: false });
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
    [this.steps, this.times] = [steps, null];
    this.scrubber.max = this.last;
    this.index = Math.max(steps.findLastIndex((each) => each <= step), 0);
  }

  /** `how` is "replay", "start", "end" or "stay". Says which frame that begins with. */
  indexFor(how) {
    const isStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
    return { replay: isStill ? this.last : 0, start: 0, end: this.last, stay: this.index }[how];
  }

  resume(how) {
    const index = this.indexFor(how);
    if (how === "stay") this.go(index);
    else if (how === "replay" && index < this.last) this.play(index);
    else this.rest(index);
  }

  toggle() {
    if (this.isPlaying) this.pause();
    else this.play(this.index < this.last ? this.index : 0);
  }

  play(from) {
    this.pause();
    this.setPlaying(true);
    this.go(from);
    this.times = null;
    let [time, before] = [0, null];
    const tick = (now) => {
      if (!this.times) time = (this.times = schedule(this.last + 1, this.tracks()))[this.index];
      time += this.speed.value * Math.min((now - (before ?? now)) / 1000, LONGEST_TICK);
      before = now;
      const due = Math.max(this.times.findLastIndex((each) => each <= time), this.index);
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
