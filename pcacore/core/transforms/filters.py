"""Transforms that work along the axis, within each of its segments."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from pcacore.core.arrays import Floats
from pcacore.core.transforms.base import Training, Transform

GAP = 1.75  # times the usual step
UNEVEN = 1.4  # the widest steps over the narrowest


class UnevenAxis(ValueError):
    """The columns from `start` to `stop` are not `points` or more at even steps."""

    def __init__(self, transform: Transform, start: int, stop: int, points: int) -> None:
        self.transform = transform
        self.start = start
        self.stop = stop
        self.points = points


@dataclass(frozen=True, kw_only=True)
class SavitzkyGolay(Transform):
    """Smoothing or a derivative, by a polynomial fitted in a moving window."""

    name = "savgol"
    window: int
    order: int
    derivative: int

    def fit(self, training: Training) -> Self:
        """Finds the segments of the axis."""
        axis = np.arange(float(training.given.p)) if training.axis is None else training.axis
        return replace(self, gaps=_even_segments(self, axis, self.window))

    def apply(self, rows: Floats) -> Floats:
        """Filters each segment."""
        from scipy.signal import savgol_filter

        segments = np.split(rows, self.gaps, axis=1)
        return np.hstack([savgol_filter(x, self.window, self.order, self.derivative, mode="interp") for x in segments])


def _even_segments(transform: Transform, axis: Floats, points: int) -> list[int]:
    """Where the axis leaps. The segments between must have so many points, at even steps."""
    steps = np.abs(np.diff(axis))
    gaps: list[int] = (np.flatnonzero(steps > GAP * np.median(steps)) + 1).tolist()
    for start, stop in pairwise([0, *gaps, len(axis)]):
        # Over four steps, because an axis is often rounded.
        spans = np.abs(axis[start + 4 : stop] - axis[start : max(start, stop - 4)])
        if stop - start < points or (len(spans) and spans.max() > UNEVEN * spans.min()):
            raise UnevenAxis(transform, start, stop, points)
    return gaps
