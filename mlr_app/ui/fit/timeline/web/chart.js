// Plotly draws the axes and what stands still. What moves is an SVG on top, which is far quicker.

import { Plotly } from "../../../web/plotly.js";
import { clamp } from "./runs.js";
import { element } from "./text.js";

const SVG = "http://www.w3.org/2000/svg";
const MARGIN = { l: 62, r: 8, t: 6, b: 36 }; // at the usual size of the font
const FAR = 1e5; // pixels: browsers give up on paths that go much further

/** Letters grow in full screen, for the back of the room. */
export function magnification(box) {
  return box.closest(":fullscreen") ? 1.5 : 1;
}

export function baseLayout(box, theme) {
  const font = { ...theme.font, size: theme.font.size * magnification(box) };
  return {
    width: box.clientWidth,
    height: box.clientHeight,
    font,
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    showlegend: false,
    hoverlabel: { bgcolor: theme.wall, bordercolor: theme.grid, font, align: "left" },
  };
}

/** Lines of pixels, in layers that pile up in the order of their first use. */
export class Drawing {
  constructor(box) {
    this.svg = box.appendChild(document.createElementNS(SVG, "svg"));
    this.svg.classList.add("overlay");
    this.layers = {};
  }

  cover(left, top, width, height) {
    Object.assign(this.svg.style, { left: `${left}px`, top: `${top}px` });
    this.svg.setAttribute("width", Math.max(width, 0));
    this.svg.setAttribute("height", Math.max(height, 0));
  }

  /** A name's first word is its CSS class. */
  layer(name, tag = "path") {
    if (!this.layers[name]) {
      this.layers[name] = this.svg.appendChild(document.createElementNS(SVG, tag));
      this.layers[name].setAttribute("class", name.split(" ")[0]);
    }
    return this.layers[name];
  }

  /** Each line is a list of [x, y]. A line of one point is a dot. */
  draw(name, lines, colour = "") {
    const written = (pixel) => pixel.map((each) => clamp(each, -FAR, FAR).toFixed(2));
    const pieces = lines.map((line) => `M${line.map(written).join("L")}h0`);
    this.layer(name).setAttribute("d", pieces.join(""));
    this.layer(name).style.stroke = colour;
  }

  write(name, text, [x, y]) {
    const label = Object.assign(this.layer(name, "text"), { textContent: text });
    label.setAttribute("x", x);
    label.setAttribute("y", y);
  }

  clear() {
    this.svg.replaceChildren();
    this.layers = {};
  }
}

export class Chart {
  constructor(box) {
    this.box = box;
    this.plot = box.appendChild(element("div"));
    this.drawing = new Drawing(box);
  }

  get margin() {
    const grown = Object.entries(MARGIN).map(([side, at]) => [side, at * magnification(this.box)]);
    return Object.fromEntries(grown);
  }

  /** Of the plotting area, in pixels. */
  get size() {
    const [{ clientWidth, clientHeight }, { l, r, t, b }] = [this.box, this.margin];
    return [clientWidth - l - r, clientHeight - t - b];
  }

  /** Each axis is a Plotly axis with a range. Without traces, an unchanged frame is left alone. */
  frame(axes, { theme, config }, traces) {
    const layout = { ...baseLayout(this.box, theme), margin: this.margin, dragmode: false };
    [layout.xaxis, layout.yaxis] = axes.map((axis) => ({
      gridcolor: theme.wall,
      zeroline: false,
      fixedrange: true,
      exponentformat: "B",
      minorloglabels: "complete",
      ...axis,
      title: { ...axis.title, font: layout.font, standoff: 7 },
    }));
    const framed = JSON.stringify(layout);
    if (framed === this.framed && !traces) return;
    [this.framed, this.axes, this.area] = [framed, axes, this.size];
    this.corner = [layout.margin.l, layout.margin.t];
    this.drawing.cover(...this.corner, ...this.area);
    Plotly.react(this.plot, traces ?? [], layout, { ...config, staticPlot: !traces });
  }

  /** How far along each axis a point is, from 0 to 1 if it is in sight. */
  shares(point) {
    return this.axes.map(({ type, range: [low, high] }, axis) => {
      const value = type === "log" ? Math.log10(point[axis]) : point[axis];
      return (value - low) / (high - low);
    });
  }

  holds(point) {
    return this.shares(point).every((share) => share >= 0 && share <= 1);
  }

  pixel(point) {
    const [across, up] = this.shares(point);
    return [across * this.area[0], (1 - up) * this.area[1]];
  }

  /** The nearest pixel that is in sight. */
  pinned(point, inset = 0) {
    return this.pixel(point).map((each, axis) => clamp(each, inset, this.area[axis] - inset));
  }

  /** The same, measured from the corner of the box. */
  pixelInBox(point) {
    return this.pinned(point).map((each, axis) => each + this.corner[axis]);
  }

  /** The point under a place in the window, on linear axes. */
  pointAt([x, y]) {
    const { left, bottom } = this.drawing.svg.getBoundingClientRect();
    const shares = [(x - left) / this.area[0], (bottom - y) / this.area[1]];
    return this.axes.map(({ range: [low, high] }, axis) => low + shares[axis] * (high - low));
  }

  /** The nearest point that is well inside, with no more digits than a pixel can tell. */
  within(point) {
    return this.axes.map(({ range: [low, high] }, axis) => {
      const margin = 0.03 * (high - low);
      const digit = 10 ** Math.floor(Math.log10((high - low) / this.area[axis]));
      return Math.round(clamp(point[axis], low + margin, high - margin) / digit) * digit;
    });
  }

  draw(name, lines, colour) {
    const pixels = lines.map((line) => line.map((point) => this.pixel(point)));
    this.drawing.draw(name, pixels, colour);
  }

  /** A point that is out of sight is marked at the edge; a lost one, in the colour of trouble. */
  mark(point, isLost = !this.holds(point)) {
    const dot = [[isLost || !this.holds(point) ? this.pinned(point, 6) : this.pixel(point)]];
    this.drawing.draw("halo", dot);
    this.drawing.draw("marker", dot, isLost ? "var(--diverges)" : "");
  }
}
