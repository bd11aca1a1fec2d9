// A searchable list of columns to tick, with each one's type, gaps and strength.

const PAUSE_MS = 350; // quick ticks become one refit, and one step to undo

const lists = new WeakMap();

export default function render({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".checklist");
  if (!lists.has(root)) lists.set(root, new Checklist(root));
  lists.get(root).show(data, (names) => setTriggerValue("ticked", { names }));
}

class Checklist {
  constructor(root) {
    this.root = root;
    this.search = root.querySelector("[type=search]");
    this.search.oninput = () => this.filter();
    root.querySelector("ul").onchange = () => this.changed();
    for (const button of root.querySelectorAll("[data-ticks]")) {
      button.onclick = () => {
        const listed = this.entries.filter(({ item }) => !item.hidden);
        for (const { box } of listed) box.checked = button.dataset.ticks === "true";
        this.changed();
      };
    }
  }

  show({ columns, ticked }, send) {
    this.send = send;
    const described = JSON.stringify(columns);
    if (described !== this.described) {
      this.described = described;
      this.entries = columns.map((column) => this.entry(column));
      this.root.querySelector("ul").replaceChildren(...this.entries.map(({ item }) => item));
      this.filter();
    } else if (this.pending) {
      return; // the ticks on the screen are newer than these
    }
    const names = new Set(ticked);
    for (const { name, box } of this.entries) box.checked = names.has(name);
    this.count();
  }

  entry({ name, facts, strength }) {
    const item = this.root.querySelector("template").content.firstElementChild.cloneNode(true);
    item.querySelector(".name").textContent = name;
    item.querySelector("small").textContent = facts;
    const bar = item.querySelector(".strength");
    bar.title = bar.ariaLabel = `Correlation with the target, on its own: ${strength.toFixed(2)}`;
    bar.firstElementChild.style.width = `${100 * strength}%`;
    return { name, item, box: item.querySelector("input"), text: `${name} ${facts}`.toLowerCase() };
  }

  filter() {
    const words = this.search.value.toLowerCase().split(/\s+/);
    for (const { item, text } of this.entries) item.hidden = !words.every((w) => text.includes(w));
  }

  count() {
    const ticked = this.entries.filter(({ box }) => box.checked).map(({ name }) => name);
    this.root.querySelector("header small").textContent = `${ticked.length} of ${this.entries.length}`;
    return ticked;
  }

  changed() {
    const ticked = this.count();
    clearTimeout(this.pending);
    this.pending = setTimeout(() => {
      this.pending = null;
      this.send(ticked);
    }, PAUSE_MS);
  }
}
