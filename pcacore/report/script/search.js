// Finds samples and variables by any part of their names, the shortest first.
import { choose } from "choice";
import { button } from "dom";
import { namesOf, words } from "results";

const MOST_FOUND = 12;

export function answerToSearch(field, list) {
  field.addEventListener("input", () => {
    const wanted = field.value.trim().toLowerCase();
    const found = Object.entries(wanted ? namesOf : {}).flatMap(([kind, names]) => (
      names.filter((name) => name.toLowerCase().includes(wanted)).map((name) => ({ kind, name }))
    ));
    found.sort((a, b) => a.name.length - b.name.length);
    const offers = found.slice(0, MOST_FOUND).map(({ kind, name }) => (
      Object.assign(button(name, () => choose(kind, name)), { title: words[kind] })
    ));
    list.replaceChildren(...(wanted && !found.length ? [words.noMatch] : offers));
  });
  field.addEventListener("keydown", (event) => event.key === "Enter" && list.querySelector("button")?.click());
}
