// The rows and the fitted surface: a plane in 3D, or a line when there is one feature.
// Without WebGL the plane is seen from the side, as lines along the first feature.

import { Plotly } from "../../../web/plotly.js";
import { baseLayout, Chart } from "./chart.js";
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
    this.solid.addEventListener("webglcontextlost", () => this.rebuild(), { capture: true });
  }

  /**
   * Plotly's live scene, which is not public. `Plotly.restyle` would be, but it rebuilds every
   * trace, cancels a turn in progress and forgets the last notch of a zoom.
   */
  get live() {
    const scene = this.solid._fullLayout?.scene._scene;
    return scene?.traces && scene; // without WebGL it has none
  }

  get isSolid() {
    return Boolean(this.scene.triangles) && this.scene.id !== this.withoutWebGL;
  }

  /** A 3D scene is slow to build, so this does nothing unless something has changed. */
  setScene(scene, shape, look) {
    Object.assign(this, { scene, look });
    const box = this.isSolid ? this.solid.parentElement : this.flat.box;
    const state = () => JSON.stringify([scene.id, look, box.clientWidth, box.clientHeight]);
    if (state() === this.drawn) return;
    this.basis = rowsOf(scene.basis);
    this.stickBasis = scene.sticks && rowsOf(scene.sticks.basis);
    this.drawnShape = null;
    this.flat.box.hidden = this.isSolid;
    this.solid.parentElement.hidden = !this.isSolid;
    this.panel.querySelector(".no-webgl").hidden = scene.id !== this.withoutWebGL;
    this.panel.querySelector("figcaption").textContent = scene.caption;
    fillLegend(this.panel.querySelector(".legend"), [
      ["var(--fit)", "fit", this.isSolid ? "surface" : "wire"],
      ...(scene.ghost ? [["var(--optimum)", "exact least squares", "wire"]] : []),
      ...scene.groups.map(({ name, colour, scale, symbol }) =>
        scale ? [`linear-gradient(90deg, ${scale})`, name, "surface"] : [colour, name, symbol],
      ),
    ]);
    this.drawn = state();
    const axes = [...scene.axes.slice(0, -1), { ...scene.axes.at(-1), range: scene.heights }];
    if (!this.isSolid) return this.buildFlat(axes, look);
    const built = this.buildSolid(axes, shape, look);
    if (this.live) return;
    // Plotly found no WebGL. It may yet come back, so the next scene tries again.
    built.then(Plotly.purge);
    [this.withoutWebGL, this.drawn] = [scene.id, null];
    this.setScene(scene, shape, look);
  }

  /** A browser takes a context away when its graphics driver restarts, or it has too many. */
  rebuild() {
    const shape = this.drawnShape;
    this.destroy();
    this.drawn = null;
    this.setScene(this.scene, shape, this.look);
    this.show(shape);
  }

  buildFlat(axes, look) {
    const { triangles, ghost } = this.scene;
    // The text of a 3D scene's axes is not escaped for entities, which only 2D charts read.
    if (triangles) axes = JSON.parse(JSON.stringify(axes).replaceAll("&", "&amp;"));
    const points = this.pointTraces("scatter", 1.8);
    const traces = points.map(({ y, z, ...trace }) => ({ ...trace, y: z ?? y }));
    this.flat.frame(fromTheSide(axes), look, traces);
    this.flat.draw("optimum", ghost ? this.sideWires(ghost) : []);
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
    const built = Plotly.react(this.solid, traces, layout, config);
    if (this.live) {
      // The pointer passes through the surface, so that the points beneath it can be hovered too.
      this.live.traces[this.solid._fullData[0].uid].mesh.drawPick = () => {};
      // Plotly would wait for ever for a lost context, as it never asks for it back.
      this.live.glplot.oncontextloss = null;
    }
    return built;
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

  /** Those along the first feature. The others would be seen end on. */
  sideWires(shape) {
    const along = this.wires(shape).filter((wire) => wire[0][0] !== wire.at(-1)[0]);
    return along.map((wire) => wire.map(fromTheSide));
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
    if (!this.isSolid) {
      this.flat.draw("sticks", this.sticks(shape).map((stick) => stick.map(fromTheSide)));
      return this.flat.draw("line", this.sideWires(shape));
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

function fromTheSide(coordinates) {
  return [coordinates[0], coordinates.at(-1)];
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
