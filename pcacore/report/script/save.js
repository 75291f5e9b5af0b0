// Saves a chart as it stands, with its legend.
import { element } from "dom";

const SIZE = { width: 720, height: 540, devicePixelRatio: 3 };

export function save(chart, name, format) {
  const isSvg = format === "svg";
  const drawing = echarts.init(isSvg ? null : element("div"), null, { ...SIZE, renderer: isSvg ? "svg" : "canvas", ssr: isSvg });
  drawing.setOption({ ...chart.option(true), backgroundColor: "#fff" });
  const href = isSvg ? URL.createObjectURL(new Blob([drawing.renderToSVGString()], { type: "image/svg+xml" })) : drawing.getDataURL();
  element("a", { href, download: `${name}.${format}` }).click();
  drawing.dispose();
}
