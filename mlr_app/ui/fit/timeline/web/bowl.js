// The contours lifted to their loss, with the path on the wall. It is SVG, so it needs no WebGL.

import { Drawing, magnification } from "./chart.js";
import { onDrag, placeOf } from "./drag.js";
import { ring, TURN } from "./rings.js";
import { clamp } from "./runs.js";
import { shortened } from "./text.js";

const LEVELS = 9;
const RIBS = TURN.filter((_, index) => index % 8 === 4);
const DEPTH = 1.25; // of the bowl, where its widest radius is 1
const WIDEST = 2.5; // the rim's radius, in radii of the furthest start
const MOST_STRETCH = 6;
const FOOTPRINTS = 60;

export class BowlView {
  constructor(box) {
    Object.assign(this, { box, drawing: new Drawing(box), turn: null, tilt: 0.42 });
    onDrag(box, (event) => {
      const [[fromX, fromY], { turn, tilt }] = [placeOf(event), this];
      const move = ([x, y]) => {
        this.turn = turn + (x - fromX) / 90;
        this.tilt = clamp(tilt + (y - fromY) / 160, 0, 1.5);
        this.setRun(this.frames, this.setting);
        this.show(this.index);
      };
      return { move, mayScroll: true };
    });
  }

  setRun(frames, setting) {
    const { contours, kept, isHeld } = setting;
    Object.assign(this, { frames, setting });
    if (!isHeld) this.measure(contours, kept.length ? kept.map((run) => run.frames) : [frames]);
    const { optimum, ellipse, names } = contours;
    const level = (radius, angles) =>
      ring(optimum, ellipse, radius, angles).map((place) => this.pixel([...place, radius ** 2]));
    const radii = Array.from({ length: LEVELS + 1 }, (_, at) => (this.rim * at) / LEVELS);

    this.drawing.clear();
    this.drawing.cover(0, 0, this.box.clientWidth, this.box.clientHeight);
    this.drawFloor(names);
    radii.slice(1).forEach((radius, at) => this.drawing.draw(`ring ${at}`, [level(radius)]));
    const ribs = RIBS.map((angle) => radii.flatMap((radius) => level(radius, [angle])));
    this.drawing.draw("ribs", ribs);
    this.drawing.draw("target", [level(0, [0])]);
    kept.forEach((run, at) => this.drawing.draw(`kept ${at}`, [this.path(run.frames)], run.colour));
    this.drawing.draw("ahead", [this.path(frames)]);
  }

  /** How wide the bowl must be to hold these runs, and how each coefficient is scaled. */
  measure({ optimum, ellipse }, runs) {
    const radius = (frames) => Math.sqrt(Math.max(...frames.map(({ place }) => place[2] || 0)));
    const start = Math.max(radius(runs.map(([first]) => first)), 0.3);
    this.rim = 1.12 * clamp(radius(runs.flat()), start, WIDEST * start);
    const widths = ellipse.map((row) => this.rim * Math.hypot(...row));
    this.units = widths.map((width) => Math.min(Math.max(...widths), width * MOST_STRETCH));
    this.optimum = optimum;
    // At first the start is at the left, a little to the back, so that the path is seen side on.
    const [across, up] = this.scaled(runs[0][0].place);
    this.turn ??= 0.85 * Math.PI - Math.atan2(up, across);
  }

  scaled([across, up, height]) {
    const [x, y] = [across, up].map((each, axis) => (each - this.optimum[axis]) / this.units[axis]);
    return [x, y, (DEPTH * height) / this.rim ** 2];
  }

  pixel(place) {
    return this.projected(this.scaled(place));
  }

  projected([x, y, z]) {
    const [{ clientWidth: width, clientHeight: height }, { turn, tilt }] = [this.box, this];
    const right = x * Math.cos(turn) - y * Math.sin(turn);
    const back = x * Math.sin(turn) + y * Math.cos(turn);
    const up = (z - DEPTH / 2) * Math.cos(tilt) + back * Math.sin(tilt);
    const tall = height / (DEPTH * Math.cos(tilt) + 2.5 * Math.sin(tilt) + 0.1);
    const wide = Math.min(width / 3, 2.3 * tall);
    return [width / 2 + right * wide, height / 2 - up * Math.min(tall, wide)];
  }

  /** The two coefficients' axes, crossing under the optimum. Each is named at its nearer end. */
  drawFloor(names) {
    const letters = this.box.clientWidth / 22 / magnification(this.box);
    [[1, 0, 0], [0, 1, 0]].forEach((end, axis) => {
      const ends = [end, end.map((each) => -each)].map((each) => this.projected(each));
      const [x, y] = ends[0][1] > ends[1][1] ? ends[0] : ends[1];
      this.drawing.draw(`floor ${axis}`, [ends]);
      this.drawing.write(`label ${axis}`, shortened(names[axis], letters), [x, y + 12]);
    });
  }

  /** Until it is far above the rim. */
  path(frames) {
    const gone = frames.findIndex(({ place }) => !(place[2] < 100 * this.rim ** 2));
    return frames.slice(0, gone + 1 || Infinity).map(({ place }) => this.pixel(place));
  }

  get track() {
    return this.frames.map(({ place }) => this.scaled(place).map((each) => (each + 1) / 2.25));
  }

  /** Returns what must be said of the frame. */
  show(index) {
    this.index = index;
    const travelled = this.path(this.frames.slice(0, index + 1));
    const isInside = this.frames[index].place[2] <= this.rim ** 2;
    const marker = isInside ? [[travelled.at(-1)]] : [];
    this.drawing.draw("path", [travelled]);
    this.drawing.draw("footprints", travelled.slice(0, FOOTPRINTS).map((pixel) => [pixel]));
    this.drawing.draw("halo", marker);
    this.drawing.draw("marker", marker);
    return isInside ? "" : "Out of the bowl";
  }
}
