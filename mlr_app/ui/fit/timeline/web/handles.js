// Fitting by hand: a handle on each of a few vertices of the surface, to drag up and down.

import { grip, put } from "./drag.js";
import { clamp } from "./runs.js";

export class Handles {
  /** `preview` gets the heights of all the handles as one is dragged, and `commit` the last. */
  constructor({ preview, commit }) {
    Object.assign(this, { preview, commit, grips: [], vertices: [] });
  }

  /** `view` is the flat or the solid one. With no vertices there are no handles. */
  attach(view, vertices) {
    if (view === this.view && `${vertices}` === `${this.vertices}`) return;
    this.release(); // a handle that is taken from under the pointer never hears of it
    Object.assign(this, { view, vertices, points: [] });
    this.grips.forEach((each) => each.remove());
    this.grips = vertices.map((_, at) =>
      grip(`Handle ${at + 1}`, { move: (to) => this.move(at, to), release: () => this.release() }),
    );
    view.box.append(...this.grips);
  }

  show(surface, shape) {
    if (!this.vertices.length) return;
    const all = surface.vertices(shape);
    [this.points, this.range] = [this.vertices.map((at) => all[at]), surface.scene.heights];
    this.place();
  }

  place() {
    this.points?.forEach((point, at) => put(this.grips[at], this.pixel(at, point.at(-1))));
  }

  pixel(at, height) {
    return this.view.pixelInBox(this.points[at].with(-1, clamp(height, ...this.range)));
  }

  /** Perspective bends the scale of heights, so the one under the pointer is found by halving. */
  move(at, [, y]) {
    const wanted = y - this.view.box.getBoundingClientRect().top;
    let [low, high] = this.range;
    const isUpright = this.pixel(at, low)[1] > this.pixel(at, high)[1];
    for (let halving = 0; halving < 16; halving++) {
      const middle = (low + high) / 2;
      if (this.pixel(at, middle)[1] > wanted === isUpright) low = middle;
      else high = middle;
    }
    this.heights = (this.heights ?? this.points.map((point) => point.at(-1))).with(at, low);
    this.preview(this.heights);
  }

  release() {
    if (this.heights) this.commit(this.heights);
    this.heights = null;
  }
}
