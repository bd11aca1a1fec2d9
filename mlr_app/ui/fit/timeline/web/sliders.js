// The live sliders. Each rests on one of a list of stops; a box beside it takes any value.

const RULES = {
  learning_rate: { allows: (value) => value > 0, rule: "Give a number above 0" },
  alpha: { allows: (value) => value >= 0, rule: "Give a number, 0 or more" },
  iterations: {
    allows: (value, most) => Number.isInteger(value) && value >= 1 && value <= most,
    rule: "Give a whole number, 1 to",
  },
};

export class Slider {
  /** `preview` draws another stop at once, and `commit` sends a value, or null for automatic. */
  constructor(root, { preview, commit }) {
    Object.assign(this, { root, commit, name: root.dataset.setting });
    this.find = (selector) => root.querySelector(selector);
    [this.range, this.box] = [this.find("[type=range]"), this.find("[type=number]")];
    this.range.oninput = () => {
      const at = this.range.valueAsNumber;
      this.isDragged = true;
      this.show(this.data.stops[at], this.data.notes?.[at], false);
      preview(this.value, at);
    };
    // A drag that ends where it began fires no change.
    this.range.onchange = this.range.onpointerup = this.range.onblur = () => {
      if (this.isDragged) commit(this.value, "end");
      this.isDragged = false;
    };
    this.box.oninput = () => (this.isTyped = true);
    this.box.onchange = this.box.onblur = () => this.isTyped && this.takeTyped();
    this.box.onkeydown = ({ key }) => key === "Enter" && this.box.onchange();
    for (const button of root.querySelectorAll(".auto, .best")) {
      button.onclick = () => commit(button.matches(".best") ? this.data.best : null, "replay");
    }
  }

  /** What cannot be used gives way at once to the value in use, with the reason. */
  takeTyped() {
    const { allows, rule } = RULES[this.name];
    const [{ most }, { value, validity }] = [this.data, this.box];
    this.isTyped = false;
    if (!value && !validity.badInput && this.find(".auto")) this.commit(null, "replay");
    else if (value && allows(+value, most)) this.commit(+value, "replay");
    else {
      this.box.value = this.value;
      this.find(".objection").textContent = `${rule} ${most?.toLocaleString("en") ?? ""}`;
    }
  }

  set(data) {
    this.root.hidden = !(this.data = data);
    if (!data) return;
    const { value, automatic, stops, note, notes, best } = data;
    this.range.max = stops.length - 1;
    this.range.value = this.nearest(value, (at) => notes?.[at] === note);
    this.show(automatic ? Number(value.toPrecision(4)) : value, note, automatic);
    if (this.name === "learning_rate") this.paintZones(notes, best);
  }

  /** The track has the colour of what each rate does, if there was time to try them all. */
  paintZones(paces, best) {
    const edge = (index) => `${100 * this.share(index)}%`;
    const zones = paces.map((zone, at) => `var(--${zone}) ${edge(at - 0.5)} ${edge(at + 0.5)}`);
    this.find(".zones").style.background = paces.length ? `linear-gradient(90deg, ${zones})` : "";
    this.find(".best").hidden = this.find(".best-mark").hidden = !best;
    this.find(".best span").textContent = best;
    const bestStop = this.nearest(best, (at) => paces[at] !== "diverges");
    this.find(".best-mark").style.setProperty("--at", this.share(bestStop));
  }

  /** Of the two stops around a value, the nearer, unless only the other one suits. */
  nearest(value, suits) {
    const gap = (at) => Math.abs(Math.log(this.data.stops[at] / (value || Number.EPSILON)));
    const closest = [...this.data.stops.keys()].sort((a, b) => gap(a) - gap(b)).slice(0, 2);
    return gap(closest[0]) ? (closest.find(suits) ?? closest[0]) : closest[0];
  }

  share(index) {
    return index / (this.data.stops.length - 1);
  }

  show(value, note, automatic) {
    this.value = this.range.ariaValueText = value;
    if (!this.isTyped) this.box.value = value;
    this.find(".objection").textContent = "";
    this.root.style.setProperty("--filled", `${100 * this.share(this.range.valueAsNumber)}%`);
    if (!this.find(".auto")) return;
    this.find(".auto").ariaPressed = automatic;
    this.say(note);
  }

  say(note = "") {
    this.find(".note").textContent = this.find(".note").dataset.says = note;
  }
}
