// The loss curve, the held-out loss, the kept runs, and the gap that is left to the optimum.

import { Chart } from "./chart.js";
import { element, fillLegend, number } from "./text.js";

const HEADROOM = 100; // above the highest start, when runs are compared
const TICK_ROOM = 16; // pixels

export class LossView {
  constructor(panel) {
    this.chart = new Chart(panel.querySelector(".chart"));
    this.legend = panel.querySelector(".legend");
    this.isLog = true;
    const button = panel.querySelector(".scale");
    button.onclick = () => {
      this.isLog = button.ariaPressed = !this.isLog;
      this.setRun(this.frames, this.setting);
      this.show(this.index);
    };
  }

  /** The axes stay as they are while a handle `isHeld`, and fit the kept runs if there are any. */
  setRun(frames, setting) {
    const { loss, kept, look, isHeld } = setting;
    Object.assign(this, { frames, setting });
    this.curve = curveOf(frames, "loss");
    this.heldOut = frames[0].heldOut && curveOf(frames, "heldOut");
    const others = kept.map(({ frames }) => curveOf(frames, "loss"));
    if (!isHeld) {
      const own = [this.curve, this.heldOut].filter(Boolean);
      const ceiling = HEADROOM * Math.max(...others.map(([[, first]]) => first));
      this.frame(kept.length ? others : own, kept.length ? ceiling : Infinity, loss, look);
    }
    this.chart.drawing.clear();
    this.chart.draw("optimum", [this.chart.axes[0].range.map((step) => [step, loss.least])]);
    others.forEach((curve, at) => this.chart.draw(`kept ${at}`, [curve], kept[at].colour));
    this.chart.draw("ahead", [this.curve]);
  }

  frame(curves, ceiling, { title, least }, look) {
    const last = Math.max(...curves.map((curve) => curve.at(-1)[0]), 1);
    const across = { title: { text: "Step" }, range: [-0.02 * last, 1.02 * last], showgrid: false };
    if (last < 6) across.dtick = 1;
    const losses = curves.flat().map(([, loss]) => Math.min(loss, ceiling));
    const range = this.range(losses, least);
    const type = this.isLog ? "log" : "linear";
    const tickformat = least >= 1 ? "" : ",.5~g";
    const up = { title: { text: title }, type, range, nticks: 6, tickformat };
    if (this.isLog) up.dtick = logTicks(range, this.chart.size[1]);
    this.chart.frame([across, up], look);
  }

  range(losses, least) {
    const drawn = [...losses, least].filter((loss) => loss > 0 && loss < Infinity);
    let [low, high] = [0, Math.max(...drawn)];
    if (this.isLog) {
      // A perfect fit's optimum is only rounding, and would squash the curve.
      low = Math.log10(Math.max(Math.min(...drawn), losses[0] * 1e-17));
      high = Math.log10(high);
    }
    const margin = (high - low) * 0.07 || 0.1;
    return [low - margin, high + margin];
  }

  /** Where each frame is in the picture, for the pace of the playback. */
  get track() {
    return this.curve.map((point) => this.chart.shares(point).slice(1));
  }

  show(index) {
    this.index = index;
    const [{ step, loss, heldOut }, { least }] = [this.frames[index], this.setting.loss];
    const travelled = this.curve.slice(0, index + 1);
    this.chart.draw("gap", [[...travelled, [step, least], [0, least]]]);
    this.chart.draw("held-out", heldOut ? [this.heldOut.slice(0, index + 1)] : []);
    this.chart.draw("curve", [travelled]);
    // To outlast the kept runs, and so pass the right edge, is no trouble.
    this.chart.mark(travelled.at(-1), !this.chart.holds([0, loss[0]]));
    const entry = (colour, name, value) => [
      `var(--${colour})`,
      element("span", name, element("b", number(value))),
    ];
    fillLegend(this.legend, [
      entry("fit", "", loss[0]),
      entry("optimum", "least ", least),
      ...(heldOut ? [entry("held-out", "held out ", heldOut[0])] : []),
    ]);
  }
}

/** Plotly would label every digit of a short logarithmic axis, one on top of the other. */
function logTicks([low, high], pixels) {
  const gap = (high - low) * Math.max(TICK_ROOM / Math.max(pixels, 1), 0.1); // in decades
  if (high - low > 0.55) return gap < 0.33 ? "D2" : Math.ceil(gap);
  const least = 10 ** high * (1 - 10 ** -gap); // even steps are closest at the top
  const unit = 10 ** Math.floor(Math.log10(least));
  return `L${unit * [1, 2, 5, 10].find((step) => step * unit >= least)}`;
}

function curveOf(frames, track) {
  return frames.map((frame) => [frame.step, frame[track][0]]);
}
