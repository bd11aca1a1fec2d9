// The rows and the fitted surface in 3D, drawn by Plotly with WebGL.

import { Plotly } from "../../../web/plotly.js";
import { baseLayout } from "./chart.js";
import { dot } from "./runs.js";
import { chartText, element } from "./text.js";

const PLAIN_AXIS = { zeroline: false, showspikes: false, nticks: 6 };
const LIGHTING = { ambient: 0.85, diffuse: 0.35, specular: 0, vertexnormalsepsilon: 0 };
const HOME = {
  eye: { x: -0.95, y: -1.7, z: 0.32 },
  center: { x: 0, y: 0, z: -0.17 },
  up: { x: 0, y: 0, z: 1 },
};
const NARROW = 440; // pixels: there is then no room beside the vertical axis
const ROOMY = 320; // pixels of height: in fewer, the titles below need a larger share
const LONGEST_UPRIGHT = 14; // letters

// Outside the view, so that they outlive a change of page.
let [camera, subject] = [HOME, null];

export class SolidView {
  constructor(box, { onLost, onTurn }) {
    Object.assign(this, { box, onTurn });
    this.plot = box.insertBefore(element("div"), box.firstChild);
    this.plot.addEventListener("webglcontextlost", onLost, { capture: true });
    // A wheel that passes over the scene is scrolling the page.
    const zooms = (event) => event.ctrlKey || event.metaKey || document.fullscreenElement;
    box.addEventListener("wheel", (event) => zooms(event) || event.stopPropagation(), true);
    // So is a finger, until it has tapped the scene.
    box.querySelector(".shield").onclick = () => box.classList.add("turning");
    this.leave = ({ target }) => box.contains(target) || box.classList.remove("turning");
    document.addEventListener("pointerdown", this.leave);
  }

  /**
   * Plotly's live scene, which is not public. `Plotly.restyle` would be, but it rebuilds every
   * trace, cancels a turn in progress and forgets the last notch of a zoom.
   */
  get live() {
    const scene = this.plot._fullLayout?.scene._scene;
    return scene?.traces && scene; // without WebGL it has none
  }

  build(surface, shape, look) {
    Object.assign(this, { surface, look });
    camera = look.subject === subject ? (this.live?.getCamera() ?? camera) : HOME;
    subject = look.subject;
    const { data, layout } = this.figure(shape);
    this.built = Plotly.react(this.plot, data, layout, look.config);
    if (!this.live) return this.purge();
    const { glplot, traces } = this.live;
    // The pointer passes through the surface, so that the points beneath it can be hovered too.
    traces[this.plot._fullData[0].uid].mesh.drawPick = () => {};
    // Plotly would wait for ever for a lost context, as it never asks for it back.
    glplot.oncontextloss = null;
    glplot.onrender = () => {
      this.live?.render();
      this.onTurn();
    };
  }

  figure(shape) {
    const [{ surface }, { theme, colours }] = [this, this.look];
    const { vertices, triangles, ghost, sticks } = surface.scene;
    const [[x, y], [i, j, k]] = [vertices, triangles];
    const mesh = { type: "mesh3d", x, y, z: surface.heights(shape), i, j, k };
    const data = [
      { ...mesh, color: colours.fit, opacity: 0.5, hoverinfo: "skip", lighting: LIGHTING },
      ...(sticks ? [lineTrace(surface.sticks(shape), colours.crawls)] : []),
      ...(ghost ? [lineTrace(surface.wires(ghost), colours.optimum)] : []),
      ...surface.pointTraces("scatter3d", 1),
    ];
    const layout = { ...baseLayout(this.box, theme), margin: { l: 0, r: 0, t: 0, b: 0 } };
    const walls = { gridcolor: theme.grid, backgroundcolor: theme.wall, showbackground: true };
    // The camera fits the box to the height, so a narrow view needs a smaller box.
    const fit = Math.min(1, Math.sqrt(layout.height / ROOMY), layout.width / layout.height / 1.4);
    const [xaxis, yaxis, zaxis] = surface.axes.map((axis) => ({
      ...walls,
      ...PLAIN_AXIS,
      ...axis,
      title: { ...axis.title, font: layout.font },
      tickfont: { size: layout.font.size - 1 },
    }));
    // A vertical title that would be cut, or run into its neighbour, stands above the scene.
    const upright = surface.axes.at(-1).title.text;
    const isAbove = layout.width < NARROW || upright.length > LONGEST_UPRIGHT;
    if (isAbove) {
      zaxis.title.text = "";
      const place = { xref: "paper", yref: "paper", x: 0, y: 1, xanchor: "left", yanchor: "top" };
      layout.annotations = [{ ...place, text: `↑ ${chartText(upright)}`, showarrow: false }];
    }
    const aspectratio = { x: 1.15 * fit, y: 1.15 * fit, z: 0.85 * fit };
    layout.scene = { xaxis, yaxis, zaxis, aspectratio, camera: structuredClone(camera) };
    return { data, layout };
  }

  /** A picture at the box's present size, with `scale` dots to the pixel. */
  image(shape, scale) {
    camera = this.live.getCamera();
    const figure = this.figure(shape);
    const { width, height } = figure.layout;
    const config = { plotGlPixelRatio: scale };
    return Plotly.toImage({ ...figure, config }, { width, height, scale });
  }

  show(shape) {
    this.move(0, { z: this.surface.heights(shape) });
    if (this.surface.scene.sticks) this.move(1, joined(this.surface.sticks(shape)));
  }

  move(index, coordinates) {
    Object.assign(this.plot.data[index], coordinates);
    const trace = Object.assign(this.plot._fullData[index], coordinates);
    this.live?.traces[trace.uid].update(trace);
  }

  pixelInBox(point) {
    const { dataScale, glplot } = this.live;
    const { model, view, projection } = glplot.cameraParams;
    const scaled = [...point.map((value, axis) => value * dataScale[axis]), 1];
    const [x, y, , w] = [model, view, projection].reduce(transformed, scaled);
    return [(this.box.clientWidth * (1 + x / w)) / 2, (this.box.clientHeight * (1 - y / w)) / 2];
  }

  resetCamera() {
    Plotly.relayout(this.plot, { "scene.camera": structuredClone(HOME) });
  }

  async purge() {
    camera = this.live?.getCamera() ?? camera;
    // Plotly throws if a plot is purged while it is being drawn.
    for (let built; built !== this.built; ) await (built = this.built);
    Plotly.purge(this.plot);
  }

  destroy() {
    this.purge();
    document.removeEventListener("pointerdown", this.leave);
  }
}

/** WebGL's matrices are stored column by column. */
function transformed(vector, matrix) {
  return vector.map((_, row) => dot(vector, [0, 4, 8, 12].map((column) => matrix[column + row])));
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
