// Draws a Plotly figure in the page's colours, at the size of its box, and reports what is touched.

import { Plotly, themeOf } from "./plotly.js";

const CORNERS = "M1 1h5v2H3v3H1zM15 1v5h-2V3h-3V1zM15 15h-5v-2h3v-3h2zM1 15v-5h2v3h3v2z";
const FULL_SCREEN = {
  name: "Full screen",
  icon: { width: 16, height: 16, path: CORNERS },
  click: (plot) =>
    document.fullscreenElement ? document.exitFullscreen() : plot.parentElement.requestFullscreen(),
};
const TOOLBAR = [["toImage", "zoom2d", "pan2d", "resetScale2d", FULL_SCREEN]];

const TOOLBAR_HEIGHT = 24;
const ROWS = "rows"; // the `meta` of a trace whose `customdata` are lines of the file

const views = new WeakMap();

/** Streamlit calls this whenever the data or the theme changes. */
export default function render({ parentElement, data, setTriggerValue }) {
  const box = parentElement.querySelector(".figure");
  if (!views.has(box)) views.set(box, new FigureView(box));
  const view = views.get(box);
  view.send = setTriggerValue;
  view.draw(data);
  return () => view.destroy();
}

class FigureView {
  constructor(box) {
    [this.box, this.plot] = [box, box.firstElementChild];
    this.resizes = new ResizeObserver(() => this.draw(this.data));
    this.resizes.observe(box);
    [this.cursor, this.offer] = [box.querySelector(".cursor"), box.querySelector(".exclude")];
    this.listening = new AbortController();
    const until = { signal: this.listening.signal, capture: true };
    window.addEventListener("pointerdown", (event) => this.press(event), until);
    window.addEventListener("pointermove", (event) => this.dragged && this.drag(event), until);
    window.addEventListener("pointerup", (event) => this.dragged && this.drop(event), until);
    window.addEventListener("pointercancel", () => this.endDrag(), until);
    window.addEventListener("keydown", ({ key }) => key === "Escape" && this.withdraw(), until);
  }

  /** Only when something has changed, so that a rerun costs nothing and keeps the zoom. */
  draw(data) {
    this.data = data;
    this.box.style.height = `${data.height}px`;
    this.box.classList.toggle("pickable", data.pickable);
    const { clientWidth: width, clientHeight: height } = this.plot;
    const theme = themeOf(this.box);
    const look = JSON.stringify([theme, width, height]);
    if (!width || (look === this.look && data.figure === this.figure)) return;
    [this.look, this.figure] = [look, data.figure];
    const { data: traces, layout } = JSON.parse(data.figure);
    Object.assign(layout, { width, height, template: templateOf(theme) });
    // The toolbar would cover the highest points, which are the ones that get clicked.
    if (!data.pickable) layout.margin.t = Math.max(layout.margin.t, TOOLBAR_HEIGHT);
    const toolbar = data.pickable ? { displayModeBar: false } : { modeBarButtons: TOOLBAR };
    this.drawing = Plotly.react(this.plot, traces, layout, { ...data.config, ...toolbar });
    this.plot.removeAllListeners("plotly_click");
    this.plot.on("plotly_click", ({ points }) => this.offerToExclude(points[0]));
  }

  /** A click only offers, so that no row is lost by a slip. */
  offerToExclude({ data, customdata: line, bbox }) {
    if (data.meta !== ROWS) return;
    Object.assign(this.offer, { textContent: `Exclude line ${line}`, hidden: false });
    this.offer.onclick = () => {
      this.withdraw();
      this.send("excluded", line);
    };
    const { offsetWidth: width, offsetHeight: height } = this.offer;
    const left = clamp((bbox.x0 + bbox.x1 - width) / 2, 0, this.box.clientWidth - width);
    const top = bbox.y0 > height + 22 ? bbox.y0 - height - 22 : bbox.y1 + 22;
    Object.assign(this.offer.style, { left: `${left}px`, top: `${top}px` });
  }

  withdraw() {
    this.offer.hidden = true;
  }

  press(event) {
    if (event.target === this.offer) return;
    this.withdraw();
    const area = this.plot.querySelector(".nsewdrag");
    if (!this.data?.pickable || event.target !== area || event.button) return;
    this.dragged = area.getBoundingClientRect();
    this.drag(event);
  }

  /** Gives how far across the plot the pointer is, from 0 to 1. */
  drag({ clientX }) {
    const [area, box] = [this.dragged, this.box.getBoundingClientRect()];
    const x = clamp(clientX, area.left, area.right);
    const [left, top, height] = [x - box.left - 1, area.top - box.top, area.height];
    Object.assign(this.cursor.style, { left: `${left}px`, top: `${top}px`, height: `${height}px` });
    this.cursor.hidden = false;
    return (x - area.left) / area.width;
  }

  drop(event) {
    this.send("picked", this.drag(event));
    this.endDrag();
  }

  endDrag() {
    [this.dragged, this.cursor.hidden] = [null, true];
  }

  async destroy() {
    this.resizes.disconnect();
    this.listening.abort();
    views.delete(this.box);
    await this.drawing; // Plotly throws if a plot is purged while it is being drawn
    if (!views.has(this.box)) Plotly.purge(this.plot);
  }
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function templateOf({ font, grid, wall, paper }) {
  const axis = { gridcolor: grid, linecolor: grid, zerolinecolor: grid, title: { standoff: 10 } };
  return {
    // Plotly's own choice of ink for a cell ignores that the cell is translucent.
    data: { heatmap: [{ textfont: { color: font.color } }] },
    layout: {
      font,
      // A finger that passes over a chart is scrolling the page, until Zoom or Pan is pressed.
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
      paper_bgcolor: paper,
      plot_bgcolor: paper,
      hoverlabel: { bgcolor: wall, bordercolor: grid, font, align: "left" },
      legend: { bgcolor: "transparent" },
      modebar: { bgcolor: paper },
      xaxis: { ...axis, showgrid: false, ticklabelstandoff: 4 },
      yaxis: { ...axis, ticklabelstandoff: 4 },
    },
  };
}
