// The update at the timeline's step, in "The maths, with your numbers".

import { element, whole } from "./text.js";

let [step, table, data] = [0, null, null];

export default function render(component) {
  [table, data] = [component.parentElement.querySelector("table"), component.data];
  followStep(step);
  return () => (table = null);
}

export function followStep(newStep) {
  step = newStep;
  const rows = table && data.rows[step];
  if (!rows) return;
  const line = (tag, cells) => element("tr", ...cells.map((cell) => element(tag, cell)));
  table.replaceChildren(
    element("caption", `At step ${whole(step)}. It follows the timeline.`),
    line("th", data.headings),
    ...rows.map((row) => line("td", row)),
  );
}
