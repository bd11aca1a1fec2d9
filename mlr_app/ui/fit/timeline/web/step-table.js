// The update at the timeline's step, in "The maths, with your numbers".

import { element, whole } from "./text.js";

let [step, root, data] = [0, null, null];

export default function render(component) {
  [root, data] = [component.parentElement.querySelector(".step-table"), component.data];
  // The player itself is out of sight from down here.
  for (const button of root.querySelectorAll("button")) {
    button.onclick = () => document.querySelector(`.player ${button.dataset.presses}`).click();
  }
  followStep(step);
  return () => (root = null);
}

export function followStep(newStep) {
  step = newStep;
  const rows = root && data.rows[step];
  if (!rows) return;
  const line = (tag, cells) => element("tr", ...cells.map((cell) => element(tag, cell)));
  const lines = [line("th", data.headings), ...rows.map((row) => line("td", row))];
  root.querySelector("b").textContent = `Step ${whole(Math.max(step, 1))}`;
  root.querySelector("table").replaceChildren(...lines);
}
