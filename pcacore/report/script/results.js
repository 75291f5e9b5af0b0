// The saved results, unpacked, and how they are put into words.
import { byId } from "dom";

const TYPES = { "<u1": Uint8Array, "<u2": Uint16Array, "<u4": Uint32Array, "<f4": Float32Array, "<f8": Float64Array };

function unpack([type, text]) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return new TYPES[type](bytes.buffer);
}

const revive = (_, value) => (Array.isArray(value?.packed) ? unpack(value.packed) : value);
export const results = JSON.parse(byId("results").textContent, revive);
export const { words } = results;
export const namesOf = { sample: results.names, variable: results.variables };
export const everyVariable = [...results.variables.keys()];

const width = results.variables.length;
export const valuesOfSample = (row) => results.values.subarray(row * width, (row + 1) * width);
export const valuesOfVariable = (column) => Float64Array.from(results.names, (_, row) => results.values[row * width + column]);

export const shown = (value, digits = 5) => (Number.isNaN(value) ? "–" : String(Number(value.toPrecision(digits))));

export function describeSample(row, components) {
  const groups = results.groups.map(({ name, labels, codes }) => `${name}: ${labels[codes[row]] ?? "–"}`);
  const scores = components.map(({ name, scores }) => `${name} = ${shown(scores[row])}`);
  const distances = `T² = ${shown(results.t2[row])}, Q = ${shown(results.q[row])}`;
  const status = `${words.status}: ${words.statuses[results.status[row]]}`;
  return [results.names[row], ...groups, scores.join(", "), distances, status].join("\n");
}

export function describeVariable(column, components) {
  const loadings = components.map(({ name, loadings }) => `${name} = ${shown(loadings[column])}`);
  return `${results.variables[column]}\n${loadings.join(", ")}`;
}
