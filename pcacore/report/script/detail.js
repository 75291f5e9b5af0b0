// Beside the chart: why the chosen sample lies where it does, or the chosen variable's trend.
import { choose, chosen } from "choice";
import { button, byId, element } from "dom";
import { curve, dots, INK, rule } from "marks";
import {
  describeSample, describeVariable, everyVariable, results, shown, valuesOfSample, valuesOfVariable, words,
} from "results";
import { spectralAxis, trend } from "views";

const MOST_LISTED = 200;
const MOST_DIGITS = 7; // the page holds single precision
const { mean, variables, band: [low, high] } = results;

// Enough to show a difference of this size, and no fewer than `least`.
function digitsFor(value, gap, least) {
  const needed = 2 + Math.floor(Math.log10(Math.abs(value))) - Math.floor(Math.log10(Math.abs(gap)));
  return Number.isFinite(needed) ? Math.min(MOST_DIGITS, Math.max(least, needed)) : least;
}

function table(headings, rows) {
  const line = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const body = element("tbody", {}, ...rows.map((row) => line("td", row)));
  return element("table", {}, element("thead", {}, line("th", headings)), body);
}

function heading(description) {
  const [name, ...facts] = description.split("\n");
  return [element("h3", {}, name), element("p", {}, facts.join(" · "))];
}

const variableLink = (name) => (variables.includes(name) ? button(name, () => choose("variable", name)) : name);

function causesOf(row) {
  const { rows, names, value, expected, share } = results.causes;
  const lines = [...rows.keys()].filter((index) => rows[index] === row).map((index) => {
    const digits = digitsFor(expected[index], value[index] - expected[index], 4);
    const compared = [shown(value[index], Math.max(6, digits)), shown(expected[index], digits)];
    return [variableLink(names[index]), ...compared, shown(100 * share[index], 2)];
  });
  return lines.length ? [table([words.causes, words.value, words.expected, words.share], lines)] : [];
}

// Where each value lies in its usual band, whose edges are at -2 and 2.
const withinBand = (values) => values.map((value, column) => (2 * (value - mean[column])) / (high[column] - mean[column]));

function valueTable(values) {
  const sizes = withinBand(values).map((place) => Math.abs(place) || 0);
  const lines = everyVariable.toSorted((a, b) => sizes[b] - sizes[a]).slice(0, MOST_LISTED).map((column) => {
    const digits = digitsFor(mean[column], high[column] - mean[column], 4);
    const band = `${shown(low[column], digits)} … ${shown(high[column], digits)}`;
    return [variableLink(variables[column]), shown(values[column], Math.max(6, digits)), shown(mean[column], digits), band];
  });
  return table([words.variable, words.value, words.mean, words.band], lines);
}

function sampleView(name, values) {
  const describe = (column) => (
    `${variables[column]}\n${words.value} = ${shown(values[column], 6)}, ${words.mean} = ${shown(mean[column])}`
  );
  const targets = (x, y) => [{ kind: "variable", indexes: everyVariable, describe, x, y }];
  if (spectralAxis) {
    const series = [curve(results.axis, mean, "#aaa", words.mean), curve(results.axis, values, INK, name)];
    return { x: spectralAxis, y: { title: words.value }, series, targets: targets(results.axis, values), hasKey: true };
  }
  const [x, y] = [everyVariable.map((column) => column + 1), withinBand(values)];
  const series = [dots(x, y, everyVariable, INK), ...rule("yAxis", -2, 1), ...rule("yAxis", 2, 1)];
  return { x: { title: words.variable }, y: { title: "z" }, series, targets: targets(x, y) };
}

function showSample(row, chart, look) {
  byId("about").replaceChildren(...heading(describeSample(row, look.pair)), ...causesOf(row));
  if (!results.values) return;
  byId("values").append(valueTable(valuesOfSample(row)));
  chart.show(sampleView(results.names[row], valuesOfSample(row)));
}

function showVariable(column, chart, look) {
  byId("about").replaceChildren(...heading(describeVariable(column, look.pair)));
  const levels = [[low[column]], [mean[column], "solid"], [high[column]]];
  if (results.values) chart.show(trend(look, variables[column], valuesOfVariable(column), levels));
}

export function showDetail(chart, look) {
  const isSample = chosen.last === "sample";
  const index = isSample ? results.names.indexOf(chosen.sample) : variables.indexOf(chosen.variable);
  byId("detail").hidden = index < 0;
  byId("values").replaceChildren(results.values ? "" : words.noValues);
  chart.element.hidden = !results.values;
  if (index >= 0) (isSample ? showSample : showVariable)(index, chart, look);
}
