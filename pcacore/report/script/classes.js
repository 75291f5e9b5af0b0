// Samples sorted into the classes of a legend. A code one past the labels means that the sample has none.
import { results, shown, valuesOfVariable, words } from "results";

const alike = { labels: [""], colours: [results.colours.plain], codes: new Uint8Array(results.names.length), isPlain: true };
const statuses = { labels: words.statuses, colours: results.colours.status, codes: results.status, isRanked: true };

// Each choice is a name, what it is listed under, and a way to get its classes.
export const groupings = results.groups.map((group) => ({ name: group.name, heading: words.groups, classes: () => group }));
export const none = { name: "none", text: words.none, classes: () => alike };
export const byStatus = { name: "status", text: words.status, classes: () => statuses };
export const colourings = [
  none,
  byStatus,
  ...groupings,
  ...results.numbers.map(([name, values]) => ({ name, heading: words.supplementary, classes: () => byRange(values) })),
  ...(results.values ? results.variables : []).map((name, column) => (
    { name, heading: words.variables, classes: () => byRange(valuesOfVariable(column)) }
  )),
];

function byRange(values) {
  const known = values.filter((value) => !Number.isNaN(value));
  const low = known.reduce((a, b) => Math.min(a, b), Infinity);
  const high = known.reduce((a, b) => Math.max(a, b), -Infinity);
  if (!(high > low)) return alike;
  const colours = results.colours.ramp;
  const step = (high - low) / colours.length;
  const digits = Math.min(12, 2 + Math.ceil(Math.log10(Math.max(high, -low) / step)));
  const edge = (index) => shown(low + index * step, digits);
  const labels = colours.map((_, index) => words.range.replace("{low}", edge(index)).replace("{high}", edge(index + 1)));
  const codeOf = (value) => (Number.isNaN(value) ? labels.length : Math.min(labels.length - 1, (value - low) / step));
  return { labels, colours, codes: Uint8Array.from(values, codeOf) };
}
