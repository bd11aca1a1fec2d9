// Takes what the server sends, and keeps the sliders, the player and the views in step.

import { themeOf } from "../../../web/plotly.js";
import { ContourView } from "./contours.js";
import { LossView } from "./loss.js";
import { Player } from "./player.js";
import { framesOf } from "./runs.js";
import { SceneView } from "./scene.js";
import { Sliders } from "./sliders.js";
import { followStep } from "./step-table.js";
import { writeEquation } from "./text.js";

const timelines = new WeakMap();

/** Streamlit calls this whenever the data or the theme changes. */
export default function render({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".timeline");
  if (!timelines.has(root)) timelines.set(root, new Timeline(root));
  const timeline = timelines.get(root);
  timeline.send = (change) => setTriggerValue("tuned", change);
  timeline.receive(data);
  return () => timeline.destroy();
}

class Timeline {
  constructor(root) {
    this.root = root;
    this.find = (selector) => root.querySelector(selector);
    this.loss = new LossView(this.find(".loss"));
    this.contours = new ContourView(this.find(".contours"));
    this.scene = new SceneView(this.find(".scene"));
    this.player = new Player(this.find(".player"), (index) => this.show(index));
    this.sliders = new Sliders(this.find(".sliders"), {
      preview: (change) => this.preview(change),
      commit: (settings, options) => this.commit(settings, options),
    });
    this.resizes = new ResizeObserver(() => this.data && this.redraw());
    root.querySelectorAll(".chart").forEach((box) => this.resizes.observe(box));
  }

  receive(data) {
    const isAnswer = this.asked && data.answered !== this.answered;
    this.answered = data.answered;
    // The answer to an earlier change would pull a slider back from under the user's hand.
    if (this.sliders.isDragged || (isAnswer && data.answered !== this.asked.serial)) return;
    let playback = data.story === this.data?.story ? "stay" : "replay";
    if (isAnswer && this.asked.replay) playback = "replay";
    else if (isAnswer) playback = this.player.index === this.player.last ? "end" : "stay";
    [this.data, this.asked] = [data, null];
    for (const [name, colour] of Object.entries(data.colours)) {
      this.root.style.setProperty(`--${name}`, colour);
    }
    for (const part of [".sliders", ".loss", ".player"]) this.find(part).hidden = !data.sliders;
    this.find(".contours").hidden = !data.contours;
    this.choice = { ...data.sliders, run: data.run };
    if (data.sliders) this.sliders.set(data.sliders);
    this.setRun();
    this.redraw(playback);
  }

  /** Draw the run that a slider points at, from the fan, with no trip to the server. */
  preview(change) {
    const { rates, paces } = this.data.sliders;
    Object.assign(this.choice, change);
    if (change.rate) {
      const at = rates.indexOf(change.rate);
      const run = this.data.fan[at] ?? { ...this.choice.run, outlook: "" };
      Object.assign(this.choice, { run, pace: paces[at], automatic: false });
    }
    this.setRun();
    this.redraw("end");
  }

  commit(settings, { replay }) {
    settings = { ...this.asked?.settings, ...settings };
    this.asked = { settings, replay, serial: Math.random() };
    this.send({ settings, serial: this.asked.serial });
  }

  setRun() {
    const { run, iterations } = this.choice;
    this.frames = framesOf(run, iterations);
    this.player.setSteps(this.frames.map((frame) => frame.step));
    if (this.data.sliders) this.sliders.describe({ ...this.choice, outlook: run.outlook });
  }

  redraw(playback = "stay") {
    const { scene, contours, sliders, colours, config, equation } = this.data;
    const look = { theme: themeOf(this.root), colours, config };
    writeEquation(this.find(".equation"), equation, this.frames.at(-1).estimates); // takes room
    this.scene.setScene(scene, this.frames[0].shape, look);
    if (contours) this.contours.setRun(this.frames, contours, look);
    if (sliders) this.loss.setRun(this.frames, sliders.leastMse, look);

    if (playback === "replay") this.player.replay();
    else if (playback === "end") this.player.rest(Infinity);
    else this.player.go(this.player.index);
  }

  show(index) {
    const frame = this.frames[index];
    if (this.data.sliders) this.loss.show(index);
    if (this.data.contours) this.contours.show(index);
    this.scene.show(frame.shape);
    writeEquation(this.find(".equation"), this.data.equation, frame.estimates);
    followStep(frame.step);
  }

  destroy() {
    this.player.pause();
    this.resizes.disconnect();
    this.scene.destroy();
    timelines.delete(this.root);
  }
}
