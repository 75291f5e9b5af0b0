"""Figures of fitted samples: scores, distances and ranks."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from pcacore.core.arrays import Floats, Ints
from pcacore.core.diagnostics.groups import Grouping, level_codes
from pcacore.core.model import EXTREME, OK, OUTLIER, Limits
from pcacore.core.ranking import Ranking
from pcacore.eigen.results import TableFit
from pcacore.report.figures import marks
from pcacore.report.figures.canvas import ALARM, GREY, ORANGE, PALETTE, Canvas
from pcacore.report.figures.names import shortened
from pcacore.report.figures.samples import MOST_LABELS, MOST_MARKED, SamplePlots, Statistic, first_two, status_labels
from pcacore.support.i18n import _
from pcacore.support.terminal import text_width

MARKERS = "os^DvP<X>p"
MOST_GROUPS = 30
MOST_ELLIPSES = 8
FEW_SAMPLES = 15  # beyond this, those within the limits crowd one corner of the distance plot


class FitPlots(SamplePlots):
    """Of the samples that a model was fitted to."""

    @property
    def grouping(self) -> tuple[str, Grouping] | None:
        """The first one, if it has few enough levels to colour by."""
        name, grouping = next(iter(self.samples.groups.items()), ("", None))
        usable = grouping is not None and 1 < len(grouping.levels) <= MOST_GROUPS
        return (name, grouping) if grouping and usable else None

    def score_plot(self, canvas: Canvas) -> None:
        """PC2 against PC1, by group, with the outliers ringed."""
        x, y = self.scores.T
        outlines = self._ellipses()
        legend = shortened(self.grouping[1].levels, 18) if self.grouping else []
        axes = self._begin_scores(canvas, legend, list(outlines.values()))
        if self.grouping:
            canvas.legend(self._by_group(axes, outlines))
        elif not self.is_dense:
            marks.dots(axes, self.scores)
        ringed = self.status == OUTLIER
        axes.plot(x[ringed][:MOST_MARKED], y[ringed][:MOST_MARKED], "o", ms=9, mfc="none", mec=ALARM, mew=1.1)
        if self.is_dense:
            marks.dots(axes, self.scores[np.searchsorted(self.rows, self.marked)], color=ORANGE, of=100)
        self._name(canvas, axes, x, y, self._notable_in_plane(x, y, furthest=0 if self.is_dense else 5))

    def distance_plot(self, canvas: Canvas) -> None:
        """Q against T², with their limits."""
        (axes,) = canvas.axes(legend=status_labels())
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

    def _status_by(self, statistic: Statistic) -> Ints:
        limit = getattr(self.samples.limits, statistic) or np.inf
        is_beyond = getattr(self.samples, statistic)[self.rows] > limit
        return np.where(self.status == OUTLIER, OUTLIER, np.where(is_beyond, EXTREME, OK))

    def _outlier_limits(self) -> Limits:
        return Limits()  # the screen finds them, not a limit

    def _by_group(self, axes: Axes, outlines: dict[int, Floats]) -> list[object]:
        assert self.grouping is not None
        name, grouping = self.grouping
        codes = level_codes(self.results.groups[name].gather(self.rows), grouping.levels)
        handles = []
        for level, centre in enumerate(first_two(grouping.centroids)):
            color = PALETTE[level % len(PALETTE)]
            marker = MARKERS[level % len(MARKERS)]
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
        grouping = self.grouping[1]
        turn = np.linspace(0, 2 * np.pi, 61)
        circle = np.column_stack([np.cos(turn), np.sin(turn)])
        shapes = enumerate(grouping.ellipses)
        return {i: grouping.centroids[i, :2] + circle @ shape.T for i, shape in shapes if not np.isnan(shape).any()}


def rank_plot(canvas: Canvas, results: TableFit, ranking: Ranking, most: int) -> None:
    """The first ranks, with their ranges."""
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
