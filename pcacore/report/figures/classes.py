"""Samples sorted into the classes of a legend: by status, by a grouping, or by the ranges of a number."""

from dataclasses import dataclass
from itertools import cycle, pairwise

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.ticker import MaxNLocator

from pcacore.core.arrays import Floats, Ints
from pcacore.core.diagnostics.groups import level_codes
from pcacore.core.model import EXTREME, OK, OUTLIER
from pcacore.eigen.results import SampleAnalysis
from pcacore.report.figures.canvas import BLUE, PALETTE
from pcacore.settings.plot import PlotSettings
from pcacore.support.errors import UserError, suggestion
from pcacore.support.i18n import _, listing, paragraph
from pcacore.wording import terms

MARKERS = "os^DvP<X>p"
# None of these is a group's colour, so that a colour means one thing throughout a report.
STATUS_COLOURS = ["#8fa1b3", "#7b3294", "#b2182b"]
NO_VALUE = "#c9c9c9"
MOST_GROUPS = 40


@dataclass(frozen=True)
class Classes:
    """Each drawn sample's class, and how each class looks."""

    codes: Ints  # one past the last for a sample that has none
    labels: list[str]
    colours: list[str]
    markers: list[str]
    are_groups: bool = False


def by_status(status: Ints) -> Classes:
    """Ok, extreme or outlier."""
    return Classes(status, [terms.status(code) for code in (OK, EXTREME, OUTLIER)], STATUS_COLOURS, list(MARKERS[:3]))


def alike(count: int) -> Classes:
    """One class, which needs no legend."""
    return Classes(np.zeros(count, dtype=int), [], [BLUE], ["o"])


def by_name(results: SampleAnalysis, name: str, rows: Ints, look: PlotSettings) -> Classes:
    """By a grouping, a supplementary variable or a variable."""
    if name in results.groups:
        colours = group_colours(results.samples.shown.groups[name].levels, look)
        markers = [marker for _level, marker in zip(colours, cycle(MARKERS))]
        codes = level_codes(results.groups[name].gather(rows), list(colours))
        return Classes(codes, list(colours), list(colours.values()), markers, are_groups=True)
    values = results.numbers(name, rows)
    if values is None:
        raise unknown("plot.color", name, [*results.groups, *results.dataset.supplementary, *results.variables])
    return _by_range(values)


def group_colours(levels: list[str], look: PlotSettings) -> dict[str, str]:
    """In the order of the legend."""
    ordered = list(dict.fromkeys([*(level for level in look.order if level in levels), *levels]))
    many = [to_hex(colormaps["tab20"](shade)) for shade in (*range(0, 20, 2), *range(1, 20, 2))]
    palette = cycle(PALETTE if len(levels) <= len(PALETTE) else many)
    return {level: look.colors.get(level, colour) for level, colour in zip(ordered, palette, strict=False)}


def ramp(count: int) -> list[str]:
    """Colours for rising values."""
    return [to_hex(colour) for colour in colormaps["viridis"](np.linspace(0, 0.92, count))]


def unknown(setting: str, name: str, known: list[str]) -> UserError:
    """The error for a name that a plot cannot use."""
    problem = _("`{setting}` needs {names}, which the table does not have.", setting=setting, names=name)
    offer = suggestion(name, known[:5000]) or (_("It has {names}.", names=listing(known)) if known else "")
    return UserError(paragraph([problem, offer]))


def _by_range(values: Floats) -> Classes:
    known = values[~np.isnan(values)]
    if not len(known) or not np.ptp(known):
        return alike(len(values))
    edges = np.asarray(MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]).tick_values(known.min(), known.max()))
    labels = [_("{low:.9g} to {high:.9g}", low=low + 0, high=high + 0) for low, high in pairwise(edges)]
    codes = np.where(np.isnan(values), len(labels), np.searchsorted(edges[1:-1], values, side="right"))
    return Classes(codes, labels, ramp(len(labels)), ["o"] * len(labels))
