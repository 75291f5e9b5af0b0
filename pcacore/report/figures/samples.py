"""What all figures of samples share: which are drawn, and which are named."""

import numpy as np
from matplotlib.axes import Axes

from pcacore.core.arrays import Floats, Ints, at_random, evenly
from pcacore.core.model import OUTLIER
from pcacore.eigen.results import SampleAnalysis
from pcacore.eigen.samples import Samples
from pcacore.report.figures import marks
from pcacore.report.figures.canvas import Canvas

MOST_DRAWN = 20_000
MOST_MARKED = 300
MOST_LABELS = 8


class SamplePlots:
    """Of a large table, a seeded sample is drawn together with the samples that stand out most."""

    def __init__(self, results: SampleAnalysis, samples: Samples) -> None:
        self.results = results
        self.samples = samples
        self.model = samples.model
        self.n = len(self.samples.status)
        self.is_dense = self.n > marks.MOST_POINTS
        outliers = np.flatnonzero(self.samples.status == OUTLIER)
        self.marked = np.union1d(self.samples.flagged, outliers[evenly(len(outliers), MOST_MARKED)])
        self.rows = np.union1d(at_random(self.n, MOST_DRAWN, results.settings.seed), self.marked)
        self.status = self.samples.status[self.rows]
        self.flagged: Ints = np.searchsorted(self.rows, self.samples.flagged)  # as places in `rows`, the worst first

    def _name(self, canvas: Canvas, axes: Axes, x: Floats, y: Floats, labelled: Ints) -> None:
        """Points answer to the pointer: all, or in a crowd those that stand out."""
        shown = np.searchsorted(self.rows, self.marked) if self.is_dense else np.arange(self.n)
        canvas.named_points.append((axes, x[shown], y[shown], self.results.names(self.rows[shown])))
        names = self.results.names(self.rows[labelled])
        marks.label(axes, x[labelled], y[labelled], names, np.column_stack([x, y])[shown])
