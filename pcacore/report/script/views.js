// What each view draws. Its targets are the points that answer to the pointer and the keyboard.
// A `look` holds the pair of components, the classes by colour and by shape, and the rows that are switched on.
import { classedDots, curve, dots, INK, line, named, rule } from "marks";
import { describeSample, describeVariable, everyVariable, results, shown, words } from "results";

const MOST_ARROWS = 13;
const MOST_NAMED = 30;
const { sequence, limits, outerLimits } = results;
const places = sequence.isClock ? sequence.values.map((seconds) => 1000 * seconds) : sequence.values;
export const spectralAxis = results.axis && { title: words.position, inverse: results.axis[0] > results.axis[1], isTight: true };

function ofSamples(look, x, y, say = () => "") {
  const describe = (row) => describeSample(row, look.pair) + say(row);
  return { series: classedDots(x, y, look.rows, look), targets: [{ kind: "sample", x, y, indexes: look.rows, describe }] };
}

function variableTarget(look, x, y, indexes = everyVariable) {
  return { kind: "variable", x, y, indexes, describe: (column) => describeVariable(column, look.pair) };
}

function longest([{ loadings: x }, { loadings: y }], count) {
  const lengths = x.map((value, column) => Math.hypot(value, y[column]));
  return everyVariable.toSorted((a, b) => lengths[b] - lengths[a]).slice(0, count);
}

const axesOf = ([across, up]) => ({ x: { title: across.title }, y: { title: up.title } });
const labels = (x, y, columns) => columns.map((column) => [x[column], y[column], results.variables[column]]);

function scores(look) {
  const view = { ...axesOf(look.pair), ...ofSamples(look, look.pair[0].scores, look.pair[1].scores) };
  const [x, y] = look.pair.map((component) => results.cloud[results.components.indexOf(component)]);
  if (x && y) view.series.unshift(dots(x, y, [...x.keys()], "#dcdcdc", { name: words.model }));
  return view;
}

function loadings(look) {
  const [x, y] = look.pair.map((component) => component.loadings);
  if (spectralAxis) {
    const series = [x, y].map((values, side) => curve(results.axis, values, results.colours.curves[side], look.pair[side].title));
    const targets = [x, y].map((values) => variableTarget(look, results.axis, values));
    return { x: spectralAxis, y: { title: words.loading }, series, targets, hasKey: true };
  }
  const names = named(labels(x, y, longest(look.pair, MOST_NAMED)), { color: "transparent" }, 6);
  const series = [dots(x, y, everyVariable, results.colours.plain), names, ...rule("xAxis", 0, 0), ...rule("yAxis", 0, 0)];
  return { ...axesOf(look.pair), series, targets: [variableTarget(look, x, y)] };
}

function biplot(look) {
  const view = scores(look);
  const columns = longest(look.pair, MOST_ARROWS);
  const [across, up] = look.pair;
  const reach = across.scores.reduce((most, value, row) => Math.max(most, Math.hypot(value, up.scores[row])), 0);
  const stretch = (0.8 * reach) / Math.hypot(across.loadings[columns[0]], up.loadings[columns[0]]);
  const [x, y] = look.pair.map((component) => component.loadings.map((value) => value * stretch));
  view.series.push(...columns.map((column) => line([[0, 0], [x[column], y[column]]], INK, { width: 0.8 })));
  view.series.push(named(labels(x, y, columns), { color: INK }, 4));
  view.targets.push(variableTarget(look, x, y, columns));
  return view;
}

function influence(look) {
  const view = { x: { title: "T²" }, y: { title: "Q" }, ...ofSamples(look, results.t2, results.q) };
  view.series.push(...rule("xAxis", limits.t2, 0), ...rule("yAxis", limits.q, 0));
  return view;
}

// Values in the samples' sequence, with a line at each of the levels and at the onset of alarms.
export function trend(look, title, values, levels, say = (row) => `\n${title} = ${shown(values[row])}`) {
  const x = { title: sequence.title, isClock: sequence.isClock, isTight: true };
  const view = { x, y: { title }, ...ofSamples(look, places, values, say) };
  view.series.push(...levels.flatMap(([level, type]) => rule("yAxis", level, places[0], type)));
  view.series.push(...rule("xAxis", places[results.names.indexOf(results.onset)], NaN, "solid"));
  return view;
}

function controlChart(name, title) {
  return (look) => trend(look, title, results[name], [[limits[name]], [outerLimits[name], "dotted"]], () => "");
}

export const views = { scores, loadings, biplot, influence, t2: controlChart("t2", "T²"), q: controlChart("q", "Q") };
