// The legend of the kept runs: one to click away above the charts, and one for their pictures.

import { element, fillLegend } from "./text.js";

export function listKept(root, kept, forget) {
  const entries = kept.map(({ colour, title }) => [colour, title, "wire"]);
  for (const legend of root.querySelectorAll(".kept-runs")) fillLegend(legend, entries);
  [...root.querySelector(".timeline > .kept-runs").children].forEach((entry, at) => {
    const button = entry.appendChild(element("button", "×"));
    button.ariaLabel = button.title = `Forget ${kept[at].title}`;
    button.onclick = () => forget(kept[at].place);
  });
}
