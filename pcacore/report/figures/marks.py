"""Marks that several figures share: clouds of points, limit lines, and labels that never pile up."""

from collections.abc import Sequence
from datetime import UTC

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from pcacore.core.arrays import Floats
from pcacore.report.figures.canvas import BLUE, GREY
from pcacore.report.figures.classes import NO_VALUE, Classes
from pcacore.report.figures.names import shortened
from pcacore.support.terminal import text_width

MOST_POINTS = 3000
ALL_LABELLED = 31
LABEL_SIZE = 8.0
_DOTS = ((60, 5.5, 0.95), (600, 4.2, 0.8), (2000, 3.2, 0.7), (np.inf, 2.4, 0.55))  # up to how many, size, opacity
_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1))


def frame(axes: Axes, x: Floats, y: Floats, margin: float = 0.08) -> None:
    """Fix the ranges to hold these points, before anything is placed by position."""
    for values, set_range in ((x, axes.set_xlim), (y, axes.set_ylim)):
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        pad = margin * (high - low) or abs(high) * margin or 1.0
        set_range(low - pad, high + pad)


def true_angles(axes: Axes) -> None:
    """Widen one range, so that a unit is as long across as it is up."""
    ranges = np.array([axes.get_xlim(), axes.get_ylim()])
    half = (np.ptp(ranges, axis=1) / axes.bbox.size).max() * axes.bbox.size / 2
    low = ranges.mean(axis=1) - half
    high = ranges.mean(axis=1) + half
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))


def origin(axes: Axes) -> None:
    """Faint lines through zero."""
    for line in (axes.axhline, axes.axvline):
        line(0, color="#d8d8d8", linewidth=0.7, zorder=0.5)


def dots(axes: Axes, points: Floats, color: str = BLUE, marker: str = "o", of: int | None = None) -> object:
    """`of` is the number of points in the whole plot, which sets their size."""
    count = of or len(points)
    size, alpha = next(look for most, *look in _DOTS if count <= most)
    # A crowd is drawn as a picture, which keeps the page small.
    style = {"markersize": size, "markeredgewidth": 0, "alpha": alpha, "rasterized": count > MOST_POINTS}
    return axes.plot(*points.T, marker, color=color, **style)[0]  # type: ignore[arg-type]


def classed_dots(axes: Axes, points: Floats, colours: Classes, shapes: Classes | None = None) -> list[object]:
    """Returns a handle for each label of the colours, and then of the shapes."""
    # In a crowd the groups take turns, or the last would cover the others.
    is_crowded = len(points) > MOST_POINTS and colours.are_groups
    turns = np.arange(len(points)) // 7 % 8 if is_crowded else np.zeros(len(points), dtype=int)
    forms = shapes or colours
    keys = np.column_stack([turns, colours.codes, forms.codes]) @ [1 << 20, 1 << 10, 1]
    for first in np.unique(keys, return_index=True)[1]:
        colour = [*colours.colours, NO_VALUE][colours.codes[first]]
        dots(axes, points[keys == keys[first]], colour, [*forms.markers, "."][forms.codes[first]], len(points))
    markers = ["o"] * len(colours.labels) if shapes else colours.markers
    looks = [*zip(colours.labels, colours.colours, markers, strict=False)]
    looks += zip(shapes.labels, shapes.colours, shapes.markers, strict=True) if shapes else []
    return [Line2D([], [], color=colour, marker=marker, linestyle="", mew=0) for _label, colour, marker in looks]


def plane(columns: Floats, pair: tuple[int, int]) -> Floats:
    """Two of the columns; a table of rank one lies along a line."""
    return np.pad(columns, ((0, 0), (0, 1)))[:, list(pair)]


def limit_line(axes: Axes, value: float | None, vertical: bool = False, style: str = "--") -> None:
    """Nothing is drawn for a limit that does not exist."""
    if value is not None:
        (axes.axvline if vertical else axes.axhline)(value, color=GREY, linestyle=style, linewidth=1)


def label(axes: Axes, x: Floats, y: Floats, names: Sequence[str], avoid: Floats) -> None:
    """Each name beside its point or, if it is crowded there, at the end of a line. The first names choose first."""
    points = axes.transData.transform(np.column_stack([x, y]))
    everything = np.vstack([points, axes.transData.transform(avoid)])
    taken: Floats = np.empty((0, 4))
    for point, name in zip(np.round(points, 3), shortened(names, 18), strict=True):
        half = np.array(
            [0.31 * LABEL_SIZE * (text_width(name) + 0.2 * sum(map(str.isupper, name))) + 1, 0.58 * LABEL_SIZE]
        )
        sides = np.tile(_SIDES, (4, 1))
        reach = np.repeat([6, 15, 24, 36], len(_SIDES))
        centres = point + sides * (half + (reach / np.linalg.norm(sides, axis=1))[:, None])
        boxes = np.hstack([centres - half, centres + half])
        inside = (boxes[:, :2] >= np.add(axes.bbox.min, 1)).all(axis=1) & (
            boxes[:, 2:] <= np.add(axes.bbox.max, 8)
        ).all(axis=1)
        overlaps = (boxes[:, None, :2] < taken[:, 2:]) & (boxes[:, None, 2:] > taken[:, :2])
        clear = overlaps.prod(axis=2).sum(axis=1) == 0
        obstacles = everything[(np.abs(everything - point) < 2 * half + 60).all(axis=1)]
        covered = (np.abs(obstacles - centres[:, None]) < half + 2).all(axis=2).sum(axis=1)
        # Without a line, a name belongs to the point that is nearest to it.
        gaps = np.linalg.norm(np.maximum(np.abs(obstacles - centres[:, None]) - half, 0), axis=2)
        own_gap = np.linalg.norm(np.maximum(np.abs(point - centres) - half, 0), axis=1)
        is_another = np.linalg.norm(obstacles - point, axis=1) > 0.01
        misleads = (reach == 6) & (gaps[:, is_another].min(axis=1, initial=np.inf) < own_gap + 3)
        if not (inside & clear & ~misleads).any():
            continue
        best = int(np.argmin(np.where(inside & clear & ~misleads, 25 * covered + reach, np.inf)))
        taken = np.vstack([taken, boxes[best]])
        to_data = axes.transData.inverted().transform
        # Anchored at the end nearest its point, since the viewer's font decides how long it is.
        across, up = to_data(centres[best] - sides[best] * half * [1, 0])
        end = ("center", "left", "right")[sides[best, 0]]
        axes.text(across, up, name, size=LABEL_SIZE, ha=end, va="center_baseline")
        if reach[best] > 6:
            line = to_data([point, centres[best] - sides[best] * half])
            axes.plot(*line.T, color="#666666", linewidth=0.5, scalex=False, scaley=False, zorder=1)


def clock_ticks(axes: Axes, has_dates: bool) -> None:
    """For an x axis in days since 1970. Dates are in figures, which read the same in any language."""
    start, end = axes.get_xlim()
    clock = "%H:%M:%S" if end - start < 0.01 else "%H:%M"
    form = "%Y-%m-%d" if end - start > 6 else f"%m-%d {clock}" if has_dates else clock
    ticks = dates.AutoDateLocator(UTC, minticks=3, maxticks=7).tick_values(*dates.num2date([start, end], UTC))
    axes.set_xticks([tick for tick in ticks if start <= tick <= end - (end - start) / 20])  # room for the last label
    axes.xaxis.set_major_formatter(dates.DateFormatter(form, UTC))
