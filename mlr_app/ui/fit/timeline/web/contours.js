// The path across the contours of the loss, whose centre is the optimum. A press moves the start.

import { Chart } from "./chart.js";
import { grip, onDrag, placeOf, put } from "./drag.js";
import { drawRings, frameMap } from "./rings.js";

const ZOOM_STEP = 1.5; // coarse, so that the view seldom jumps
const MOST_ZOOMS = 3; // to hold a whole path. Its start is held however far away it is
const MOST_STRETCH = 12; // how far one axis is widened so that both have the same scale
const FARTHEST = 300;
const FOOTPRINTS = 60;

export class ContourView {
  /** `preview` gets each place to which the start is dragged, and `commit` the last. */
  constructor(box, { preview, commit }) {
    this.chart = new Chart(box);
    const move = (place) => preview((this.start = this.chart.within(this.chart.pointAt(place))));
    const release = () => {
      if (this.start) commit(this.start);
      this.start = null;
    };
    const isOnMap = (event) => this.chart.holds(this.chart.pointAt(placeOf(event)));
    this.grip = box.appendChild(grip("Start of the descent", { move, release }));
    onDrag(box, (event) => {
      this.isTouched = event.pointerType === "touch";
      if (this.isTouched || !isOnMap(event)) return null;
      move(placeOf(event));
      return { move, release };
    });
    // A finger that moves is scrolling the page, unless it is on the handle.
    box.onclick = (event) => {
      if (!this.isTouched || event.target === this.grip || !isOnMap(event)) return;
      move(placeOf(event));
      release();
    };
  }

  /** The axes stay as they are while a handle `isHeld`, and fit the kept runs if there are any. */
  setRun(frames, { contours, kept, look, isHeld }) {
    const { optimum, ellipse, radii, names, highestLoss } = contours;
    const [chart, paths] = [this.chart, kept.map((run) => placesOf(run.frames))];
    [this.frames, this.places] = [frames, placesOf(frames)];
    this.highestLoss = Math.max(highestLoss, frames[0].loss[0]);
    if (!isHeld) {
      const halves = this.halves(contours, kept.length ? paths : [this.places]);
      frameMap(chart, names, optimum, halves, look);
      chart.drawing.clear();
      drawRings(chart, optimum, ellipse, radii);
      chart.draw("target", [[optimum]]);
      paths.forEach((path, at) => chart.draw(`kept ${at}`, [this.near(path)], kept[at].colour));
    }
    chart.draw("ahead", [this.near(this.places)]);
    put(this.grip, chart.pixelInBox(this.places[0]));
  }

  halves({ optimum, ellipse }, paths) {
    const { size } = this.chart;
    const reach = optimum.map(
      (value, axis) => 1.25 * Math.max(Math.abs(value), 0.15 * Math.hypot(...ellipse[axis])),
    );
    const perPixel = Math.max(reach[0] / size[0], reach[1] / size[1]);
    const halves = reach.map((each, axis) => Math.min(perPixel * size[axis], each * MOST_STRETCH));
    const zoomsFor = (place) => {
      const gaps = halves.map((half, axis) => Math.abs(place[axis] - optimum[axis]) / half / 0.95);
      return Math.ceil(Math.log(Math.max(1, ...gaps)) / Math.log(ZOOM_STEP)) || 0;
    };
    const forPaths = Math.min(Math.max(...paths.flat().map(zoomsFor)), MOST_ZOOMS);
    const zooms = Math.max(forPaths, ...paths.map(([start]) => zoomsFor(start)));
    return halves.map((half) => half * ZOOM_STEP ** zooms);
  }

  /** A diverging path is followed until it is far out of sight. */
  near(path) {
    const isFar = (place) => !this.chart.shares(place).every((share) => Math.abs(share) < FARTHEST);
    const gone = path.findIndex(isFar);
    return gone < 0 ? path : path.slice(0, Math.max(gone, 1));
  }

  get track() {
    return this.places.map((place) => this.chart.shares(place));
  }

  /** Returns what must be said of the frame. */
  show(index) {
    const [travelled, place] = [this.near(this.places.slice(0, index + 1)), this.places[index]];
    const isOutside = !this.chart.holds(place);
    const isAbove = !(this.frames[index].loss[0] <= this.highestLoss);
    this.chart.draw("path", [travelled]);
    this.chart.draw("footprints", travelled.slice(0, FOOTPRINTS).map((each) => [each]));
    this.chart.mark(place, isOutside || isAbove);
    if (isOutside) return "Off the map";
    return isAbove ? "Far off in another coefficient" : "";
  }
}

function placesOf(frames) {
  return frames.map(({ place: [across, up] }) => [across, up]);
}
