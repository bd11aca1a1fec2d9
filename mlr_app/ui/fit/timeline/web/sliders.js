// The two live sliders. Each rests on one of a list of stops; a box beside it takes any value.

import { fillLegend } from "./text.js";

const PACES = ["crawls", "converges", "oscillates", "diverges"];

class Slider {
  constructor(root, { onDrag, onRelease, onType }) {
    this.root = root;
    this.range = root.querySelector("[type=range]");
    this.box = root.querySelector("[type=number]");
    const stop = () => this.stops[this.range.valueAsNumber];
    const release = () => {
      if (this.isDragged) onRelease(stop());
      this.isDragged = false;
    };
    this.range.oninput = () => {
      this.isDragged = true;
      this.showValue(stop());
      onDrag(stop());
    };
    // A drag that ends where it began fires no change.
    this.range.onchange = this.range.onpointerup = this.range.onblur = release;
    this.box.onchange = () => this.box.reportValidity() && onType(this.box.valueAsNumber);
  }

  set(stops, value, suits) {
    this.stops = stops;
    this.range.max = stops.length - 1;
    this.range.value = this.nearest(value, suits);
    if (value !== this.value) this.showValue(value);
  }

  /** Of the two stops around a value, the nearer, unless only the other one suits. */
  nearest(value, suits = () => true) {
    const gap = (at) => Math.abs(Math.log(this.stops[at] / value));
    const closest = [...this.stops.keys()].sort((a, b) => gap(a) - gap(b)).slice(0, 2);
    return closest.find(suits) ?? closest[0];
  }

  share(index) {
    return index / (this.stops.length - 1);
  }

  showValue(value) {
    this.value = value;
    this.box.value = this.range.ariaValueText = value;
  }
}

export class Sliders {
  /** `preview` draws other settings at once, and `commit` sends them to the server. */
  constructor(root, { preview, commit }) {
    const slider = (name, setting) =>
      new Slider(root.querySelector(`[data-slider=${name}]`), {
        onDrag: (value) => preview({ [name]: value }),
        onRelease: (value) => commit({ [setting]: value }, { replay: false }),
        onType: (value) => commit({ [setting]: value }, { replay: true }),
      });
    this.root = root;
    this.rate = slider("rate", "learning_rate");
    this.iterations = slider("iterations", "iterations");
    this.rate.box.min = Number.MIN_VALUE;
    this.find(".auto").onclick = () => commit({ learning_rate: null }, { replay: true });
    this.find(".best").onclick = () => commit({ learning_rate: this.best }, { replay: true });
  }

  get isDragged() {
    return this.rate.isDragged || this.iterations.isDragged;
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  set({ rate, automatic, pace, rates, paces, best, iterations, stops, mostIterations }) {
    this.best = best;
    const shown = automatic ? Number(rate.toPrecision(4)) : rate;
    this.rate.set(rates, shown, (at) => paces[at] === pace);
    this.iterations.set(stops, iterations);
    this.iterations.box.max = mostIterations;
    const edge = (index) => `${100 * this.rate.share(index)}%`;
    const zones = paces.map((zone, at) => `var(--${zone}) ${edge(at - 0.5)} ${edge(at + 0.5)}`);
    this.find(".zones").style.background = paces.length ? `linear-gradient(90deg, ${zones})` : "";
    const legend = this.find(".legend");
    if (paces.length) fillLegend(legend, PACES.map((zone) => [`var(--${zone})`, zone]));
    else legend.textContent = "Too much work to try every rate: the picture follows on release.";
    this.find(".best").hidden = this.find(".best-mark").hidden = !best;
    this.find(".best").textContent = `Best ${best}`;
    const bestStop = this.rate.nearest(best, (at) => paces[at] !== "diverges");
    this.find(".best-mark").style.setProperty("--at", this.rate.share(bestStop));
  }

  /** What the adviser says of the rate on show. */
  describe({ pace = "", outlook = "", automatic }) {
    this.find(".pace").textContent = pace;
    this.find(".pace").style.setProperty("--pace", `var(--${pace})`);
    this.find(".outlook").textContent = outlook;
    this.find(".auto").ariaPressed = automatic;
    const filled = this.iterations.share(this.iterations.range.valueAsNumber);
    this.iterations.root.style.setProperty("--filled", `${100 * filled}%`);
  }
}
