// The printed figures name the point under the pointer, and ring the chosen one.
import { choose, chosen, onChoice } from "choice";
import { shape } from "dom";
import { hideTip, showTip } from "tip";

const REACH = 9;

for (const figure of document.querySelectorAll("figure")) {
  const svg = figure.querySelector("svg");
  const points = JSON.parse(figure.dataset.points);
  const kind = figure.dataset.name.endsWith("loadings") ? "variable" : "sample";

  const nearest = (event) => {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    let [found, reach] = [null, REACH];
    for (const [x, y, name] of points) {
      const distance = Math.hypot(x - at.x, y - at.y);
      if (distance < reach) [found, reach] = [name, distance];
    }
    if (found === null) hideTip();
    else showTip(found, event.clientX, event.clientY);
    return found;
  };
  svg.addEventListener("pointermove", nearest);
  svg.addEventListener("pointerleave", hideTip);
  svg.addEventListener("click", (event) => {
    const name = nearest(event);
    if (name !== null) choose(kind, name);
  });

  const rings = svg.appendChild(shape("g", {}));
  onChoice(() => {
    const own = points.filter(([, , name]) => name === chosen[kind]);
    rings.replaceChildren(...own.map(([cx, cy]) => shape("circle", { class: "chosen", cx, cy, r: 7 })));
  });
}
