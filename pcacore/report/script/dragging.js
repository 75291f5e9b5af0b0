// A drag across a chart zooms to a box or draws a lasso.
import { shape } from "dom";
import { pixelOf } from "pointing";

const LEAST_DRAG = 8;

export function samplesInView(chart, isInside = () => true) {
  return [...chart.points()].filter((point) => point.target.kind === "sample" && isInside(point)).map(({ index }) => index);
}

// `mode` is the control that says what a drag does.
export function answerToDragging(chart, mode, onLasso) {
  const { element } = chart;
  const outline = shape("path", {});
  element.append(shape("svg", {}, outline));
  let path = [];
  let wasDragged = false;

  function corners() {
    const [[x0, y0], [x1, y1]] = [path[0], path.at(-1)];
    return mode.value === "lasso" ? path : [[x0, y0], [x1, y0], [x1, y1], [x0, y1]];
  }

  function finish() {
    wasDragged = [0, 1].every((side) => corners().some((corner) => Math.abs(corner[side] - path[0][side]) > LEAST_DRAG));
    if (wasDragged && mode.value === "zoom") chart.zoomTo([path[0], path.at(-1)]);
    else if (wasDragged) {
      const [lasso, context] = [new Path2D(outline.getAttribute("d")), new OffscreenCanvas(1, 1).getContext("2d")];
      onLasso(samplesInView(chart, ({ across, down }) => context.isPointInPath(lasso, across, down)));
    }
  }

  function clear() {
    path = [];
    outline.removeAttribute("d");
  }

  const allowScrolling = () => { element.style.touchAction = mode.value === "scroll" ? "auto" : "none"; };
  mode.value = matchMedia("(pointer: coarse)").matches ? "scroll" : "zoom";
  mode.addEventListener("change", allowScrolling);
  allowScrolling();

  element.addEventListener("pointerdown", (event) => {
    wasDragged = false;
    if (mode.value === "scroll" || event.button) return;
    path = [pixelOf(event, chart)];
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    if (!path.length) return;
    path.push(pixelOf(event, chart));
    outline.setAttribute("d", `M${corners().join("L")}z`);
  });
  element.addEventListener("pointerup", () => {
    if (path.length) finish();
    clear();
  });
  element.addEventListener("pointercancel", clear);
  // The click that ends a drag chooses nothing.
  element.addEventListener("click", (event) => wasDragged && event.stopImmediatePropagation(), { capture: true });
}
