// Numbers and legends. A user's text only ever enters the page as text nodes.

const formats = new Map();

/** Trailing zeros stay, so that a moving number keeps its width. */
export function number(value, digits = 4) {
  const size = Math.abs(value);
  if (!Number.isFinite(value)) return "∞";
  if (value === 0) return "0";
  if (size >= 1e12 || size < 1e-4) return value.toExponential(digits - 1);
  if (size >= 10 ** (digits - 1)) return whole(value);
  if (!formats.has(digits)) {
    const exactly = { minimumSignificantDigits: digits, maximumSignificantDigits: digits };
    formats.set(digits, new Intl.NumberFormat("en", exactly));
  }
  return formats.get(digits).format(value);
}

export const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;

/** Cut in the middle, because a term's level or power is at its end. */
export function shortened(name, letters) {
  const half = Math.max(Math.floor(letters / 2), 4);
  return name.length > 2 * half ? `${name.slice(0, half)}…${name.slice(1 - half)}` : name;
}

/** For Plotly's titles, which would read tags. */
export function chartText(text) {
  return text.replace(/[&<>%$]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** Each entry is a CSS background, a label, and perhaps the class that shapes its swatch. */
export function fillLegend(legend, entries) {
  const items = entries.map(([background, label, shape = "circle"]) => {
    const swatch = Object.assign(element("i"), { className: shape });
    swatch.style.background = background;
    return element("span", swatch, label);
  });
  legend.replaceChildren(...items);
}

export function writeEquation(place, { target, names, negligible, digits, rest }, values) {
  const estimates = values.map((value, at) => (Math.abs(value) < negligible[at] ? 0 : value));
  const terms = names.map((name, index) => {
    const negative = estimates[index] < 0;
    const sign = index ? (negative ? "− " : "+ ") : negative ? "−" : "";
    const size = element("b", number(Math.abs(estimates[index]), digits));
    const term = element("span", sign, size, name && ` × ${name}`, " ");
    return Object.assign(term, { className: estimates[index] ? "" : "zero" });
  });
  place.classList.toggle("long", names.length > 4);
  place.replaceChildren(element("span", `${target} = `), ...terms, element("span", rest));
}
