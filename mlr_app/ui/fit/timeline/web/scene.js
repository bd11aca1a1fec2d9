// The panel of the rows and the fit: in 3D, or flat when there is one feature or no WebGL.

import { FlatView } from "./flat.js";
import { Handles } from "./handles.js";
import { PointEditor } from "./points.js";
import { SolidView } from "./solid.js";
import { Surface } from "./surface.js";
import { fillLegend } from "./text.js";

export class ScenePanel {
  /** `hand` has the callbacks of `Handles`, and `editPoint` is that of a `PointEditor`. */
  constructor(panel, { hand, editPoint }) {
    this.find = (selector) => panel.querySelector(selector);
    this.handles = new Handles(hand);
    this.flat = new FlatView(this.find(".flat"));
    this.points = new PointEditor(this.flat.chart, editPoint);
    this.solid = new SolidView(this.find(".solid"), {
      onLost: () => this.rebuild(),
      onTurn: () => this.handles.place(),
    });
    this.find(".home").onclick = () => this.solid.resetCamera();
  }

  get isSolid() {
    return this.view === this.solid;
  }

  /** A 3D scene is slow to build, so that is done only when something has changed. */
  setScene(setting, shape) {
    const { scene, look, hand } = (this.setting = setting);
    this.view = scene.triangles && scene.id !== this.withoutWebGL ? this.solid : this.flat;
    this.describe(scene); // first, because the words take room
    const { clientWidth, clientHeight } = this.view.box;
    const { id, heights, axes, points } = scene;
    const state = JSON.stringify([id, heights, axes, look, clientWidth, clientHeight]);
    if (state !== this.drawn) {
      [this.drawn, this.surface, this.shape] = [state, new Surface(scene), null];
      this.view.build(this.surface, shape, look);
      if (this.isSolid && !this.solid.live) {
        // Plotly found no WebGL. It may yet come back, so the next scene tries again.
        [this.withoutWebGL, this.drawn] = [id, null];
        return this.setScene(setting, shape);
      }
      if (this.isSolid) this.shape = shape;
    }
    this.points.setPoints(points);
    this.handles.attach(this.view, hand?.vertices ?? []);
  }

  describe({ id, caption, ghost, groups }) {
    this.flat.box.hidden = this.isSolid;
    this.solid.box.hidden = this.find(".home").hidden = !this.isSolid;
    this.find(".no-webgl").hidden = id !== this.withoutWebGL;
    this.find("figcaption").textContent = caption;
    fillLegend(this.find(".legend"), [
      ["var(--fit)", "fit", this.isSolid ? "surface" : "wire"],
      ...(ghost ? [["var(--optimum)", "exact least squares", "wire"]] : []),
      ...groups.map(({ name, colour, scale, symbol }) =>
        scale ? [`linear-gradient(90deg, ${scale})`, name, "surface"] : [colour, name, symbol],
      ),
    ]);
  }

  /** A browser takes a context away when its graphics driver restarts, or it has too many. */
  async rebuild() {
    await this.solid.purge();
    const { shape } = this;
    this.drawn = null;
    this.setScene(this.setting, shape);
    this.show(shape);
  }

  show(shape) {
    if (!this.shape?.every((value, at) => value === shape[at])) this.view.show(shape);
    this.shape = shape;
    this.handles.show(this.surface, shape);
    this.find(".notice").textContent = this.surface.notice(shape);
  }
}
