"""Figures of new samples: control charts, and their scores among the model's."""

from typing import Literal

import numpy as np
from matplotlib.ticker import MaxNLocator

from pcacore.eigen.results import Monitoring
from pcacore.report.figures import marks
from pcacore.report.figures.canvas import Canvas
from pcacore.report.figures.samples import MOST_LABELS, SamplePlots, first_two, status_labels
from pcacore.support.i18n import _
from pcacore.wording import terms


class MonitoringPlots(SamplePlots):
    """Under the leading model."""

    results: Monitoring

    def __init__(self, results: Monitoring) -> None:
        super().__init__(results, results.samples)

    def score_plot(self, canvas: Canvas) -> None:
        """PC2 against PC1, over the model's own samples."""
        x, y = self.scores.T
        cloud = first_two(self.model.cloud)
        axes = self._begin_scores(canvas, [_("model's samples"), *status_labels()], [cloud])
        fitted = marks.dots(axes, cloud, color="#c4c4c4", of=max(len(cloud), self.n))
        canvas.legend([fitted, *self._by_status(axes, x, y)])
        self._name(canvas, axes, x, y, self._notable_in_plane(x, y, furthest=0))

    def control_charts(self, canvas: Canvas) -> None:
        """T² and Q in the samples' order, with their limits."""
        model, x = self.model, self.rows + 1.0
        statistics: list[Literal["t2", "q"]] = ["t2", "q"]
        for axes, name in zip(canvas.axes(2, 1.55, legend=status_labels()), statistics, strict=True):
            values = getattr(self.samples, name)[self.rows]
            limits = (model.new_limits, model.new_outlier_limits)
            usual, gross = (getattr(pair, name) for pair in limits)
            # One gross fault would flatten the rest against the axis; square roots keep both in view.
            top = max(values.max(), gross or 0) or 1.0
            power = 0.5 if top > 8 * (gross or np.inf) else 1.0
            y = values**power
            marks.frame(axes, np.array([0.5, self.n + 0.5]), np.array([0, top**power]), margin=0.04)
            if self.is_dense:
                marks.density(axes, x, y)
            elif self.n <= 500:
                axes.plot(x, y, color="#c4c4c4", linewidth=0.7)
            status = self.results.status_by(name, self.rows)
            handles = self._by_status(axes, x, y, status)
            marks.limit_line(axes, usual and usual**power)
            marks.limit_line(axes, gross and gross**power, style=":")
            axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
            axes.set_ylabel(("√" if power < 1 else "") + terms.statistic(name))
            self._name(canvas, axes, x, y, self.flagged[status[self.flagged] > 0][: 4 if self.n > 100 else MOST_LABELS])
        axes.set_xlabel(_("Sample, in input order"))
        canvas.legend(handles)
