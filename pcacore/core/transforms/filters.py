"""Transforms that work along the axis, within each of its segments."""

import warnings
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from pcacore.core.arrays import Floats
from pcacore.core.transforms.base import Training, Transform, UnfitAxis

GAP = 1.75  # times the usual step
UNEVEN = 1.4  # the widest steps over the narrowest
FEWEST_FOR_BASELINE = 5

# pybaselines warns when a row has no points below its baseline left, which ends the search and harms nothing.
warnings.filterwarnings("ignore", module="pybaselines")


@dataclass(frozen=True, kw_only=True)
class SavitzkyGolay(Transform):
    """Smoothing or a derivative, by a polynomial fitted in a moving window."""

    name = "savgol"
    window: int
    order: int
    derivative: int

    def fit(self, training: Training) -> Self:
        """Finds the segments of the axis."""
        return replace(self, gaps=_even_segments(self, training, self.window))

    def apply(self, rows: Floats) -> Floats:
        """Filters each segment."""
        from scipy.signal import savgol_filter

        segments = np.split(rows, self.gaps, axis=1)
        return np.hstack([savgol_filter(x, self.window, self.order, self.derivative, mode="interp") for x in segments])


@dataclass(frozen=True, kw_only=True)
class Baseline(Transform):
    """Each row less a smooth curve under its peaks, by asymmetrically reweighted penalised least squares."""

    name = "baseline"
    method: str
    smoothness: float

    def fit(self, training: Training) -> Self:
        """Finds the segments of the axis."""
        return replace(self, gaps=_even_segments(self, training, FEWEST_FOR_BASELINE))

    def apply(self, rows: Floats) -> Floats:
        """Subtracts each segment's own baseline."""
        import pybaselines

        corrected = rows.copy()
        for segment in np.split(corrected, self.gaps, axis=1):
            find = getattr(pybaselines.Baseline(check_finite=False), self.method)
            for row in segment:
                row -= find(row, lam=self.smoothness)[0]
        return corrected


def _even_segments(transform: Transform, training: Training, points: int) -> list[int]:
    """Where the axis leaps. The segments between must have so many points, at even steps."""
    if training.width < points:
        raise UnfitAxis(transform, "too_short", last=training.width)
    axis = np.arange(float(training.width)) if training.axis is None else training.axis
    steps = np.abs(np.diff(axis))
    gaps: list[int] = (np.flatnonzero(steps > GAP * np.median(steps)) + 1).tolist()
    for start, stop in pairwise([0, *gaps, len(axis)]):
        # Over four steps, because an axis is often rounded.
        spans = np.abs(axis[start + 4 : stop] - axis[start : max(start, stop - 4)])
        if stop - start < points or (len(spans) and spans.max() > UNEVEN * spans.min()):
            raise UnfitAxis(transform, "uneven", axis[start], axis[stop - 1])
    return gaps
