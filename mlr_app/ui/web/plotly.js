// Plotly, loaded once for every component, and the colours of the page's theme.

export const Plotly = await new Promise((resolve, reject) => {
  const script = document.createElement("script"); // Plotly's bundle is not a module
  script.src = new URL("plotly.min.js", import.meta.url);
  script.onload = () => resolve(window.Plotly);
  script.onerror = () => reject(new Error("Plotly could not be loaded. Reload the page."));
  document.head.append(script);
});

export function themeOf(node) {
  const style = getComputedStyle(node);
  const read = (name) => style.getPropertyValue(`--st-${name}`).trim();
  return {
    font: { family: read("font"), color: read("text-color"), size: 12 },
    grid: read("border-color"),
    paper: read("background-color"),
    wall: read("secondary-background-color"),
  };
}
