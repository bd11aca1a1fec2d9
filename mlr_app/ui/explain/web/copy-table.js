// Puts a table on the clipboard: as HTML, which Word makes a table of, and as tabbed text.

const STARTS_FORMULA = /^\s*[-+=@＝＋－＠](?![\d.,e+-]+$)/;
const RULE = "1px solid black";

export default function render({ parentElement, data }) {
  const button = parentElement.querySelector(".copy-table");
  const label = button.querySelector("span");
  button.title = `Copy "${data.title}", to paste into Word or a spreadsheet`;
  button.onclick = () => {
    label.textContent = copy(data.rows) ? "Copied" : "Not copied";
    setTimeout(() => (label.textContent = "Copy"), 1500);
  };
}

/** Through the copy event, since `navigator.clipboard` is missing on a classroom's plain HTTP. */
function copy(rows) {
  const fill = (event) => {
    event.clipboardData.setData("text/html", asHtml(rows));
    event.clipboardData.setData("text/plain", asText(rows));
    event.preventDefault();
    event.stopImmediatePropagation(); // a grid that has the focus would add its own cells
  };
  window.addEventListener("copy", fill, true);
  const copied = document.execCommand("copy");
  window.removeEventListener("copy", fill, true);
  return copied;
}

function asText(rows) {
  const field = (cell) => inert(cell).replace(/\s+/g, " ").replace(/^".*/, quoted);
  return rows.map((row) => row.map(field).join("\t")).join("\n");
}

function asHtml(rows) {
  const table = document.createElement("table");
  table.style.borderCollapse = "collapse";
  rows.forEach((cells, place) => {
    const row = table.insertRow();
    cells.forEach((text, column) => {
      const cell = row.appendChild(document.createElement(place ? "td" : "th"));
      cell.textContent = inert(text);
      cell.style.cssText = `padding: 2pt 6pt; text-align: ${column ? "right" : "left"}`;
      if (place === 0 || place === rows.length - 1) cell.style.borderBottom = RULE;
    });
  });
  return table.outerHTML;
}

const inert = (text) => (STARTS_FORMULA.test(text) ? `'${text}` : text);
const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
