"""Figures of the samples: scores, distances, control charts and ranks."""

from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from pcacore.core.arrays import Floats, Ints, evenly, largest, ratio
from pcacore.core.diagnostics.groups import Grouping, level_codes
from pcacore.core.model import EXTREME, OK, OUTLIER
from pcacore.core.ranking import Ranking
from pcacore.eigen.results import Fit, Results
from pcacore.report.figures import marks
from pcacore.report.figures.canvas import ALARM, BLUE, GREY, ORANGE, PALETTE, Canvas
from pcacore.report.figures.names import shortened
from pcacore.support.i18n import _
from pcacore.support.terminal import text_width
from pcacore.wording import terms
from pcacore.wording.numbers import percent

MARKERS = "os^DvP<X>p"
MOST_GROUPS = 30
MOST_ELLIPSES = 8
DENSITY_SAMPLE = 100_000
MOST_MARKED = 300
MOST_LABELS = 8
FEW_SAMPLES = 15  # beyond this, those within the limits crowd one corner of the distance plot


def component_label(fit: Fit, index: int) -> str:
    return f"PC{index + 1} ({percent(fit.model.percent[index])})"


class SamplePlots:
    def __init__(self, results: Results, fit: Fit) -> None:
        assert fit.samples is not None
        self.results, self.fit, self.samples = results, fit, fit.samples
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
        return _two(
            self.samples.scores.with_rows(self.rows).with_columns(np.arange(min(2, self.samples.scores.p))).read()
        )

    @property
    def grouping(self) -> tuple[str, Grouping] | None:
        name, grouping = next(iter(self.samples.groups.items()), ("", None))
        usable = grouping is not None and 1 < len(grouping.levels) <= MOST_GROUPS and not self.results.is_monitoring
        return (name, grouping) if grouping and usable else None

    def score_plot(self, canvas: Canvas) -> None:
        x, y = self.scores.T
        legend = shortened(self.grouping[1].levels, 18) if self.grouping else []
        (axes,) = canvas.axes(legend=[_("model's samples"), *_statuses()] if self.results.is_monitoring else legend)
        outlines = self._ellipses()
        cloud = _two(self.fit.model.cloud) if self.results.is_monitoring else np.empty((0, 2))
        marks.frame(axes, *np.vstack([self.scores, cloud, *outlines.values(), [[0, 0]]]).T)
        marks.origin(axes)
        if self.is_dense:
            marks.density(axes, x, y)
        if self.results.is_monitoring:
            fitted = marks.dots(axes, cloud, color="#c4c4c4", of=max(len(cloud), self.n))
            canvas.legend([fitted, *self._by_status(axes, x, y)])
        elif self.grouping:
            canvas.legend(self._by_group(axes, outlines))
        elif not self.is_dense:
            marks.dots(axes, self.scores)
        if not self.results.is_monitoring:
            ringed = self.status == OUTLIER
            axes.plot(x[ringed][:MOST_MARKED], y[ringed][:MOST_MARKED], "o", ms=9, mfc="none", mec=ALARM, mew=1.1)
            if self.is_dense:
                marks.dots(axes, self.scores[np.searchsorted(self.rows, self.marked)], color=ORANGE, of=100)
        axes.set_xlabel(component_label(self.fit, 0))
        axes.set_ylabel(component_label(self.fit, 1) if self.samples.scores.p > 1 else _("(no second component)"))
        self._name(canvas, axes, x, y, self._notable_in_plane(x, y))

    def distance_plot(self, canvas: Canvas) -> None:
        (axes,) = canvas.axes(legend=_statuses())
        x, y, limits = self.samples.t2[self.rows], self.samples.q[self.rows], self.samples.limits
        marks.frame(axes, np.append(x, [0, limits.t2 or 0]), np.append(y, [0, limits.q or 0]), margin=0.05)
        if self.is_dense:
            marks.density(axes, x, y)
        canvas.legend(self._by_status(axes, x, y))
        marks.limit_line(axes, limits.t2, vertical=True)
        marks.limit_line(axes, limits.q)
        axes.set_xlabel(_("T² (distance within the model)"))
        axes.set_ylabel(_("Q (distance from the model)"))
        others = np.setdiff1d(np.arange(self.n), self.flagged) if self.n <= FEW_SAMPLES else self.flagged[:0]
        self._name(canvas, axes, x, y, np.append(self.flagged[: 4 if self.is_dense else MOST_LABELS], others))

    def control_charts(self, canvas: Canvas) -> None:
        model, x = self.fit.model, self.rows + 1.0
        for axes, name in zip(canvas.axes(2, 1.55, legend=_statuses()), ("t2", "q"), strict=True):
            values, limits = getattr(self.samples, name)[self.rows], (model.new_limits, model.new_outlier_limits)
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
            status = (values > (usual or np.inf)).astype(int) + (values > (gross or np.inf))
            handles = self._by_status(axes, x, y, status)
            marks.limit_line(axes, usual and usual**power)
            marks.limit_line(axes, gross and gross**power, style=":")
            axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
            axes.set_ylabel(("√" if power < 1 else "") + terms.statistic(name))
            self._name(canvas, axes, x, y, self.flagged[status[self.flagged] > 0][: 4 if self.n > 100 else MOST_LABELS])
        axes.set_xlabel(_("Sample, in input order"))
        canvas.legend(handles)

    def _by_status(self, axes: Axes, x: Floats, y: Floats, status: Ints | None = None) -> list[object]:
        status = self.status if status is None else status
        drawn = np.isin(self.rows, self.marked) if self.is_dense else np.ones(len(x), dtype=bool)
        looks = ((OK, BLUE, "o"), (EXTREME, ORANGE, "s"), (OUTLIER, ALARM, "^"))
        size = 100 if self.is_dense else len(x)
        return [marks.dots(axes, np.column_stack([x, y])[drawn & (status == s)], c, m, size) for s, c, m in looks]

    def _by_group(self, axes: Axes, outlines: dict[int, Floats]) -> list[object]:
        assert self.grouping is not None
        name, grouping = self.grouping
        codes = level_codes(self.results.groups[name].gather(self.rows), grouping.levels)
        handles = []
        for level, centre in enumerate(_two(grouping.centroids)):
            color, marker = PALETTE[level % len(PALETTE)], MARKERS[level % len(MARKERS)]
            points = centre[None] if self.is_dense else self.scores[codes == level]
            handles.append(marks.dots(axes, points, color=color, marker=marker, of=1 if self.is_dense else self.n))
            if level in outlines:
                axes.plot(*outlines[level].T, color=color, linewidth=0.9)
                axes.plot(*centre, "+", color=color, markersize=10)
        if not self.is_dense:
            marks.dots(axes, self.scores[codes == len(grouping.levels)], color=GREY, of=self.n)
        return handles

    def _ellipses(self) -> dict[int, Floats]:
        if not self.grouping or len(self.grouping[1].levels) > MOST_ELLIPSES or self.samples.scores.p < 2:
            return {}
        grouping, turn = self.grouping[1], np.linspace(0, 2 * np.pi, 61)
        circle = np.column_stack([np.cos(turn), np.sin(turn)])
        shapes = enumerate(grouping.ellipses)
        return {i: grouping.centroids[i, :2] + circle @ shape.T for i, shape in shapes if not np.isnan(shape).any()}

    def _notable_in_plane(self, x: Floats, y: Floats) -> Ints:
        reach = np.hypot(ratio(x, x.std()), ratio(y, y.std()))
        if self.n <= marks.ALL_LABELLED:
            return largest(reach, self.n)
        # A sample may be flagged for what this plane does not show, and would be named amid the crowd.
        seen = (self.status[self.flagged] == OUTLIER) | (reach[self.flagged] > 1.8)
        seen[:1] = True  # the answer names it
        farthest = [] if self.is_dense or self.results.is_monitoring else largest(reach, 5).tolist()
        return np.array(list(dict.fromkeys(self.flagged[seen][:5].tolist() + farthest))[:MOST_LABELS], dtype=int)

    def _name(self, canvas: Canvas, axes: Axes, x: Floats, y: Floats, labelled: Ints) -> None:
        """Every drawn point answers to the pointer."""
        shown = np.searchsorted(self.rows, self.marked) if self.is_dense else np.arange(self.n)
        canvas.named_points.append((axes, x[shown], y[shown], self.results.names(self.rows[shown])))
        names = self.results.names(self.rows[labelled])
        marks.label(axes, x[labelled], y[labelled], names, np.column_stack([x, y])[shown])


def rank_plot(canvas: Canvas, results: Results, ranking: Ranking, most: int) -> None:
    rows = np.argsort(ranking.rank, kind="stable")[:most]
    names = shortened(results.names(rows))
    (axes,) = canvas.axes(height=max(1.5, 0.15 * len(rows)), left=0.3 + 0.075 * max(map(text_width, names)))
    places = np.arange(len(rows))
    axes.hlines(places, ranking.rank_low[rows], ranking.rank_high[rows], color=GREY, linewidth=1.2)
    marks.dots(axes, np.column_stack([ranking.rank[rows], places]).astype(float), of=100)
    axes.set_yticks(places, names)
    axes.set_ylim(len(rows) - 0.3, -0.7)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    axes.set_xlabel(_("Rank, with its 95% range"))


def _statuses() -> list[str]:
    return [terms.status(code) for code in (OK, EXTREME, OUTLIER)]


def _two(scores: Floats) -> Floats:
    """The first two columns; a table of rank one lies along a line."""
    return np.pad(scores[:, :2], ((0, 0), (0, max(0, 2 - scores.shape[1]))))
