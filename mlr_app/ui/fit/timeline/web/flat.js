// The rows and the line of one feature. Without WebGL, also a plane as it is seen from the side.

import { Chart } from "./chart.js";

export class FlatView {
  constructor(box) {
    this.box = box;
    this.chart = new Chart(box);
  }

  build(surface, shape, look) {
    const { triangles, ghost } = surface.scene;
    let axes = fromTheSide(surface.axes);
    // The text of a 3D scene's axes is not escaped for entities, which only 2D charts read.
    if (triangles) axes = JSON.parse(JSON.stringify(axes).replaceAll("&", "&amp;"));
    this.surface = surface;
    const points = surface.pointTraces("scatter", 1.8);
    this.chart.frame(axes, look, points.map(({ y, z, ...trace }) => ({ ...trace, y: z ?? y })));
    this.chart.draw("optimum", ghost ? this.wires(ghost) : []);
  }

  /** Those along the first feature. The others would be seen end on. */
  wires(shape) {
    const along = this.surface.wires(shape).filter((wire) => wire[0][0] !== wire.at(-1)[0]);
    return along.map((wire) => wire.map(fromTheSide));
  }

  show(shape) {
    this.chart.draw("sticks", this.surface.sticks(shape).map((stick) => stick.map(fromTheSide)));
    this.chart.draw("line", this.wires(shape));
  }

  pixelInBox(point) {
    return this.chart.pixelInBox(fromTheSide(point));
  }
}

function fromTheSide(coordinates) {
  return [coordinates[0], coordinates.at(-1)];
}
