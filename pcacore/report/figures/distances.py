"""Figures of what makes samples unusual: Q against T², control charts, and a variable's trend."""

from functools import cached_property
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from pcacore.core.arrays import Floats, Ints
from pcacore.core.model import OK, Limits
from pcacore.eigen.results import Monitoring
from pcacore.ingest.study.times import DAY
from pcacore.report.figures import marks
from pcacore.report.figures.canvas import INK, Canvas
from pcacore.report.figures.classes import by_status
from pcacore.report.figures.names import shortened
from pcacore.report.figures.samples import MOST_LABELS, SamplePlots
from pcacore.support.i18n import _
from pcacore.wording import terms

FEW_SAMPLES = 15  # beyond this, those within the limits crowd one corner of the distance plot
MOST_JOINED = 500
Statistic = Literal["t2", "q"]


class DistancePlots(SamplePlots):
    """Of fitted or of new samples."""

    def influence(self, canvas: Canvas) -> None:
        """Q against T², with their limits."""
        classes = by_status(self.status)
        (axes,) = canvas.axes(legend=classes.labels)
        x, y, limits = self.samples.t2[self.rows], self.samples.q[self.rows], self.samples.limits
        marks.frame(axes, np.append(x, [0, limits.t2 or 0]), np.append(y, [0, limits.q or 0]), margin=0.05)
        canvas.legend(marks.classed_dots(axes, np.column_stack([x, y]), classes))
        marks.limit_line(axes, limits.t2, vertical=True)
        marks.limit_line(axes, limits.q)
        axes.set_xlabel(_("T² (distance within the model)"))
        axes.set_ylabel(_("Q (distance from the model)"))
        others = np.setdiff1d(np.arange(self.n), self.flagged) if self.n <= FEW_SAMPLES else self.flagged[:0]
        self._name(canvas, axes, x, y, np.append(self.flagged[: 4 if self.drawn.is_dense else MOST_LABELS], others))

    def control_charts(self, canvas: Canvas) -> None:
        """T² and Q against time, or in the samples' order, with their limits."""
        statistics: list[Statistic] = ["t2", "q"]
        # A fit's outliers come from the screen, not from a limit.
        outer = self.model.new_outlier_limits if isinstance(self.results, Monitoring) else Limits()
        for axes, name in zip(canvas.axes(2, 1.55, legend=by_status(self.status).labels), statistics, strict=True):
            values = getattr(self.samples, name)[self.rows]
            usual, gross = getattr(self.samples.limits, name), getattr(outer, name)
            # One gross fault would flatten the rest against the axis; square roots keep both in view.
            top = max(values.max(), gross or usual or 0) or 1.0
            power = 0.5 if top > 8 * (gross or usual or np.inf) else 1.0
            handles = self._series(
                canvas, axes, values**power, np.array([0, top**power]), self.results.status_by(name, self.rows)
            )
            marks.limit_line(axes, usual and usual**power)
            marks.limit_line(axes, gross and gross**power, style=":")
            axes.set_ylabel(("√" if power < 1 else "") + terms.statistic(name))
        axes.set_xlabel(self._sequence_title)
        canvas.legend(handles)

    def trend(self, canvas: Canvas, variable: int) -> None:
        """One variable's values, against the band in which the model's samples lay."""
        name = self.results.variables[variable]
        values = self.results.numbers(name, self.rows)
        assert values is not None
        band = self.model.usual_band[:, variable]
        (axes,) = canvas.axes(height=2.0, legend=by_status(self.status).labels)
        axes.axhspan(*band, color="#e8f1f8", zorder=0)
        canvas.legend(self._series(canvas, axes, values, np.append(values, band), self.status))
        axes.set(xlabel=self._sequence_title, ylabel=shortened([name], 28)[0])

    @cached_property
    def _sequence_title(self) -> str:
        time = self.results.time
        return shortened([time.name], 60)[0] if time else _("Sample, in input order")

    def _places(self, rows: Ints) -> Floats:
        time = self.results.time
        return np.asarray(rows + 1.0 if time is None else time.values[rows] / (DAY if time.is_clock else 1))

    def _series(self, canvas: Canvas, axes: Axes, y: Floats, framed: Floats, status: Ints) -> list[object]:
        time, x = self.results.time, self._places(self.rows)
        marks.frame(axes, np.array([0.5, self.n + 0.5]) if time is None else x, framed, margin=0.04)
        if self.n <= MOST_JOINED:
            order = np.argsort(x, kind="stable")
            axes.plot(x[order], y[order], color="#d4d4d4", linewidth=0.7)
        handles = marks.classed_dots(axes, np.column_stack([x, y]), by_status(status))
        if isinstance(self.results, Monitoring) and self.results.onset:
            axes.axvline(self._places(np.array([self.results.onset.row]))[0], color=INK, linewidth=0.8)
        if time and time.is_clock:
            marks.clock_ticks(axes, has_dates=np.abs(x).max() >= 1)
        else:
            axes.xaxis.set_major_locator(MaxNLocator(8, integer=time is None, min_n_ticks=1))
        named = self.flagged[(status[self.flagged] > OK) & ~np.isnan(y[self.flagged])]
        self._name(canvas, axes, x, y, named[: 3 if self.n > 100 else MOST_LABELS])
        return handles
