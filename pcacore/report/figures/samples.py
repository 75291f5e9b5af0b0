"""What the figures of fitted and of new samples share."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from pcacore.core.arrays import Floats, Ints, evenly, largest, ratio
from pcacore.core.model import EXTREME, OK, OUTLIER, Limits, Model
from pcacore.eigen.results import SampleAnalysis
from pcacore.eigen.samples import Samples
from pcacore.ingest.study.times import DAY
from pcacore.report.figures import marks
from pcacore.report.figures.canvas import ALARM, BLUE, ORANGE, Canvas
from pcacore.report.figures.names import shortened
from pcacore.support.i18n import _
from pcacore.wording import terms
from pcacore.wording.numbers import percent

DENSITY_SAMPLE = 100_000
MOST_MARKED = 300
MOST_LABELS = 8
Statistic = Literal["t2", "q"]


def component_label(model: Model, index: int) -> str:
    """An axis title such as "PC1 (36.2%)"."""
    return f"PC{index + 1} ({percent(model.percent[index])})"


class SamplePlots(ABC):
    """The samples that are drawn, and what all their plots share."""

    def __init__(self, results: SampleAnalysis, samples: Samples) -> None:
        self.results = results
        self.samples = samples
        self.model = samples.model
        self.n = len(self.samples.status)
        self.is_dense = self.n > marks.MOST_POINTS
        outliers = np.flatnonzero(self.samples.status == OUTLIER)
        # Of a large table: evenly spaced rows for the density, and the flagged ones as points.
        self.marked = np.union1d(self.samples.flagged, outliers[evenly(len(outliers), MOST_MARKED)])
        self.rows = np.union1d(evenly(self.n, DENSITY_SAMPLE), self.marked)
        self.status = self.samples.status[self.rows]
        self.flagged: Ints = np.searchsorted(self.rows, self.samples.flagged)  # as places in `rows`, the worst first

    @cached_property
    def scores(self) -> Floats:
        """The first two of each drawn row."""
        return first_two(
            self.samples.scores.with_rows(self.rows).with_columns(np.arange(min(2, self.samples.scores.p))).read()
        )

    @abstractmethod
    def score_plot(self, canvas: Canvas) -> None:
        """PC2 against PC1."""

    @abstractmethod
    def _status_by(self, statistic: Statistic) -> Ints:
        """Of each drawn row, in the chart of one distance."""

    @abstractmethod
    def _outlier_limits(self) -> Limits: ...

    def control_charts(self, canvas: Canvas) -> None:
        """T² and Q against time, or in the samples' order, with their limits."""
        time = self.results.time
        x = self.rows + 1.0 if time is None else time.values[self.rows] / (DAY if time.is_clock else 1)
        ends = np.array([0.5, self.n + 0.5]) if time is None else x
        statistics: list[Statistic] = ["t2", "q"]
        for axes, name in zip(canvas.axes(2, 1.55, legend=status_labels()), statistics, strict=True):
            values = getattr(self.samples, name)[self.rows]
            usual, gross = (getattr(pair, name) for pair in (self.samples.limits, self._outlier_limits()))
            # One gross fault would flatten the rest against the axis; square roots keep both in view.
            top = max(values.max(), gross or usual or 0) or 1.0
            power = 0.5 if top > 8 * (gross or usual or np.inf) else 1.0
            y = values**power
            marks.frame(axes, ends, np.array([0, top**power]), margin=0.04)
            if self.is_dense:
                marks.density(axes, x, y)
            elif self.n <= 500:
                order = np.argsort(x, kind="stable")
                axes.plot(x[order], y[order], color="#c4c4c4", linewidth=0.7)
            status = self._status_by(name)
            handles = self._by_status(axes, x, y, status)
            marks.limit_line(axes, usual and usual**power)
            marks.limit_line(axes, gross and gross**power, style=":")
            if time and time.is_clock:
                marks.clock_ticks(axes, has_dates=np.abs(x).max() >= 1)
            else:
                axes.xaxis.set_major_locator(MaxNLocator(8, integer=time is None, min_n_ticks=1))
            axes.set_ylabel(("√" if power < 1 else "") + terms.statistic(name))
            self._name(canvas, axes, x, y, self.flagged[status[self.flagged] > 0][: 4 if self.n > 100 else MOST_LABELS])
        axes.set_xlabel(shortened([time.name], 60)[0] if time else _("Sample, in input order"))
        canvas.legend(handles)

    def _begin_scores(self, canvas: Canvas, legend: list[str], also_framed: list[Floats]) -> Axes:
        (axes,) = canvas.axes(legend=legend)
        marks.frame(axes, *np.vstack([self.scores, *also_framed, [[0, 0]]]).T)
        marks.origin(axes)
        if self.is_dense:
            marks.density(axes, *self.scores.T)
        axes.set_xlabel(component_label(self.model, 0))
        axes.set_ylabel(component_label(self.model, 1) if self.samples.scores.p > 1 else _("(no second component)"))
        return axes

    def _by_status(self, axes: Axes, x: Floats, y: Floats, status: Ints | None = None) -> list[object]:
        status = self.status if status is None else status
        drawn = np.isin(self.rows, self.marked) if self.is_dense else np.ones(len(x), dtype=bool)
        looks = ((OK, BLUE, "o"), (EXTREME, ORANGE, "s"), (OUTLIER, ALARM, "^"))
        size = 100 if self.is_dense else len(x)
        return [marks.dots(axes, np.column_stack([x, y])[drawn & (status == s)], c, m, size) for s, c, m in looks]

    def _notable_in_plane(self, x: Floats, y: Floats, furthest: int) -> Ints:
        reach = np.hypot(ratio(x, x.std()), ratio(y, y.std()))
        if self.n <= marks.ALL_LABELLED:
            return largest(reach, self.n)
        # A sample may be flagged for what this plane does not show, and would be named amid the crowd.
        seen = (self.status[self.flagged] == OUTLIER) | (reach[self.flagged] > 1.8)
        seen[:1] = True  # the answer names it
        farthest = largest(reach, furthest).tolist() if furthest else []
        return np.array(list(dict.fromkeys(self.flagged[seen][:5].tolist() + farthest))[:MOST_LABELS], dtype=int)

    def _name(self, canvas: Canvas, axes: Axes, x: Floats, y: Floats, labelled: Ints) -> None:
        """Every drawn point answers to the pointer."""
        shown = np.searchsorted(self.rows, self.marked) if self.is_dense else np.arange(self.n)
        canvas.named_points.append((axes, x[shown], y[shown], self.results.names(self.rows[shown])))
        names = self.results.names(self.rows[labelled])
        marks.label(axes, x[labelled], y[labelled], names, np.column_stack([x, y])[shown])


def status_labels() -> list[str]:
    """For a legend, in the order of the codes."""
    return [terms.status(code) for code in (OK, EXTREME, OUTLIER)]


def first_two(scores: Floats) -> Floats:
    """The first two columns; a table of rank one lies along a line."""
    return np.pad(scores[:, :2], ((0, 0), (0, max(0, 2 - scores.shape[1]))))
