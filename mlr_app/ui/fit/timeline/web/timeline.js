// Takes what the server sends, and keeps the sliders, the player and the panels in step.

import { themeOf } from "../../../web/plotly.js";
import { listKept } from "./kept.js";
import { LossView } from "./loss.js";
import { MapPanel } from "./map.js";
import { Player } from "./player.js";
import { Requests } from "./requests.js";
import { blendedFrames, framesOf } from "./runs.js";
import { ScenePanel } from "./scene.js";
import { Slider } from "./sliders.js";
import { followStep } from "./step-table.js";
import { writeEquation } from "./text.js";
import { addTools } from "./tools.js";

const timelines = new WeakMap();

/** Streamlit calls this whenever the data or the theme changes. */
export default function render({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".timeline");
  if (!timelines.has(root)) timelines.set(root, new Timeline(root));
  const timeline = timelines.get(root);
  timeline.requests.send = (requests) => setTriggerValue("asked", requests);
  timeline.receive(JSON.parse(data.json));
  return () => timeline.destroy();
}

class Timeline {
  constructor(root) {
    Object.assign(this, { root, requests: new Requests(), sliders: {} });
    this.find = (selector) => root.querySelector(selector);
    this.loss = new LossView(this.find(".loss"));
    this.map = new MapPanel(this.find(".contours"), {
      preview: (place) => this.previewStart(this.data.starts, place),
      commit: (place) => this.ask({ to: "start", place }, "replay"),
    });
    this.scene = new ScenePanel(this.find(".scene"), {
      hand: {
        preview: (heights) => this.previewStart(this.data.hand, heights),
        commit: (heights) => this.ask({ to: "shape", heights }, "start"),
      },
      editPoint: (row, place) => this.ask({ to: "edit", row, place }, "end"),
    });
    this.player = new Player(this.find(".player"), {
      onFrame: (index) => this.show(index),
      tracks: () => this.charts.map((chart) => chart.track),
    });
    for (const part of root.querySelectorAll(".slider")) {
      const { setting } = part.dataset;
      this.sliders[setting] = new Slider(part, {
        preview: (value, stop) => this.previewSetting(setting, stop),
        commit: (value, playback) => this.ask({ to: "tune", setting, value }, playback),
      });
    }
    const buttons = {
      ".keep": [{ to: "keep" }, "stay"],
      ".restart": [{ to: "tune", setting: "start", value: null }, "replay"],
      ".by-hand": [{ to: "hand", on: true }, "start"],
      ".finish": [{ to: "hand", on: false }, "replay"],
    };
    for (const [button, asked] of Object.entries(buttons)) {
      this.find(button).onclick = () => this.ask(...asked);
    }
    const toggle = () => this.data.hand || this.player.toggle();
    addTools(root, { redraw: () => this.redraw(), toggle, scene: this.scene });
    this.resizes = new ResizeObserver(() => this.data && !this.dragged && this.redraw());
    root.querySelectorAll(".chart").forEach((box) => this.resizes.observe(box));
  }

  /** Those beside the scene that this solver has. */
  get charts() {
    const { loss, contours, constraint } = this.data;
    return [loss && this.loss, (contours || constraint) && this.map].filter(Boolean);
  }

  ask(request, playback) {
    this.dragged = null;
    this.requests.ask(request, playback);
  }

  receive(data) {
    const answered = this.requests.settle(data.answered);
    // The answer to an earlier change would pull a handle back from under the user's hand.
    if (this.dragged || answered === "part") return;
    let playback = data.story === this.data?.story ? "stay" : "replay";
    if (answered === "all") playback = this.requests.playback;
    [this.data, this.run] = [data, data.run];
    this.kept = (data.kept ?? []).map((each) => ({ ...each, frames: framesOf(each.run) }));
    this.path = data.path && framesOf(data.path);
    this.arrange();
    this.setFrames(framesOf(data.run, data.sliders?.iterations?.value));
    this.redraw(playback);
  }

  /** Show the controls and the panels that this solver has. */
  arrange() {
    const { colours, sliders, loss, hand, canKeep, run } = this.data;
    for (const [name, colour] of Object.entries(colours)) {
      this.root.style.setProperty(`--${name}`, colour);
    }
    const shown = {
      ".sliders": sliders,
      ".loss": loss,
      ".contours": this.charts.includes(this.map),
      ".player": loss && !hand,
      ".by-hand": loss && !hand,
      ".finish": hand,
    };
    for (const [part, isShown] of Object.entries(shown)) this.find(part).hidden = !isShown;
    this.find(".keep").disabled = !canKeep;
    for (const [name, slider] of Object.entries(this.sliders)) slider.set(sliders?.[name]);
    this.sliders.iterations.say(run.outlook);
    listKept(this.root, this.kept, (place) => this.ask({ to: "forget", place }, "stay"));
  }

  /** Draw the fit that a slider points at, with no trip to the server. */
  previewSetting(setting, stop) {
    this.dragged = setting;
    if (setting === "alpha") this.setFrames([this.path[stop]]);
    else {
      if (setting === "learning_rate") {
        this.run = this.data.fan[stop] ?? { ...this.run, outlook: "It follows on release" };
      }
      this.sliders.iterations.say(this.run.outlook);
      this.setFrames(framesOf(this.run, this.sliders.iterations.value));
    }
    this.redraw("end");
  }

  /** Likewise the run from a start that is being dragged, on axes that keep still. */
  previewStart(blend, values) {
    this.dragged = "start";
    this.setFrames(blendedFrames(blend, values));
    this.redraw("start");
  }

  setFrames(frames) {
    this.frames = frames;
    this.player.setSteps(frames.map((frame) => frame.step));
  }

  redraw(playback = "stay") {
    const isHeld = this.dragged === "start";
    const { colours, config, equation, subject, hand } = this.data;
    const look = { theme: themeOf(this.root), colours, config, subject: JSON.stringify(subject) };
    const setting = { ...this.data, kept: this.kept, path: this.path, look, isHeld };
    if (hand) playback = "start";
    this.root.classList.toggle("held", isHeld);
    if (!this.dragged) {
      this.makeRoomForEquation(equation);
      this.scene.setScene(setting, this.frames[this.player.indexFor(playback)].shape);
    }
    this.charts.forEach((chart) => chart.setRun(this.frames, setting));
    this.player.resume(playback);
  }

  /** Its height is then fixed, or a line that wraps at some steps would rebuild the scene. */
  makeRoomForEquation(equation) {
    const place = this.find(".equation");
    place.style.height = "";
    writeEquation(place, equation, equation.names.map(() => -0.0888));
    place.style.height = `${place.offsetHeight}px`;
  }

  show(index) {
    const frame = this.frames[index];
    this.charts.forEach((chart) => chart.show(index));
    this.scene.show(frame.shape);
    writeEquation(this.find(".equation"), this.data.equation, frame.estimates);
    followStep(frame.step);
  }

  destroy() {
    this.player.pause();
    this.resizes.disconnect();
    this.scene.solid.destroy();
    timelines.delete(this.root);
  }
}
