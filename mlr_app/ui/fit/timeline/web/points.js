// The sandbox's points: drag one to move it, click to add one, and double-click to remove one.

import { onDrag, placeOf } from "./drag.js";

const REACH = { mouse: 9, pen: 12, touch: 20 }; // pixels
const TREMOR = 3;

export class PointEditor {
  /** `commit` gets a row, or null for a new one, and its place, or null to remove it. */
  constructor(chart, commit) {
    Object.assign(this, { chart, commit, points: null });
    onDrag(chart.box, (event) => this.grab(event));
    chart.box.addEventListener("pointermove", (event) => {
      if (!event.buttons) chart.box.classList.toggle("on-point", Boolean(this.under(event)));
    });
    chart.box.onclick = (event) => {
      const point = this.points && chart.pointAt(placeOf(event));
      if (!point || this.grabbed || event.detail > 1 || event.target.closest(".grip")) return;
      if (chart.holds(point)) this.drop(null, point);
    };
    chart.box.ondblclick = () => this.grabbed && this.drop(this.grabbed[0], null);
  }

  /** Each is [row, x, y]. With none, the chart cannot be edited. */
  setPoints(points) {
    this.points = points;
    this.chart.box.classList.toggle("editable", Boolean(points));
    if (this.chart.axes) this.chart.draw("lifted", []);
  }

  under(event) {
    if (!this.points) return null;
    const [x, y] = this.chart.pixel(this.chart.pointAt(placeOf(event)));
    const gaps = this.points.map(([, ...point]) => {
      const [across, down] = this.chart.pixel(point);
      return Math.hypot(across - x, down - y);
    });
    const least = Math.min(...gaps);
    return least <= REACH[event.pointerType] ? this.points[gaps.indexOf(least)] : null;
  }

  /** A point that is dragged off the chart is removed too, as a finger cannot double-click. */
  grab(event) {
    if (!(this.grabbed = this.under(event))) return null;
    const [[row], [fromX, fromY]] = [this.grabbed, placeOf(event)];
    let point = null;
    const move = ([x, y]) => {
      if (!point && Math.hypot(x - fromX, y - fromY) < TREMOR) return;
      point = this.chart.pointAt([x, y]);
      this.chart.draw("lifted", [[point]]);
    };
    return { move, release: () => point && this.drop(row, this.chart.holds(point) ? point : null) };
  }

  drop(row, point) {
    this.chart.draw("lifted", point ? [[point]] : []);
    this.commit(row, point);
  }
}
