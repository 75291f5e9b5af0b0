"""What all figures of samples share: which are drawn, and which are named."""

from functools import cached_property

import numpy as np
from matplotlib.axes import Axes

from pcacore.core.arrays import Floats, Ints, at_random, evenly
from pcacore.core.model import OUTLIER
from pcacore.eigen.results import SampleAnalysis
from pcacore.eigen.samples import Samples
from pcacore.report.figures import marks
from pcacore.report.figures.canvas import Canvas
from pcacore.support.i18n import _

MOST_DRAWN = 20_000
MOST_MARKED = 300
MOST_LABELS = 8


class Drawn:
    """The samples that figures show: of a large table, a seeded sample and those that stand out most."""

    def __init__(self, results: SampleAnalysis, samples: Samples) -> None:
        self.results = results
        self.samples = samples
        outliers = np.flatnonzero(samples.status == OUTLIER)
        marked = np.union1d(samples.flagged, outliers[evenly(len(outliers), MOST_MARKED)])
        seeded = at_random(results.n, MOST_DRAWN, results.settings.seed)
        self.rows = np.union1d(seeded, marked)
        self.is_seeded = np.isin(self.rows, seeded)  # only these stand for the whole table
        self.is_dense = results.n > marks.MOST_POINTS
        # Points answer to the pointer: all, or in a crowd those that stand out. These are places in `rows`.
        self.answering = np.searchsorted(self.rows, marked) if self.is_dense else np.arange(results.n)

    @cached_property
    def scores(self) -> Floats:
        """Along the axes that are shown."""
        return self.samples.shown.scores.take(self.rows)

    @cached_property
    def names(self) -> list[str]:
        """Of the points that answer to the pointer."""
        return self.results.names(self.rows[self.answering])

    @property
    def note(self) -> str:
        """For a caption; "" if all are drawn."""
        return sampled_note(len(self.rows), self.results.n)


def sampled_note(shown: int, total: int) -> str:
    """That not all samples are shown; "" if they are."""
    note = _("Showing {shown:,} of {total:,}: a seeded sample, and the most unusual.", shown=shown, total=total)
    return note if shown < total else ""


class SamplePlots:
    """Figures of the drawn samples."""

    def __init__(self, drawn: Drawn) -> None:
        self.drawn = drawn
        self.results, self.samples, self.rows = drawn.results, drawn.samples, drawn.rows
        self.model = self.samples.model
        self.n = self.results.n
        self.status = self.samples.status[self.rows]
        self.flagged: Ints = np.searchsorted(self.rows, self.samples.flagged)  # as places in `rows`, the worst first

    def _name(self, canvas: Canvas, axes: Axes, x: Floats, y: Floats, labelled: Ints) -> None:
        shown = self.drawn.answering
        canvas.named_points.append((axes, x[shown], y[shown], self.drawn.names))
        names = self.results.names(self.rows[labelled])
        marks.label(axes, x[labelled], y[labelled], names, np.column_stack([x, y])[shown])
