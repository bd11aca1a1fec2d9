// Where the fitted surface stands: its vertices, its wires, and the sticks down to it.

import { clamp, dot, rowsOf } from "./runs.js";

export class Surface {
  constructor(scene) {
    this.scene = scene;
    this.basis = rowsOf(scene.basis);
    this.stickBasis = scene.sticks ? rowsOf(scene.sticks.basis) : [];
  }

  /** A diverged surface is all but a wall. It is eased to one that WebGL's numbers can hold. */
  heights(shape, basis = this.basis) {
    const [heights, [low, high]] = [basis.map((row) => dot(row, shape)), this.scene.heights];
    const gaps = heights.map((height) => Math.abs(height - low)).sort((a, b) => a - b);
    const [typical, far] = [gaps[gaps.length >> 1], 100 * (high - low)];
    const ease = (height) => (typical > far ? low + ((height - low) / typical) * far : height);
    return heights.map((height) => clamp(ease(height), low - 100 * far, high + 100 * far));
  }

  vertices(shape) {
    const floor = (at) => this.scene.vertices.map((column) => column[at]);
    return this.heights(shape).map((height, at) => [...floor(at), height]);
  }

  wires(shape) {
    const vertices = this.vertices(shape);
    return this.scene.wires.map((wire) => wire.map((at) => vertices[at]));
  }

  sticks(shape) {
    return this.heights(shape, this.stickBasis).map((foot, row) => {
      const tip = this.scene.sticks.tips.map((column) => column[row]);
      return [tip, tip.with(-1, foot)];
    });
  }

  /** Where it has gone, if none of it is in sight. */
  notice(shape) {
    const [heights, [low, high]] = [this.heights(shape), this.scene.heights];
    if (heights.every((height) => height < low)) return "The fit is below the picture";
    return heights.every((height) => height > high) ? "The fit is above the picture" : "";
  }

  get axes() {
    const { axes, heights } = this.scene;
    return structuredClone([...axes.slice(0, -1), { ...axes.at(-1), range: heights }]);
  }

  pointTraces(type, magnify) {
    const { groups, hover } = this.scene;
    const count = groups.reduce((sum, group) => sum + group.details.length, 0);
    const size = magnify * (count > 600 ? 2.2 : count > 60 ? 3.6 : 5);
    return groups.map(({ places: [x, y, z], details, colour, scale, shades, symbol }) => {
      const marker = { size, symbol, color: shades ?? colour, line: { width: 0 } };
      const colorscale = scale?.map((each, at) => [at / 2, each]);
      if (scale) Object.assign(marker, { colorscale, cmin: -1, cmax: 1 });
      return { type, mode: "markers", x, y, z, marker, customdata: details, hovertemplate: hover };
    });
  }
}
