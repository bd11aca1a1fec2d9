// The loss curve, the held-out loss, and the gap that is left to the optimum.

import { Chart } from "./chart.js";
import { element, fillLegend, number } from "./text.js";

const LAYERS = ["gap", "optimum", "ahead", "held-out", "curve", "halo", "marker"];

export class LossView {
  constructor(panel) {
    this.chart = new Chart(panel.querySelector(".chart"), LAYERS);
    this.legend = panel.querySelector(".legend");
    this.isLog = true;
    const button = panel.querySelector(".scale");
    button.onclick = () => {
      this.isLog = button.ariaPressed = !this.isLog;
      this.setRun(this.frames, this.least, this.look);
      this.show(this.index);
    };
  }

  setRun(frames, least, look) {
    Object.assign(this, { frames, least, look });
    this.curve = frames.map(({ step, mse }) => [step, mse[0]]);
    this.heldOut = frames[0].heldOut && frames.map(({ step, heldOut }) => [step, heldOut[0]]);
    const last = Math.max(frames.at(-1).step, 1);
    const across = { title: { text: "Step" }, range: [-0.02 * last, 1.02 * last], showgrid: false };
    const up = { title: { text: "MSE" }, type: this.isLog ? "log" : "linear", nticks: 6 };
    this.chart.frame([across, { ...up, range: this.range() }], look);
    this.chart.draw("ahead", [this.curve]);
    this.chart.draw("optimum", [across.range.map((step) => [step, least])]);
  }

  range() {
    const losses = [...this.curve, ...(this.heldOut || [])].map(([, loss]) => loss);
    const drawn = [...losses, this.least].filter((loss) => loss > 0 && loss < Infinity);
    let [low, high] = [0, Math.max(...drawn)];
    if (this.isLog) {
      // A perfect fit's optimum is only rounding, and would squash the curve.
      low = Math.log10(Math.max(Math.min(...drawn), losses[0] * 1e-17));
      high = Math.log10(high);
    }
    const margin = (high - low) * 0.07 || 0.1;
    return [low - margin, high + margin];
  }

  show(index) {
    this.index = index;
    const [travelled, { step, mse, heldOut }] = [this.curve.slice(0, index + 1), this.frames[index]];
    this.chart.draw("curve", [travelled]);
    this.chart.draw("gap", [[...travelled, [step, this.least], [0, this.least]]]);
    this.chart.draw("held-out", heldOut ? [this.heldOut.slice(0, index + 1)] : []);
    this.chart.mark(travelled.at(-1));
    const entry = (colour, name, value) => [`var(--${colour})`, name, element("b", number(value))];
    fillLegend(this.legend, [
      entry("fit", "MSE ", mse[0]),
      entry("optimum", "optimum ", this.least),
      ...(heldOut ? [entry("held-out", "held out ", heldOut[0])] : []),
    ]);
  }
}
