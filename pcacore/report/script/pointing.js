// Hovering, tapping and stepping through a chart's points.
import { choose } from "choice";
import { namesOf } from "results";
import { hideTip, showTip } from "tip";

const REACH = { mouse: 12, touch: 24 };

export function pixelOf(event, chart) {
  const box = chart.element.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

export function answerToPointing(chart) {
  const { element } = chart;
  let current = null;

  function pointAt(point) {
    current = point;
    const box = element.getBoundingClientRect();
    if (point) showTip(point.target.describe(point.index), box.left + point.across, box.top + point.down);
    else hideTip();
  }

  function nearest(event) {
    const [across, down] = pixelOf(event, chart);
    let [found, reach] = [null, REACH[event.pointerType] ?? REACH.mouse];
    for (const point of chart.points()) {
      const distance = Math.hypot(point.across - across, point.down - down);
      if (distance < reach) [found, reach] = [point, distance];
    }
    return found;
  }

  function step(by) {
    const points = [...chart.points()].sort((a, b) => a.across - b.across);
    const place = points.findIndex(({ target, index }) => target.y === current?.target.y && index === current.index);
    pointAt(points.at(place < 0 ? Math.min(0, by) : (place + by) % points.length));
  }

  const chooseCurrent = () => current && choose(current.target.kind, namesOf[current.target.kind][current.index]);
  const keys = { ArrowRight: () => step(1), ArrowLeft: () => step(-1), Enter: chooseCurrent, " ": chooseCurrent, Escape: hideTip };

  element.addEventListener("pointermove", (event) => pointAt(event.buttons ? null : nearest(event)));
  element.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && hideTip());
  element.addEventListener("blur", hideTip);
  element.addEventListener("click", (event) => {
    pointAt(nearest(event));
    chooseCurrent();
  });
  element.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key]();
  });
}
