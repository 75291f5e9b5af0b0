// Lines for the analysis file. Names are written as JSON, which YAML reads as the same text.
import { results, words } from "results";

export function plotSetting(pair, color, shape) {
  const setting = { ...results.plot, components: [pair.map((index) => index + 1)], color, shape };
  const entries = Object.entries(setting).filter(([, value]) => value !== undefined);
  return `plot: {${entries.map(([key, value]) => `${key}: ${JSON.stringify(value)}`).join(", ")}}`;
}

// With those that are excluded already, since the file may hold the key only once.
export function excludeSetting(rows) {
  const entries = [...results.excluded, ...rows.map((row) => [results.names[row], words.reason])];
  return ["exclude:", ...entries.map((entry) => `  ${entry.map((text) => JSON.stringify(text)).join(": ")}`)].join("\n");
}
