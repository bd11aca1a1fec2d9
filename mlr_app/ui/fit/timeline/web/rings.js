// What every map of the loss has: its contours, and axes named after two coefficients.

import { magnification } from "./chart.js";
import { dot } from "./runs.js";
import { chartText, shortened } from "./text.js";

export const TURN = Array.from({ length: 97 }, (_, index) => (index * Math.PI) / 48);
const LETTER = 6.6; // pixels

/** `ellipse` takes the unit circle to a contour about the origin. */
export function ring(centre, ellipse, radius, angles = TURN) {
  return angles.map((angle) => {
    const spoke = [radius * Math.cos(angle), radius * Math.sin(angle)];
    return ellipse.map((row, axis) => centre[axis] + dot(row, spoke));
  });
}

/** The inner ones are filled thinly, so that the map is darkest where the loss is least. */
export function drawRings(chart, centre, ellipse, radii) {
  radii.forEach((radius, index) => chart.draw(`ring ${index}`, [ring(centre, ellipse, radius)]));
}

export function frameMap(chart, names, centre, halves, look) {
  const letters = chart.size.map((length) => (length + 20) / LETTER / magnification(chart.box));
  const axes = halves.map((half, axis) => ({
    title: { text: chartText(shortened(names[axis], letters[axis])) },
    range: [centre[axis] - half, centre[axis] + half],
    showgrid: false,
    nticks: 6,
  }));
  chart.frame(axes, look);
}
