// A panel as a PNG for a slide: laid out again at 16:9, and painted at 1920 x 1080.

const SCALE = 2.5; // of the size that the class `slide` gives
const PAINT = ["fill", "fill-opacity", "opacity", "paint-order", "text-anchor", "font-size"].concat(
  ["", "-width", "-opacity", "-dasharray", "-linecap", "-linejoin"].map((end) => `stroke${end}`),
);

/** `redraw` fits the charts to the panel. `solidImage` gives the 3D scene, if there is one. */
export async function savePicture(panel, name, { redraw, solidImage }) {
  panel.classList.add("slide");
  redraw();
  const frame = panel.getBoundingClientRect();
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [frame.width * SCALE, frame.height * SCALE];
  const pen = canvas.getContext("2d");
  pen.scale(SCALE, SCALE);
  pen.translate(-frame.x, -frame.y);
  pen.fillStyle = getComputedStyle(panel).backgroundColor;
  pen.fillRect(frame.x, frame.y, frame.width, frame.height);
  paintWords(pen, panel);
  const chart = panel.querySelector(".chart:not([hidden])");
  const layers = solidImage
    ? [[solidImage(SCALE), chart.getBoundingClientRect()]]
    : [...chart.querySelectorAll("svg")].map((svg) => [urlOf(svg), svg.getBoundingClientRect()]);
  panel.classList.remove("slide");
  redraw();

  for (const [url, { x, y, width, height }] of layers) {
    const image = Object.assign(new Image(), { src: await url });
    await image.decode();
    pen.drawImage(image, x, y, width, height);
  }
  Object.assign(document.createElement("a"), { href: canvas.toDataURL(), download: name }).click();
}

/** The heading, the legend and the caption, each word where the browser has put it. */
function paintWords(pen, panel) {
  const [texts, range] = [document.createTreeWalker(panel, NodeFilter.SHOW_TEXT), new Range()];
  for (let text; (text = texts.nextNode()); ) {
    if (text.parentElement.closest(".chart") || !text.parentElement.checkVisibility()) continue;
    const { color, fontWeight, fontSize, fontFamily } = getComputedStyle(text.parentElement);
    Object.assign(pen, { fillStyle: color, font: `${fontWeight} ${fontSize} ${fontFamily}` });
    for (const { 0: word, index } of text.data.matchAll(/\S+/g)) {
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      const { x, y } = range.getBoundingClientRect();
      pen.fillText(word, x, y + pen.measureText(word).fontBoundingBoxAscent);
    }
  }
  for (const swatch of panel.querySelectorAll(".legend i")) {
    const { x, y, width, height } = swatch.getBoundingClientRect();
    const { backgroundColor, backgroundImage, borderTopLeftRadius } = getComputedStyle(swatch);
    const shades = backgroundImage.match(/rgb\(.*?\)/g) ?? [backgroundColor, backgroundColor];
    pen.fillStyle = pen.createLinearGradient(x, y, x + width, y);
    shades.forEach((shade, at) => pen.fillStyle.addColorStop(at / (shades.length - 1), shade));
    pen.beginPath();
    pen.roundRect(x, y, width, height, parseFloat(borderTopLeftRadius));
    pen.fill();
  }
}

/** An image has no style sheet, so each shape takes its paint with it. */
function urlOf(svg) {
  const copy = svg.cloneNode(true);
  const copies = copy.querySelectorAll("path, text");
  svg.querySelectorAll("path, text").forEach((shape, at) => {
    const style = getComputedStyle(shape);
    for (const name of PAINT) copies[at].style.setProperty(name, style.getPropertyValue(name));
    copies[at].style.fontFamily = style.fontFamily;
  });
  return `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}`;
}
