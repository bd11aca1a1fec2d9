// The rows and the fitted surface: a plane in 3D, or a line when there is one feature.

import { baseLayout, Chart, Plotly } from "./chart.js";
import { clamp, heightsOf, rowsOf } from "./runs.js";
import { element, fillLegend } from "./text.js";

const PLAIN_AXIS = { zeroline: false, showspikes: false, nticks: 6, tickfont: { size: 11 } };
const LIGHTING = { ambient: 0.85, diffuse: 0.35, specular: 0, vertexnormalsepsilon: 0 };

// Outside the view, so that it outlives a change of page.
let camera = { eye: { x: -0.95, y: -1.7, z: 0.32 }, center: { x: 0, y: 0, z: -0.17 } };

export class SceneView {
  constructor(panel) {
    this.panel = panel;
    this.flat = new Chart(panel.querySelector(".flat"));
    this.solid = panel.querySelector(".solid").appendChild(element("div"));
  }

  /**
   * Plotly's live scene, which is not public. `Plotly.restyle` would be, but it rebuilds every
   * trace, cancels a turn in progress and forgets the last notch of a zoom.
   */
  get live() {
    return this.solid._fullLayout?.scene._scene;
  }

  /** A 3D scene is slow to build, so this does nothing unless something has changed. */
  setScene(scene, shape, look) {
    const box = scene.triangles ? this.solid.parentElement : this.flat.box;
    const state = () => JSON.stringify([scene.id, look, box.clientWidth, box.clientHeight]);
    if (state() === this.drawn) return;
    this.scene = scene;
    this.basis = rowsOf(scene.basis);
    this.stickBasis = scene.sticks && rowsOf(scene.sticks.basis);
    this.drawnShape = null;
    this.flat.box.hidden = Boolean(scene.triangles);
    this.solid.parentElement.hidden = !scene.triangles;
    this.panel.querySelector("figcaption").textContent = scene.caption;
    fillLegend(this.panel.querySelector(".legend"), [
      ["var(--fit)", "fit", scene.triangles ? "surface" : "wire"],
      ...(scene.ghost ? [["var(--optimum)", "exact least squares", "wire"]] : []),
      ...scene.groups.map(({ name, colour, scale, symbol }) =>
        scale ? [`linear-gradient(90deg, ${scale})`, name, "surface"] : [colour, name, symbol],
      ),
    ]);
    this.drawn = state();
    const axes = [...scene.axes.slice(0, -1), { ...scene.axes.at(-1), range: scene.heights }];
    if (scene.triangles) return this.buildSolid(axes, shape, look);
    this.flat.frame(axes, look, this.pointTraces("scatter", 1.8));
    this.flat.draw("optimum", scene.ghost ? this.wires(scene.ghost) : []);
  }

  buildSolid(axes, shape, { theme, config, colours }) {
    const { vertices, triangles, ghost, sticks } = this.scene;
    const [[x, y], [i, j, k]] = [vertices, triangles];
    const surface = { type: "mesh3d", x, y, z: this.heights(this.basis, shape), i, j, k };
    const traces = [
      { ...surface, color: colours.fit, opacity: 0.5, hoverinfo: "skip", lighting: LIGHTING },
      ...(sticks ? [lineTrace(this.sticks(shape), colours.crawls)] : []),
      ...(ghost ? [lineTrace(this.wires(ghost), colours.optimum)] : []),
      ...this.pointTraces("scatter3d", 1),
    ];
    const walls = { gridcolor: theme.grid, backgroundcolor: theme.wall, showbackground: true };
    const [xaxis, yaxis, zaxis] = axes.map((axis) => ({ ...walls, ...PLAIN_AXIS, ...axis }));
    const layout = baseLayout(this.solid.parentElement, theme);
    // The camera fits the box to the height, so a narrow view needs a smaller box.
    const fit = Math.min(1, layout.width / layout.height / 1.35);
    const aspectratio = { x: 1.15 * fit, y: 1.15 * fit, z: 0.85 * fit };
    camera = this.live?.getCamera() ?? camera;
    layout.scene = { xaxis, yaxis, zaxis, aspectratio, camera };
    layout.margin = { l: 0, r: 0, t: 0, b: 0 };
    Plotly.react(this.solid, traces, layout, config);
    // The pointer passes through the surface, so that the points beneath it can be hovered too.
    const mesh = this.live?.traces[this.solid._fullData[0].uid].mesh;
    if (mesh) mesh.drawPick = () => {};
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

  /** A diverged surface is all but a wall. It is eased to one that WebGL's numbers can hold. */
  heights(basis, shape) {
    const [heights, [low, high]] = [heightsOf(basis, shape), this.scene.heights];
    const gaps = heights.map((height) => Math.abs(height - low)).sort((a, b) => a - b);
    const [typical, far] = [gaps[gaps.length >> 1], 100 * (high - low)];
    const ease = (height) => (typical > far ? low + ((height - low) / typical) * far : height);
    return heights.map((height) => clamp(ease(height), low - 100 * far, high + 100 * far));
  }

  wires(shape) {
    const columns = [...this.scene.vertices, this.heights(this.basis, shape)];
    return this.scene.wires.map((wire) => wire.map((at) => columns.map((column) => column[at])));
  }

  sticks(shape) {
    return this.heights(this.stickBasis ?? [], shape).map((foot, row) => {
      const tip = this.scene.sticks.tips.map((column) => column[row]);
      return [tip, tip.with(-1, foot)];
    });
  }

  show(shape) {
    if (this.drawnShape?.every((value, at) => value === shape[at])) return;
    this.drawnShape = shape;
    if (!this.scene.triangles) {
      this.flat.draw("sticks", this.sticks(shape));
      return this.flat.draw("line", this.wires(shape));
    }
    this.move(0, { z: this.heights(this.basis, shape) });
    if (this.scene.sticks) this.move(1, joined(this.sticks(shape)));
  }

  move(index, coordinates) {
    Object.assign(this.solid.data[index], coordinates);
    const trace = Object.assign(this.solid._fullData[index], coordinates);
    this.live?.traces[trace.uid].update(trace);
  }

  destroy() {
    camera = this.live?.getCamera() ?? camera;
    Plotly.purge(this.solid);
  }
}

function lineTrace(lines, color) {
  const line = { color, width: 2 };
  return { type: "scatter3d", mode: "lines", hoverinfo: "skip", line, ...joined(lines) };
}

/** Many lines as one trace's coordinates, with a break after each. */
function joined(lines) {
  const points = lines.flatMap((line) => [...line, [null, null, null]]);
  const [x, y, z] = [0, 1, 2].map((axis) => points.map((point) => point[axis]));
  return { x, y, z };
}
