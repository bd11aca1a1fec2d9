// Dragging with a mouse, a finger or the arrow keys. Places are [x, y] in the window's pixels.

import { element } from "./text.js";

const NUDGES = { ArrowLeft: [-6, 0], ArrowRight: [6, 0], ArrowUp: [0, -6], ArrowDown: [0, 6] };

export function placeOf({ clientX, clientY }) {
  return [clientX, clientY];
}

/**
 * `grab` gets each press, and takes it by returning `move` and perhaps `release`. A finger that is
 * not taken scrolls the page, and so does one that `mayScroll` if it moves up or down.
 */
export function onDrag(target, grab) {
  let held = null;
  target.addEventListener("pointerdown", (event) => {
    if (held || event.button || !(held = grab(event))) return;
    event.preventDefault();
    event.stopPropagation();
    target.setPointerCapture(event.pointerId);
  });
  target.addEventListener("pointermove", (event) => event.isPrimary && held?.move(placeOf(event)));
  target.addEventListener("lostpointercapture", (event) => {
    if (event.target !== target) return;
    const released = held;
    held = null;
    released?.release?.();
  });
  const keepStill = (event) => held && !held.mayScroll && event.preventDefault();
  target.addEventListener("touchstart", keepStill, { passive: false });
}

/** A handle on a chart. `move` gets the places to which its centre is taken. */
export function grip(label, { move, release }) {
  const button = Object.assign(element("button"), { className: "grip", ariaLabel: label });
  const centre = () => {
    const { x, y, width, height } = button.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  };
  const plus = (place, shift) => place.map((value, axis) => value + shift[axis]);
  onDrag(button, (event) => {
    const shift = plus(centre(), [-event.clientX, -event.clientY]);
    return { move: (place) => move(plus(place, shift)), release };
  });
  button.onkeydown = (event) => {
    if (!NUDGES[event.key]) return;
    event.preventDefault();
    move(plus(centre(), NUDGES[event.key]));
  };
  button.onkeyup = button.onblur = release;
  return button;
}

/** Centre a handle on a pixel of its parent. */
export function put(handle, [x, y]) {
  Object.assign(handle.style, { left: `${x}px`, top: `${y}px` });
}
