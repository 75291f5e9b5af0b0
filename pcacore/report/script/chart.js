// Draws a view with ECharts, rings what is chosen, and knows where each point lies on the screen.
import { chosen } from "choice";
import { element } from "dom";
import { INK, named } from "marks";
import { namesOf, shown } from "results";

const CLOCK = { year: "{yyyy}", month: "{yyyy}-{MM}", day: "{MM}-{dd}" };

function axis({ title, isClock, inverse, isTight }, range, nameGap) {
  const [min, max] = range ?? (isTight ? ["dataMin", "dataMax"] : []);
  const areEndsRound = min === undefined;
  const formatter = isClock ? CLOCK : (value) => shown(value, 8);
  return {
    type: isClock ? "time" : "value", scale: true, inverse, min, max,
    name: title, nameLocation: "middle", nameGap, nameTextStyle: { color: INK },
    splitLine: { show: false }, axisLine: { show: true, onZero: false }, axisTick: { show: true },
    axisLabel: { hideOverlap: true, showMinLabel: areEndsRound, showMaxLabel: areEndsRound, formatter },
  };
}

export class Chart {
  constructor(holder) {
    this.element = holder;
    this.ranges = {};
    const surface = holder.appendChild(element("div", { style: "height: 100%" }));
    this.drawing = echarts.init(surface, null, { width: 300, height: 200 });
    new ResizeObserver(() => this.fit()).observe(holder);
  }

  fit() {
    const [width, height] = [this.element.clientWidth, this.element.clientHeight];
    if (width && (width !== this.drawing.getWidth() || height !== this.drawing.getHeight())) this.drawing.resize({ width, height });
  }

  show(view, ranges = this.ranges) {
    Object.assign(this, { view, ranges });
    const option = this.option(view.hasKey);
    this.margins = option.grid;
    this.fit();
    this.drawing.setOption(option, { notMerge: true });
  }

  option(hasKey) {
    const { view, ranges } = this;
    const rings = named(this.chosenPoints(), { color: "transparent", borderColor: "#000", borderWidth: 2, opacity: 1 }, 15);
    const keyed = [...new Set(view.series.map(({ name }) => name).filter(Boolean))];
    const top = hasKey ? 40 + 20 * Math.floor(keyed.length / 5) : 24;
    return {
      animation: false, useUTC: true,
      grid: { left: 62, right: 24, bottom: 46, top, outerBoundsMode: "none" },
      legend: { show: Boolean(hasKey), data: keyed, top: 0, selectedMode: false, itemWidth: 10, itemHeight: 10 },
      xAxis: axis(view.x, ranges.x, 28), yAxis: axis(view.y, ranges.y, 46), series: [...view.series, rings],
    };
  }

  chosenPoints() {
    return this.view.targets.flatMap(({ kind, x, y }) => {
      const index = namesOf[kind].indexOf(chosen[kind]);
      return index < 0 ? [] : [[x[index], y[index], chosen[kind]]];
    });
  }

  toData(pixel) {
    return this.drawing.convertFromPixel("grid", pixel);
  }

  // The corners of the plot, in pixels.
  frame() {
    const { left, right, top, bottom } = this.margins;
    return [[left, top], [this.drawing.getWidth() - right, this.drawing.getHeight() - bottom]];
  }

  // The targets' points that are in view, with their pixels. Both axes are linear, so two corners fix them all.
  *points() {
    const [[left, top], [right, bottom]] = this.frame();
    const [[x0, y0], [x1, y1]] = [this.toData([left, top]), this.toData([right, bottom])];
    for (const target of this.view.targets) {
      for (const index of target.indexes) {
        const across = left + ((target.x[index] - x0) / (x1 - x0)) * (right - left);
        const down = top + ((target.y[index] - y0) / (y1 - y0)) * (bottom - top);
        const isInView = across > left - 1 && across < right + 1 && down > top - 1 && down < bottom + 1;
        if (isInView) yield { target, index, across, down };
      }
    }
  }

  zoomTo(corners) {
    const [a, b] = corners.map((pixel) => this.toData(pixel));
    const range = (side) => [Math.min(a[side], b[side]), Math.max(a[side], b[side])];
    this.show(this.view, { x: range(0), y: range(1) });
  }

  // By half, about the chosen point if it is in view.
  zoomIn() {
    const [[left, top], [right, bottom]] = this.frame();
    const centre = [...this.points()].find(({ target, index }) => namesOf[target.kind][index] === chosen[target.kind]);
    const { across, down } = centre ?? { across: (left + right) / 2, down: (top + bottom) / 2 };
    this.zoomTo([-1, 1].map((side) => [across + (side * (right - left)) / 4, down + (side * (bottom - top)) / 4]));
  }
}
