// Tables sort, copy and mark the chosen row. One that is cut would give a false top list, so it only marks.
import { choose, chosen, onChoice } from "choice";
import { copyButton } from "clipboard";
import { button, byId, pageWords } from "dom";

const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
const textOf = (cell) => cell.textContent.trim();

function compare(a, b) {
  const difference = Number(a.replaceAll(",", "")) - Number(b.replaceAll(",", ""));
  return Number.isNaN(difference) ? collator.compare(a, b) : difference;
}

// A pasted cell must stay text in a spreadsheet.
function forPasting(cell) {
  const text = textOf(cell).replace(/\s+/g, " ");
  return /^[=+\-@"]/.test(text) && Number.isNaN(Number(text)) ? `'${text}` : text;
}

// A wide table is laid out in panels, which sort and copy as one.
function sortBy(heading, panels) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  const keys = [...heading.closest("table").tBodies[0].rows].map((row) => textOf(row.cells[heading.cellIndex]));
  const order = [...keys.keys()].sort((a, b) => sign * compare(keys[a], keys[b]));
  for (const panel of panels) {
    const rows = [...panel.tBodies[0].rows];
    panel.tBodies[0].append(...order.map((index) => rows[index]));
    for (const other of panel.rows[0].cells) other.ariaSort = null;
  }
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
}

function asText(panels) {
  const cells = (row) => panels.flatMap((panel, index) => [...panel.rows[row].cells].slice(index ? 1 : 0));
  return [...panels[0].rows].map((_, row) => cells(row).map(forPasting).join("\t")).join("\n");
}

function followChoice(panel) {
  const kind = ["sample", "variable"].find((one) => pageWords[one] === textOf(panel.rows[0].cells[0]));
  if (!kind) return;
  const rows = [...panel.tBodies[0].rows];
  for (const row of rows) row.addEventListener("click", () => choose(kind, textOf(row.cells[0])));
  onChoice(() => {
    for (const row of rows) row.classList.toggle("chosen", textOf(row.cells[0]) === chosen[kind]);
  });
}

for (const block of document.querySelectorAll(".table")) {
  const panels = [...block.querySelectorAll("table")];
  panels.forEach(followChoice);
  block.querySelector("summary")?.addEventListener("click", () => block.firstElementChild.classList.add("asked"));
  if (block.classList.contains("cut")) continue;
  for (const heading of block.querySelectorAll("th")) {
    const sorter = button("", () => sortBy(heading, panels));
    sorter.append(...heading.childNodes);
    heading.append(sorter);
  }
  block.querySelector(".note").append(" ", copyButton(() => asText(panels)));
}

// What the contents point at is unfolded.
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", () => {
    const target = byId(link.getAttribute("href").slice(1));
    const folds = [target.closest("details"), target.querySelector(":scope > details")];
    for (const fold of folds.filter(Boolean)) fold.open = true;
  });
}
