// The path across the contours of the loss. The start is the origin, and the optimum the centre.

import { Chart } from "./chart.js";

const CIRCLE = Array.from({ length: 121 }, (_, index) => (index * Math.PI) / 60);
const ZOOMS = [1, 1.5, 2.25, 3.4]; // few, so that the view seldom jumps during a drag
const MOST_STRETCH = 12; // how far one axis is widened so that both have the same scale
const FARTHEST = 300;
const FOOTPRINTS = 60;

export class ContourView {
  constructor(panel) {
    this.chart = new Chart(panel.querySelector(".chart"));
    this.caption = panel.querySelector("figcaption");
  }

  setRun(frames, contours, look) {
    const { optimum, ellipses, caption } = contours;
    this.caption.textContent = caption;
    this.places = frames.map((frame) => frame.place);
    const { size } = this.chart;
    const reach = optimum.map(
      (value, axis) => 1.25 * Math.max(Math.abs(value), Math.hypot(...ellipses[1][axis])),
    );
    const perPixel = Math.max(reach[0] / size[0], reach[1] / size[1]);
    const halves = reach.map((each, axis) => Math.min(perPixel * size[axis], each * MOST_STRETCH));
    const holds = (zoom) => (place) =>
      place.every((value, axis) => Math.abs(value - optimum[axis]) < 0.95 * zoom * halves[axis]);
    const zoom = ZOOMS.find((each) => this.places.every(holds(each))) ?? ZOOMS.at(-1);

    const drawn = JSON.stringify([contours, look, size, zoom]);
    if (drawn !== this.drawn) this.drawMap(contours, halves.map((half) => half * zoom), look);
    this.drawn = drawn;
    // A diverging path is followed until it is far out of sight.
    this.places = this.places.filter(holds(FARTHEST));
    this.chart.draw("ahead", [this.places]);
  }

  drawMap({ titles, optimum, ellipses }, halves, look) {
    const axes = halves.map((half, axis) => ({
      title: { text: titles[axis] },
      range: [optimum[axis] - half, optimum[axis] + half],
      showgrid: false,
      nticks: 6,
    }));
    this.chart.frame(axes, look);
    ellipses.forEach((ellipse, index) => {
      const ring = CIRCLE.map((angle) =>
        ellipse.map(([a, b], axis) => optimum[axis] + a * Math.cos(angle) + b * Math.sin(angle)),
      );
      this.chart.draw(`ring ${index}`, [ring]);
    });
    this.chart.draw("target", [[optimum]]);
  }

  show(index) {
    const travelled = this.places.slice(0, index + 1);
    this.chart.draw("path", [travelled]);
    this.chart.draw("footprints", travelled.slice(0, FOOTPRINTS).map((place) => [place]));
    this.chart.mark(travelled.at(-1));
  }
}
