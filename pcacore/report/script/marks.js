// The series of ECharts that the views are made of.
import { colourOf, labelOf, symbolOf } from "legend";

const CROWD = 3000;
const QUIET = { silent: true, progressive: 0, clip: true };
export const INK = "#222";

export function dots(x, y, indexes, color, { form = 0, name } = {}) {
  const data = new Float64Array(2 * indexes.length);
  indexes.forEach((index, place) => { [data[2 * place], data[2 * place + 1]] = [x[index], y[index]]; });
  const isCrowd = x.length > CROWD;
  const smallest = form ? 5 : 3;
  return {
    ...QUIET, type: "scatter", name, data, dimensions: ["x", "y"], large: isCrowd, largeThreshold: 1,
    symbol: `path://${symbolOf(form)}`, symbolSize: isCrowd ? smallest : x.length > 600 ? 5 : 8,
    itemStyle: { color, opacity: isCrowd ? 0.6 : 0.85 },
  };
}

export function classedDots(x, y, rows, { colours, shapes }) {
  // In a crowd the classes take turns, or the last would cover the others.
  const turns = x.length > CROWD && !colours.isRanked && colours.labels.length * shapes.labels.length <= 20 ? 6 : 1;
  const members = Map.groupBy(rows, (row) => ((Math.floor(row / 7) % turns) * 65536 + colours.codes[row]) * 65536 + shapes.codes[row]);
  return [...members].sort(([a], [b]) => a - b).map(([, own]) => {
    const [colour, form] = [colours.codes[own[0]], shapes.codes[own[0]]];
    const name = [labelOf(colours, colour), labelOf(shapes, form)].filter(Boolean).join(", ");
    return dots(x, y, own, colourOf(colours, colour), { form, name });
  });
}

export function line(data, color, { name, width = 1.2 } = {}) {
  return { ...QUIET, type: "line", name, data, symbol: "none", itemStyle: { color }, lineStyle: { color, width } };
}

// No line is drawn across a stretch that was cropped out.
export function curve(x, y, color, name) {
  const steps = x.slice(1).map((value, index) => Math.abs(value - x[index]));
  const gap = Math.max(5 * steps.toSorted()[steps.length >> 1], Math.abs(x.at(-1) - x[0]) / 100);
  const points = [...x].flatMap((value, index) => [[value, y[index]], ...(steps[index] > gap ? [[value, NaN]] : [])]);
  return line(points, color, { name });
}

// A line across the whole plot. An unseen point on it, `along` the other axis, keeps it in view.
export function rule(axis, value, along, type = "dashed") {
  if (value === null || value === undefined) return [];
  const data = [axis === "xAxis" ? [value, along] : [along, value]];
  const look = { silent: true, symbol: "none", precision: -1, label: { show: false }, lineStyle: { color: "#666", type } };
  return [{ ...QUIET, type: "scatter", symbolSize: 0, data, markLine: { ...look, data: [{ [axis]: value }] } }];
}

// Each of the points is [x, y, name].
export function named(points, itemStyle, symbolSize) {
  const formatter = ({ dataIndex }) => points[dataIndex][2];
  const label = { show: true, position: "top", color: INK, backgroundColor: "rgba(255, 255, 255, 0.75)", formatter };
  const data = points.map(([x, y]) => [x, y]);
  return { ...QUIET, type: "scatter", z: 5, data, itemStyle, symbolSize, label, labelLayout: { hideOverlap: true } };
}
