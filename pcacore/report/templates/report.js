"use strict";
const words = document.querySelector("main").dataset;

// The name of the nearest point follows the pointer.
const tip = Object.assign(document.createElement("div"), { className: "tip", hidden: true });
document.body.append(tip);
for (const figure of document.querySelectorAll("figure")) {
  const svg = figure.querySelector("svg"), points = JSON.parse(figure.dataset.points);
  svg.addEventListener("pointermove", (event) => {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    let name = null, reach = 9;
    for (const [x, y, label] of points) {
      const distance = Math.hypot(x - at.x, y - at.y);
      if (distance < reach) [name, reach] = [label, distance];
    }
    tip.hidden = name === null;
    tip.textContent = name;
    tip.style.left = `${Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${event.clientY - 28}px`;
  });
  svg.addEventListener("pointerleave", () => { tip.hidden = true; });
}

const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
function compare(a, b) {
  const difference = Number(a.replaceAll(",", "")) - Number(b.replaceAll(",", ""));
  return Number.isNaN(difference) ? collator.compare(a, b) : difference;
}

// A pasted cell must stay text in a spreadsheet.
function forPasting(cell) {
  const text = cell.textContent.trim().replace(/\s+/g, " ");
  return /^[=+\-@"]/.test(text) && Number.isNaN(Number(text)) ? `'${text}` : text;
}

for (const block of document.querySelectorAll(".table")) {
  // A wide table is laid out in panels, which sort and copy as one.
  const panels = [...block.querySelectorAll("table")], headings = [...block.querySelectorAll("th")];
  block.classList.add("sortable");
  for (const heading of headings) {
    const sort = () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      const keys = [...heading.closest("table").tBodies[0].rows].map((row) => row.cells[heading.cellIndex].textContent.trim());
      const order = [...keys.keys()].sort((a, b) => sign * compare(keys[a], keys[b]));
      for (const { tBodies: [body] } of panels) {
        const rows = [...body.rows];
        body.append(...order.map((index) => rows[index]));
      }
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
    };
    heading.tabIndex = 0;
    heading.addEventListener("click", sort);
    heading.addEventListener("keydown", (event) => event.key === "Enter" && sort());
  }
  const button = Object.assign(document.createElement("button"), { textContent: words.copy });
  button.addEventListener("click", async () => {
    const line = (row) => panels.flatMap((panel, index) => [...panel.rows[row].cells].slice(index ? 1 : 0)).map(forPasting);
    await navigator.clipboard.writeText([...panels[0].rows].map((_, row) => line(row).join("\t")).join("\n"));
    button.textContent = words.copied;
    setTimeout(() => { button.textContent = words.copy; }, 1500);
  });
  block.querySelector(".note").append(" ", button);
}
