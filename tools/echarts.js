// The parts of Apache ECharts that the report uses. `make charts` bundles them into pcacore/report/script/vendor.
import { LineChart, ScatterChart } from "echarts/charts";
import { GridSimpleComponent, LegendPlainComponent, MarkLineComponent } from "echarts/components";
import { use } from "echarts/core";
import { LabelLayout } from "echarts/features";
import { CanvasRenderer, SVGRenderer } from "echarts/renderers";

use([LineChart, ScatterChart, GridSimpleComponent, LegendPlainComponent, MarkLineComponent, LabelLayout]);
use([CanvasRenderer, SVGRenderer]);

export { init } from "echarts/core";
