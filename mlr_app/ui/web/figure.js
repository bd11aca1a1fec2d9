// Draws a Plotly figure in the page's colours, at the size of its box.

import { Plotly, themeOf } from "./plotly.js";

const CORNERS = "M1 1h5v2H3v3H1zM15 1v5h-2V3h-3V1zM15 15h-5v-2h3v-3h2zM1 15v-5h2v3h3v2z";
const FULL_SCREEN = {
  name: "Full screen",
  icon: { width: 16, height: 16, path: CORNERS },
  click: (plot) =>
    document.fullscreenElement ? document.exitFullscreen() : plot.parentElement.requestFullscreen(),
};
const TOOLBAR = [["toImage", "zoom2d", "pan2d", "resetScale2d", FULL_SCREEN]];

const views = new WeakMap();

/** Streamlit calls this whenever the data or the theme changes. */
export default function render({ parentElement, data }) {
  const box = parentElement.querySelector(".figure");
  if (!views.has(box)) views.set(box, new FigureView(box));
  const view = views.get(box);
  view.draw(data);
  return () => view.destroy();
}

class FigureView {
  constructor(box) {
    [this.box, this.plot] = [box, box.firstElementChild];
    this.resizes = new ResizeObserver(() => this.draw(this.data));
    this.resizes.observe(box);
  }

  /** Only when something has changed, so that a rerun costs nothing and keeps the zoom. */
  draw(data) {
    this.data = data;
    this.box.style.height = `${data.height}px`;
    const { clientWidth: width, clientHeight: height } = this.box;
    const theme = themeOf(this.box);
    const look = JSON.stringify([theme, width, height]);
    if (!width || (look === this.look && data.figure === this.figure)) return;
    [this.look, this.figure] = [look, data.figure];
    const { data: traces, layout } = JSON.parse(data.figure);
    Object.assign(layout, { width, height, template: templateOf(theme) });
    Plotly.react(this.plot, traces, layout, { ...data.config, modeBarButtons: TOOLBAR });
  }

  destroy() {
    this.resizes.disconnect();
    Plotly.purge(this.plot);
    views.delete(this.box);
  }
}

function templateOf({ font, grid, wall, paper }) {
  const axis = { gridcolor: grid, linecolor: grid, zerolinecolor: grid, title: { standoff: 10 } };
  return {
    layout: {
      font,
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
