"""The figure of a ranking."""

import numpy as np
from matplotlib.ticker import MaxNLocator

from pcacore.core.ranking import Ranking
from pcacore.eigen.results import TableFit
from pcacore.report.figures import marks
from pcacore.report.figures.canvas import GREY, Canvas
from pcacore.report.figures.names import shortened
from pcacore.support.i18n import _
from pcacore.support.terminal import text_width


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
