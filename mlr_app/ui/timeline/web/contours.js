// The path across the contours of the loss.

import { Chart } from "./chart.js";

const CIRCLE = Array.from({ length: 121 }, (_, index) => (index * Math.PI) / 60);
const MOST_STRETCH = 12; // how far one axis is widened so that both have the same scale

export class ContourView {
  constructor(panel) {
    const layers = ["ahead", "path", "footprints", "halo", "marker", "target"];
    this.chart = new Chart(panel.querySelector(".chart"), layers);
    this.rings = this.chart.overlay.insertBefore(
      document.createElementNS(this.chart.overlay.namespaceURI, "g"),
      this.chart.overlay.firstChild,
    );
    this.caption = panel.querySelector("figcaption");
  }

  /** The view holds the start and the optimum, and stays put whatever the run does. */
  setContours({ titles, optimum, ellipses, caption }, look) {
    this.caption.textContent = caption;
    const reach = optimum.map((value, axis) => {
      const ringReach = Math.hypot(...ellipses[2][axis]);
      return 1.25 * Math.max(Math.abs(value), ringReach);
    });
    const size = this.chart.size;
    const perPixel = Math.max(reach[0] / size[0], reach[1] / size[1]);
    const halves = reach.map((each, axis) => Math.min(perPixel * size[axis], each * MOST_STRETCH));
    const axes = halves.map((half, axis) => ({
      title: { text: titles[axis] },
      range: [optimum[axis] - half, optimum[axis] + half],
      showgrid: false,
      nticks: 6,
    }));
    this.chart.frame(axes, look);

    const rings = ellipses.map((ellipse) => {
      const ring = document.createElementNS(this.rings.namespaceURI, "path");
      const points = CIRCLE.map((angle) =>
        ellipse.map(([a, b], axis) => optimum[axis] + a * Math.cos(angle) + b * Math.sin(angle)),
      );
      ring.setAttribute("class", "ring");
      ring.setAttribute("d", this.chart.outline(points));
      return ring;
    });
    this.rings.replaceChildren(...rings);
    const [x, y] = this.chart.pixel(optimum);
    this.chart.layers.target.setAttribute("d", `M${x},${y}m-9,0a9,9 0 1 0 18,0a9,9 0 1 0 -18,0`);
  }

  setRun(frames) {
    this.places = frames.map((frame) => frame.place);
    this.chart.draw("ahead", [this.places]);
  }

  show(index) {
    const travelled = this.places.slice(0, index + 1);
    this.chart.draw("path", [travelled]);
    this.chart.draw("footprints", travelled.slice(0, 60).map((place) => [place]));
    this.chart.mark(travelled.at(-1));
  }
}
