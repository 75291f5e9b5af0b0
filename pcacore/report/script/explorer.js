// Ties the explorer's controls to its two charts.
import { Chart } from "chart";
import { onChoice } from "choice";
import { byStatus, colourings, groupings, none } from "classes";
import { copyButton } from "clipboard";
import { showDetail } from "detail";
import { byId, element } from "dom";
import { answerToDragging, samplesInView } from "dragging";
import { legendEntries } from "legend";
import { answerToPointing } from "pointing";
import { results, words } from "results";
import { save } from "save";
import { answerToSearch } from "search";
import { excludeSetting, plotSetting } from "settings";
import { views } from "views";

for (const part of document.querySelectorAll(".scripted")) part.hidden = false;
const [view, across, up, colour, shape] = ["view", "across", "up", "colour", "shape"].map(byId);
export const [chart, detailChart] = ["chart", "detail-chart"].map((id) => new Chart(byId(id)));
const shapings = [none, ...groupings.filter(({ classes }) => classes().labels.length <= results.mostShapes)];
const classes = {};
const off = {};

function offer(select, choices, start) {
  for (const [heading, own] of Map.groupBy(choices.entries(), ([, choice]) => choice.heading)) {
    const parent = heading ? select.appendChild(element("optgroup", { label: heading })) : select;
    for (const [index, choice] of own) parent.append(new Option(choice.text ?? choice.name, index));
  }
  select.value = Math.max(0, start);
}

function draw(ranges) {
  const pair = [across, up].map((select) => Number(select.value));
  const isOn = (row) => !off.colours.has(classes.colours.codes[row]) && !off.shapes.has(classes.shapes.codes[row]);
  const rows = [...results.names.keys()].filter(isOn);
  const look = { ...classes, pair: pair.map((index) => results.components[index]), rows };
  chart.show(views[view.value](look), ranges);
  showDetail(detailChart, look);
  across.disabled = up.disabled = !["scores", "loadings", "biplot"].includes(view.value);
  byId("legend").hidden = view.value === "loadings";
  const shapedBy = shape.value > 0 ? shapings[shape.value].name : undefined;
  byId("plot-setting").textContent = plotSetting(pair, colourings[colour.value].name, shapedBy);
}

function reclass() {
  Object.assign(classes, { colours: colourings[colour.value].classes(), shapes: shapings[shape.value].classes() });
  Object.assign(off, { colours: new Set(), shapes: new Set() });
  const entries = ["colours", "shapes"].flatMap((key) => legendEntries(classes[key], off[key], key === "shapes", draw));
  byId("legend").replaceChildren(...entries);
  draw();
}

function lasso(rows) {
  byId("lassoed").hidden = !rows.length;
  byId("exclude-setting").textContent = excludeSetting(rows);
}

view.value = results.start.view;
[across, up].forEach((select, side) => offer(select, results.components, results.start.pair[side]));
const startsWith = (choice) => (results.start.isByStatus ? choice === byStatus : choice.name === results.start.colour);
offer(colour, colourings, colourings.findLastIndex(startsWith));
offer(shape, shapings, shapings.findIndex(({ name }) => name === results.plot.shape));
byId("sampled").textContent = words.sampled;
reclass();

for (const select of [view, across, up]) select.addEventListener("change", () => draw({}));
for (const select of [colour, shape]) select.addEventListener("change", reclass);
onChoice(draw);
answerToSearch(byId("find"), byId("found"));
answerToDragging(chart, byId("drag"), lasso);
[chart, detailChart].forEach(answerToPointing);
byId("zoom-in").onclick = () => chart.zoomIn();
byId("zoom-reset").onclick = () => draw({});
byId("take").onclick = () => lasso(samplesInView(chart));
for (const format of ["png", "svg"]) byId(`save-${format}`).onclick = () => save(chart, view.value, format);
for (const lines of ["plot-setting", "exclude-setting"].map(byId)) {
  lines.after(element("p", { className: "note" }, copyButton(() => lines.textContent)));
}
