// Plotly draws the axes and what stands still. What moves is an SVG on top, which is far quicker.

import { Plotly } from "../../../web/plotly.js";
import { clamp } from "./runs.js";
import { element } from "./text.js";

const SVG = "http://www.w3.org/2000/svg";
const MARGIN = { l: 64, r: 10, t: 6, b: 36 };
const FAR = 1e5; // pixels: browsers give up on paths that go much further

export function baseLayout(box, theme) {
  return {
    width: box.clientWidth,
    height: box.clientHeight,
    font: theme.font,
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    showlegend: false,
    hoverlabel: { bgcolor: theme.wall, bordercolor: theme.grid, font: theme.font, align: "left" },
  };
}

export class Chart {
  constructor(box) {
    this.box = box;
    this.plot = element("div");
    this.overlay = document.createElementNS(SVG, "svg");
    this.overlay.classList.add("overlay");
    this.overlay.style.cssText = `left: ${MARGIN.l}px; top: ${MARGIN.t}px`;
    this.layers = {};
    box.replaceChildren(this.plot, this.overlay);
  }

  /** Layers pile up in the order of their first use. A name's first word is its CSS class. */
  layer(name) {
    if (!this.layers[name]) {
      this.layers[name] = this.overlay.appendChild(document.createElementNS(SVG, "path"));
      this.layers[name].setAttribute("class", name.split(" ")[0]);
    }
    return this.layers[name];
  }

  /** Of the plotting area, in pixels. */
  get size() {
    const { clientWidth, clientHeight } = this.box;
    return [clientWidth - MARGIN.l - MARGIN.r, clientHeight - MARGIN.t - MARGIN.b];
  }

  /** Each axis is a Plotly axis with a range. */
  frame(axes, { theme, config }, traces = []) {
    const [xaxis, yaxis] = axes.map((axis) => ({
      gridcolor: theme.wall,
      zeroline: false,
      fixedrange: true,
      exponentformat: "B",
      minorloglabels: "complete",
      ...axis,
      title: { ...axis.title, standoff: 6 },
    }));
    const layout = { ...baseLayout(this.box, theme), margin: MARGIN, xaxis, yaxis };
    [this.axes, this.area] = [axes, this.size];
    this.overlay.setAttribute("width", Math.max(this.area[0], 0));
    this.overlay.setAttribute("height", Math.max(this.area[1], 0));
    Plotly.react(this.plot, traces, layout, config);
  }

  pixel(point) {
    return this.axes.map(({ type, range: [low, high] }, index) => {
      const value = type === "log" ? Math.log10(point[index]) : point[index];
      const share = (value - low) / (high - low);
      return clamp((index ? 1 - share : share) * this.area[index], -FAR, FAR).toFixed(2);
    });
  }

  /** Each line is a list of [x, y]. A line of one point is a dot. */
  draw(name, lines) {
    const pieces = lines.map((line) => `M${line.map((point) => this.pixel(point)).join("L")}h0`);
    this.layer(name).setAttribute("d", pieces.join(""));
  }

  mark(point) {
    this.draw("halo", [[point]]);
    this.draw("marker", [[point]]);
  }
}
