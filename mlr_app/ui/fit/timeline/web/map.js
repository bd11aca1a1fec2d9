// The panel of the coefficients: a descent's contours or its bowl, or a penalty's constraint.

import { BowlView } from "./bowl.js";
import { ConstraintView } from "./constraint.js";
import { ContourView } from "./contours.js";

export class MapPanel {
  /** `start` has the callbacks of a `ContourView`. */
  constructor(panel, start) {
    this.find = (selector) => panel.querySelector(selector);
    this.views = {
      map: new ContourView(this.find(".map"), start),
      bowl: new BowlView(this.find(".bowl")),
      penalty: new ConstraintView(this.find(".penalty")),
    };
    this.find(".lift").onclick = () => {
      this.isBowl = this.find(".lift").ariaPressed = !this.isBowl;
      this.setRun(this.frames, this.setting);
      this.show(this.index);
    };
  }

  setRun(frames, setting) {
    const { contours, constraint, hasStart } = setting;
    const shown = constraint ? "penalty" : this.isBowl ? "bowl" : "map";
    Object.assign(this, { frames, setting, view: this.views[shown] });
    for (const name of Object.keys(this.views)) this.find(`.${name}`).hidden = name !== shown;
    this.find(".lift").hidden = !contours;
    this.find(".restart").hidden = !hasStart;
    const hints = { map: hasStart ? "" : "Click to start elsewhere", bowl: "Drag to turn" };
    this.find(".hint").textContent = hints[shown] ?? "";
    this.find("b").textContent = shown === "bowl" ? "Loss bowl" : "Contours";
    const caption = this.find("figcaption");
    caption.textContent = caption.title = (constraint ?? contours).caption;
    this.view.setRun(frames, setting);
  }

  get track() {
    return this.view.track;
  }

  show(index) {
    this.index = index;
    this.find(".notice").textContent = this.view.show(index);
  }
}
