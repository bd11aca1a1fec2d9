// The loss curve, the held-out loss, and the gap that is left to the optimum.

import { Chart } from "./chart.js";
import { element, fillLegend, number } from "./text.js";

export class LossView {
  constructor(panel) {
    this.chart = new Chart(panel.querySelector(".chart"));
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
    const range = this.range();
    const type = this.isLog ? "log" : "linear";
    const tickformat = this.least >= 1 ? "" : ",.5~g";
    const up = { title: { text: "MSE" }, type, range, nticks: 6, tickformat };
    const decades = this.isLog ? range[1] - range[0] : 0;
    // Plotly would label every digit of a short logarithmic axis, one on top of the other.
    if (decades > 0.7) up.dtick = decades < 2.5 ? "D2" : Math.ceil(decades / 6);
    this.chart.frame([across, up], look);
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
    const { step, mse, heldOut } = this.frames[index];
    const travelled = this.curve.slice(0, index + 1);
    this.chart.draw("gap", [[...travelled, [step, this.least], [0, this.least]]]);
    this.chart.draw("held-out", heldOut ? [this.heldOut.slice(0, index + 1)] : []);
    this.chart.draw("curve", [travelled]);
    this.chart.mark(travelled.at(-1));
    const entry = (colour, name, value) => [
      `var(--${colour})`,
      element("span", name, element("b", number(value))),
    ];
    fillLegend(this.legend, [
      entry("fit", "MSE ", mse[0]),
      entry("optimum", "optimum ", this.least),
      ...(heldOut ? [entry("held-out", "held out ", heldOut[0])] : []),
    ]);
  }
}
