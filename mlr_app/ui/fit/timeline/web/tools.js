// What every panel has: full screen, and a picture to download.

import { savePicture } from "./picture.js";

/** `redraw` fits the charts to their panels, and `toggle` plays or pauses. */
export function addTools(root, { redraw, toggle, scene }) {
  for (const panel of root.querySelectorAll(".panel")) {
    panel.querySelector(".tools").append(root.querySelector("template").content.cloneNode(true));
    const enlarge = panel.querySelector(".enlarge");
    enlarge.hidden = !document.fullscreenEnabled;
    enlarge.onclick = () => {
      if (document.fullscreenElement) document.exitFullscreen();
      else panel.requestFullscreen().then(() => panel.focus());
    };
    // The player is out of sight in full screen.
    panel.onkeydown = (event) => {
      if (event.key !== " " || event.target !== panel) return;
      event.preventDefault();
      toggle();
    };
    panel.querySelector(".save").onclick = async () => {
      if (document.fullscreenElement) await document.exitFullscreen();
      const isSolid = panel.matches(".scene") && scene.isSolid;
      savePicture(panel, `${panel.dataset.picture}.png`, {
        redraw: isSolid ? () => {} : redraw,
        solidImage: isSolid && ((scale) => scene.solid.image(scene.shape, scale)),
      });
    };
  }
}
