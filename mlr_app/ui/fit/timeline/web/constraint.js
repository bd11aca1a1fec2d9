// A penalised fit: where a contour of the loss touches the shape of the slopes of equal penalty.

import { Chart } from "./chart.js";
import { drawRings, frameMap, ring } from "./rings.js";

const QUADRANTS = [[1, 1], [-1, 1], [-1, -1], [1, -1]];
const EMPTIEST = 3; // the view is kept until it is this many times too large

export class ConstraintView {
  constructor(box) {
    this.chart = new Chart(box);
  }

  /** `path` has the fit at every stop of the slider. */
  setRun([frame], { constraint, path, look }) {
    const { ellipse, radii, angles, names } = constraint;
    const [across, up, throughFit, throughOrigin] = frame.contours;
    const [chart, centre] = [this.chart, [across, up]];
    const needed = Math.max(Math.hypot(...centre), ...frame.edge) || 1;
    const suits = needed <= this.reach && needed > this.reach / EMPTIEST;
    if (!suits || `${names}` !== this.names) {
      [this.reach, this.middle] = [1.15 * needed, centre.map((value) => value / 5)];
    }
    this.names = `${names}`;
    const perPixel = (1.05 * this.reach) / Math.min(...chart.size);
    frameMap(chart, names, this.middle, chart.size.map((length) => perPixel * length), look);

    chart.drawing.clear();
    drawRings(chart, centre, ellipse, radii.map((radius) => radius * throughOrigin));
    const [[left, right], [bottom, top]] = chart.axes.map((axis) => axis.range);
    chart.draw("floor", [[[left, 0], [right, 0]], [[0, bottom], [0, top]]]);
    chart.draw("constraint", [outline(frame.edge, angles)]);
    chart.draw("touching", [ring(centre, ellipse, throughFit)]);
    chart.draw("path", [path.map(({ place }) => place)]);
    chart.draw("target", [[centre]]);
    chart.mark(frame.place);
  }

  show() {
    return "";
  }
}

/** The server gives one quadrant, and the others mirror it. */
function outline(reaches, angles) {
  const spoke = (angle, at) => [reaches[at] * Math.cos(angle), reaches[at] * Math.sin(angle)];
  const quarter = angles.map(spoke);
  return QUADRANTS.flatMap(([right, up]) =>
    (right === up ? quarter : quarter.toReversed()).map(([x, y]) => [right * x, up * y]),
  );
}
