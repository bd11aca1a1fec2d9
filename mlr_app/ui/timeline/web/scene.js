// The rows and the fitted surface: a plane in 3D, or a line when there is one feature.

import { baseLayout, Chart, Plotly } from "./chart.js";
import { clamp, heightsOf, rowsOf } from "./runs.js";
import { element, fillLegend } from "./text.js";

// Outside the view, so that it outlives a change of page.
let camera = { eye: { x: -1.05, y: -1.6, z: 0.5 }, center: { x: 0, y: 0, z: -0.13 } };

export class SceneView {
  constructor(panel) {
    this.panel = panel;
    this.flat = new Chart(panel.querySelector(".flat"), ["sticks", "optimum", "line"]);
    this.solid = panel.querySelector(".solid").appendChild(element("div"));
    // Redrawing would cancel a turn of the camera, so the surface waits for the release.
    this.solid.addEventListener("pointerdown", () => (this.isHeld = true), true);
  }

  setScene(scene, look) {
    this.scene = scene;
    this.basis = rowsOf(scene.basis);
    this.stickBasis = scene.sticks && rowsOf(scene.sticks.basis);
    this.drawnShape = null;
    this.flat.box.hidden = Boolean(scene.triangles);
    this.solid.parentElement.hidden = !scene.triangles;
    this.panel.querySelector("figcaption").textContent = scene.caption;
    fillLegend(this.panel.querySelector(".legend"), [
      ["var(--fit)", "fit"],
      ...(scene.ghost ? [["var(--optimum)", "exact least squares"]] : []),
      ...scene.groups.map(({ name, colour, scale }) => [
        scale ? `linear-gradient(90deg, ${scale})` : colour,
        name,
      ]),
    ]);
    const axes = [...scene.axes.slice(0, -1), { ...scene.axes.at(-1), range: scene.heights }];
    if (scene.triangles) return this.buildSolid(axes, look);
    this.flat.frame(axes, look, this.pointTraces("scatter", 1.8));
    this.flat.draw("optimum", scene.ghost ? this.wires(scene.ghost) : []);
  }

  buildSolid(axes, { theme, config, colours }) {
    const { vertices: [x, y], triangles: [i, j, k], ghost, sticks, heights } = this.scene;
    const line = (lines, color, width) => ({
      type: "scatter3d", mode: "lines", hoverinfo: "skip", line: { color, width }, ...joined(lines),
    });
    const traces = [
      {
        type: "mesh3d", x, y, z: x.map(() => heights[0]), i, j, k,
        color: colours.fit, opacity: 0.55, hoverinfo: "skip",
        lighting: { ambient: 0.85, diffuse: 0.35, specular: 0, facenormalsepsilon: 0, vertexnormalsepsilon: 0 },
      },
      ...(sticks ? [line([], colours.crawls, 2)] : []),
      ...(ghost ? [line(this.wires(ghost), colours.optimum, 2)] : []),
      ...this.pointTraces("scatter3d", 1),
    ];
    const [xaxis, yaxis, zaxis] = axes.map((axis) => ({
      gridcolor: theme.grid, backgroundcolor: theme.wall, showbackground: true,
      zeroline: false, showspikes: false, nticks: 6, tickfont: { size: 11 }, ...axis,
    }));
    const aspectratio = { x: 1.15, y: 1.15, z: 0.85 };
    const layout = {
      ...baseLayout(this.solid.parentElement, theme),
      margin: { l: 0, r: 0, t: 0, b: 0 },
      scene: { xaxis, yaxis, zaxis, aspectratio, camera },
    };
    const isNew = !this.solid.on;
    Plotly.react(this.solid, traces, layout, { ...config, displayModeBar: false });
    if (isNew) this.solid.on("plotly_relayout", (change) => (camera = change["scene.camera"] ?? camera));
  }

  pointTraces(type, magnify) {
    const count = this.scene.groups.reduce((sum, group) => sum + group.details.length, 0);
    const size = magnify * (count > 600 ? 2.2 : count > 60 ? 3.6 : 5);
    return this.scene.groups.map(({ places: [x, y, z], details, colour, scale, shades, open }) => ({
      type, mode: "markers", x, y, z, customdata: details, hovertemplate: this.scene.hover,
      marker: {
        size, symbol: open ? "diamond" : "circle", color: shades ?? colour, line: { width: 0 },
        ...(scale && { cmin: -1, cmax: 1, colorscale: scale.map((each, at) => [at / 2, each]) }),
      },
    }));
  }

  /** Kept within reach of the graphics card's numbers. The axes cut it off long before. */
  heights(basis, shape) {
    const [low, high] = this.scene.heights;
    const far = (high - low) * 1e4;
    return heightsOf(basis, shape).map((height) => clamp(height, low - far, high + far));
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
    this.shape = shape;
    if (this.isHeld || this.drawnShape?.every((value, at) => value === shape[at])) return;
    this.drawnShape = shape;
    if (!this.scene.triangles) {
      this.flat.draw("line", this.wires(shape));
      return this.flat.draw("sticks", this.sticks(shape));
    }
    const surface = this.heights(this.basis, shape);
    if (!this.scene.sticks) return Plotly.restyle(this.solid, { z: [surface] }, [0]);
    const { x, y, z } = joined(this.sticks(shape));
    const [across, along] = this.scene.vertices;
    Plotly.restyle(this.solid, { x: [across, x], y: [along, y], z: [surface, z] }, [0, 1]);
  }

  release() {
    if (!this.isHeld) return;
    // After Plotly has taken in where the turn ended.
    setTimeout(() => {
      this.isHeld = false;
      this.show(this.shape);
    });
  }

  destroy() {
    Plotly.purge(this.solid);
  }
}

/** Many lines as one trace's coordinates, with a break after each. */
function joined(lines) {
  const points = lines.flatMap((line) => [...line, [null, null, null]]);
  const [x, y, z] = [0, 1, 2].map((axis) => points.map((point) => point[axis]));
  return { x, y, z };
}
