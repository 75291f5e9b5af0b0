// How each class looks, and the legend whose boxes switch classes on and off.
import { element, shape } from "dom";
import { results, words } from "results";

const SYMBOLS = [
  "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0z", "M-5-5h10v10h-10z", "M0-5l5 10h-10z", "M0-5l5 5-5 5-5-5z", "M0 5l5-10h-10z",
  "M-2-5h4v3h3v4h-3v3h-4v-3h-3v-4h3z", "M-5 0l10-5v10z", "M-5-5h10l-10 10h10z", "M5 0l-10-5v10z", "M0-5l5 4-2 6h-6l-2-6z",
];

export const labelOf = (classes, code) => classes.labels[code] ?? words.blank;
export const colourOf = (classes, code) => classes.colours[code] ?? results.colours.none;
export const symbolOf = (code) => SYMBOLS[code % SYMBOLS.length];

// `off` is the set of codes that are switched off, and is changed in place.
export function legendEntries(classes, off, areShapes, onChange) {
  if (classes.isPlain) return [];
  return [...new Set(classes.codes)].sort((a, b) => a - b).map((code) => {
    const onchange = ({ target }) => {
      if (target.checked) off.delete(code);
      else off.add(code);
      onChange();
    };
    const mark = shape("path", { d: symbolOf(areShapes ? code : 0), fill: areShapes ? "#777" : colourOf(classes, code) });
    const box = element("input", { type: "checkbox", checked: !off.has(code), onchange });
    return element("label", {}, box, shape("svg", { viewBox: "-6 -6 12 12" }, mark), labelOf(classes, code));
  });
}
