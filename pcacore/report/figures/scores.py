"""The score plot, on any pair of components, and the biplot."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from matplotlib.axes import Axes

from pcacore.core.arrays import Floats, Ints, largest, ratio
from pcacore.core.diagnostics.groups import FEWEST_FOR_ELLIPSE, ellipse
from pcacore.core.model import OUTLIER
from pcacore.eigen.results import Monitoring, SampleAnalysis
from pcacore.report.figures import classes, marks
from pcacore.report.figures.canvas import GREY, INK, Canvas
from pcacore.report.figures.classes import MOST_GROUPS, Classes
from pcacore.report.figures.names import shortened
from pcacore.report.figures.samples import MOST_LABELS, MOST_MARKED, Drawn, SamplePlots
from pcacore.settings.plot import PlotSettings
from pcacore.support.errors import UserError
from pcacore.support.i18n import _
from pcacore.wording import terms

MOST_ELLIPSES = 8
MOST_ARROWS = 13
MOST_NAMED_POINTS = 300


@dataclass(frozen=True)
class View:
    """Two components, counted from 0, and what colours the samples."""

    pair: tuple[int, int]
    colour: str
    is_by_status: bool = False  # since a grouping may be called "status" too


def first_view(results: SampleAnalysis, look: PlotSettings) -> View:
    """As the settings ask; or else the first two components, by the first grouping or a new sample's status."""
    groups = results.samples.shown.groups
    usual = next((name for name in groups if 1 < len(groups[name].levels) <= MOST_GROUPS), "none")
    pair = look.pairs[0] if look.pairs else (0, 1)
    if look.color is None and isinstance(results, Monitoring):
        return View(pair, "status", is_by_status=True)
    return View(pair, look.color or usual, is_by_status=look.color == "status" and "status" not in groups)


def refuse_absent(pair: tuple[int, int], count: int) -> None:
    """A table of rank one is still drawn, along a line."""
    if max(pair) >= max(2, count):
        raise UserError(
            _("`plot.components` names component {asked}, but there are {count}.", asked=max(pair) + 1, count=count)
        )


class ScorePlot(SamplePlots):
    """One view of the samples."""

    def __init__(self, drawn: Drawn, view: View, look: PlotSettings) -> None:
        super().__init__(drawn)
        self.view, self.look, self.space = view, look, self.samples.shown
        refuse_absent(view.pair, self.space.scores.p)
        levels = [level for grouping in self.space.groups.values() for level in grouping.levels]
        for setting, named in (("plot.order", look.order), ("plot.colors", look.colors)):
            absent = [level for level in named if level not in levels]
            if absent:
                raise classes.unknown(setting, absent[0], levels)
        self.points = marks.plane(drawn.scores, view.pair)
        self.colours = self._colours()
        self.shapes = self._shapes()
        self.rings_outliers = not view.is_by_status and bool(self.samples.status_counts[OUTLIER])
        self.shows_model = isinstance(self.results, Monitoring) and max(view.pair) < 2

    def scores(self, canvas: Canvas) -> None:
        """With each group's centroid and ellipse."""
        axes = self._begin(canvas, list(self.outlines.values()))
        for code, outline in self.outlines.items():
            axes.plot(*outline.T, color=self.colours.colours[code], linewidth=0.9)
            centroid = self._members(code).mean(axis=0)
            axes.plot(*centroid, "+", color=self.colours.colours[code], markersize=10)
        self._name(canvas, axes, self.points[:, 0], self.points[:, 1], self._labelled())

    def biplot(self, canvas: Canvas) -> None:
        """With the longest loadings as arrows, all stretched alike to the size of the cloud."""
        loadings = marks.plane(self.space.loadings, self.view.pair)
        longest = largest(np.hypot(*loadings.T), MOST_ARROWS)
        tips = loadings[longest] * np.quantile(np.hypot(*self.points.T), 0.98) / np.hypot(*loadings[longest[0]])
        axes = self._begin(canvas, [1.25 * tips])
        marks.true_angles(axes)
        for tip in tips:
            axes.arrow(
                0, 0, *tip, color=INK, lw=0.5, head_width=np.abs(tips).max() / 45, length_includes_head=True, zorder=3
            )
        marks.label(axes, tips[:, 0], tips[:, 1], [self.results.variables[index] for index in longest], tips)
        self._name(canvas, axes, self.points[:, 0], self.points[:, 1], longest[:0])

    def _begin(self, canvas: Canvas, also_framed: list[Floats]) -> Axes:
        cloud = marks.plane(self.model.cloud, self.view.pair) if self.shows_model else np.empty((0, 2))
        others = [*(self.shapes.labels if self.shapes else []), *([_("model's samples")] if self.shows_model else [])]
        (axes,) = canvas.axes(legend=[*shortened(self.colours.labels, 18), *shortened(others, 18)])
        marks.frame(axes, *np.vstack([self.points, cloud, *also_framed, [[0, 0]]]).T)
        marks.origin(axes)
        fitted = marks.dots(axes, cloud, color="#dcdcdc", of=max(len(cloud), self.n))
        handles = marks.classed_dots(axes, self.points, self.colours, self.shapes)
        if canvas.legend_labels:
            canvas.legend([*handles, fitted][: len(canvas.legend_labels)])
        if self.rings_outliers:
            axes.plot(*self.points[self.status == OUTLIER][:MOST_MARKED].T, "o", ms=9, mfc="none", mec=INK, mew=0.8)
        across, up = (terms.axis_title(self.space.prefix, self.space.percent, index) for index in self.view.pair)
        axes.set(xlabel=across, ylabel=up)
        return axes

    def _colours(self) -> Classes:
        name = self.view.colour
        if self.view.is_by_status:
            return classes.by_status(self.status)
        if name in self.space.groups:
            is_legible = len(self.space.groups[name].levels) <= MOST_GROUPS
            return (
                classes.by_name(self.results, name, self.rows, self.look)
                if is_legible
                else classes.alike(len(self.rows))
            )
        return (
            classes.alike(len(self.rows))
            if name == "none"
            else classes.by_name(self.results, name, self.rows, self.look)
        )

    def _shapes(self) -> Classes | None:
        name, groups = self.look.shape, self.space.groups
        if name is None or (name == self.view.colour and not self.view.is_by_status):
            return None
        if name not in groups:
            raise classes.unknown("plot.shape", name, list(groups))
        if len(groups[name].levels) > len(classes.MARKERS):
            raise UserError(_("`plot.shape` can tell up to {most} groups apart.", most=len(classes.MARKERS)))
        shapes = classes.by_name(self.results, name, self.rows, self.look)
        return replace(shapes, colours=[GREY] * len(shapes.labels))

    @cached_property
    def outlines(self) -> dict[int, Floats]:
        """Each group's ellipse, by its code."""
        count = len(self.colours.labels)
        if not (self.colours.are_groups and self.look.ellipse) or count > MOST_ELLIPSES or self.space.scores.p < 2:
            return {}
        members = map(self._members, range(count))
        return {
            code: ellipse(own, self.look.ellipse) for code, own in enumerate(members) if len(own) >= FEWEST_FOR_ELLIPSE
        }

    def _members(self, code: int) -> Floats:
        """Without the samples that are drawn only for standing out, which would stretch the group."""
        return np.compress((self.colours.codes == code) & self.drawn.is_seeded, self.points, axis=0)

    def _labelled(self) -> Ints:
        reach = np.hypot(*ratio(self.points, self.points.std(axis=0)).T)
        if self.look.labels == "none":
            return self.flagged[:0]
        if self.look.labels == "all" or self.n <= marks.ALL_LABELLED:
            return largest(reach, MOST_NAMED_POINTS)
        # A sample may be flagged for what this plane does not show, and would be named amid the crowd.
        seen = (self.status[self.flagged] == OUTLIER) | (reach[self.flagged] > 1.8)
        farthest = [] if self.drawn.is_dense or isinstance(self.results, Monitoring) else largest(reach, 5).tolist()
        return np.array(list(dict.fromkeys(self.flagged[seen][:5].tolist() + farthest))[:MOST_LABELS], dtype=int)
