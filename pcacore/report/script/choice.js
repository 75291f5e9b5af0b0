// The sample and the variable that are chosen, by name. Every plot and table follows them.

export const chosen = { sample: null, variable: null, last: null };
const listeners = [];

export function choose(kind, name) {
  Object.assign(chosen, { [kind]: name, last: kind });
  for (const listener of listeners) listener();
}

export const onChoice = (listener) => listeners.push(listener);
