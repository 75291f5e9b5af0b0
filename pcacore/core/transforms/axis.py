"""Transforms that change the axis: fewer of its points, or others."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pcacore.core.arrays import Bools, Floats, Ints
from pcacore.core.transforms.base import Training, Transform, UnfitAxis

GAP = 4  # times the steps around it; a narrower hole is bridged
MOST_POINTS = 1_000_000
MOST_GROWTH = 20  # new points for each old one


@dataclass(frozen=True, kw_only=True)
class Crop(Transform):
    """The points within some ranges, whose ends are included and may come in either order."""

    name = "crop"
    ranges: list[list[float]]

    def fit(self, training: Training) -> Self:
        """Learns the axis, which must have a point in each range."""
        if training.axis is None:
            raise UnfitAxis(self, "absent")
        for first, last in self.ranges:
            if not _within(training.axis, first, last).any():
                raise UnfitAxis(self, "no_points", first, last)
        return replace(self, axis=training.axis)

    def outputs(self) -> tuple[Floats, Ints]:
        """The points that are kept."""
        assert self.axis is not None
        kept = np.flatnonzero(np.any([_within(self.axis, *ends) for ends in self.ranges], axis=0))
        return self.axis[kept], kept

    def apply(self, rows: Floats) -> Floats:
        """Takes those columns."""
        return rows.take(self.outputs()[1], axis=1)


@dataclass(frozen=True, kw_only=True)
class Resample(Transform):
    """Linear interpolation at the multiples of a step. Nothing is made up beyond the ends or within a gap."""

    name = "resample"
    step: float

    def fit(self, training: Training) -> Self:
        """Learns the axis and its gaps."""
        axis = training.axis
        if axis is None:
            raise UnfitAxis(self, "absent")
        steps = np.abs(np.diff(axis))
        around = np.maximum(np.append(steps[1:], 0), np.append(0, steps[:-1]))
        is_gap = steps > GAP * np.maximum(around, max(np.median(steps), self.step / 2))
        if steps[~is_gap].sum() / self.step > min(MOST_POINTS, MOST_GROWTH * len(axis)):
            raise UnfitAxis(self, "too_many_points")
        fitted = replace(self, axis=axis, gaps=(np.flatnonzero(is_gap) + 1).tolist())
        if len(fitted.outputs()[0]) < 2:
            raise UnfitAxis(self, "no_points", axis[0], axis[-1])
        return fitted

    def outputs(self) -> tuple[Floats, Ints]:
        """The multiples of the step within each segment, in the axis's own direction."""
        assert self.axis is not None
        multiples = [
            np.arange(np.ceil(segment.min() / self.step - 1e-9), np.floor(segment.max() / self.step + 1e-9) + 1)
            for segment in np.split(self.axis, self.gaps)
        ]
        points = np.sort(np.concatenate(multiples)) * self.step + 0.0
        if self.axis[0] > self.axis[-1]:
            points = points[::-1].copy()
        return points, nearest(self.axis, points)

    def apply(self, rows: Floats) -> Floats:
        """Interpolates each row."""
        assert self.axis is not None
        return interpolated(rows, self.axis, self.outputs()[0])


def interpolated(rows: Floats, axis: Floats, points: Floats) -> Floats:
    """The rows' values at other points, on the line through the two nearest. The axis may rise or fall."""
    before, share = _between(axis, points)
    return np.asarray(rows.take(before, axis=-1) * (1 - share) + rows.take(before + 1, axis=-1) * share)


def nearest(axis: Floats, points: Floats) -> Ints:
    """For each point, the position on the axis that lies nearest."""
    before, share = _between(axis, points)
    return np.asarray(before + (share > 0.5))


def point_names(axis: Floats) -> list[str]:
    """With seven digits, or as many more as tell the points apart."""
    for digits in range(7, 18):
        names = [np.format_float_positional(point, digits, fractional=False, trim="-") for point in axis]
        if np.abs(np.array(names, dtype=float) - axis).max() < 0.01 * np.abs(np.diff(axis)).min():
            break
    return names


def _within(axis: Floats, first: float, last: float) -> Bools:
    slack = 1e-9 * max(abs(first), abs(last))
    return (axis >= min(first, last) - slack) & (axis <= max(first, last) + slack)


def _between(axis: Floats, points: Floats) -> tuple[Ints, Floats]:
    """For each point: the position before it on the axis, and how far it lies towards the next."""
    direction = np.sign(axis[-1] - axis[0])
    before = np.clip(np.searchsorted(direction * axis, direction * points) - 1, 0, len(axis) - 2)
    return before, (points - axis[before]) / (axis[before + 1] - axis[before])
