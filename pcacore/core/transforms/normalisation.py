"""Division of each sample by its size, which removes dilution."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pcacore.core import sizes
from pcacore.core.arrays import Floats
from pcacore.core.transforms.base import Training, Transform


@dataclass(frozen=True, kw_only=True)
class SumNormalisation(Transform):
    """Each row over its sum."""

    name = "sum_normalize"

    def apply(self, rows: Floats) -> Floats:
        """Divides by the sums."""
        return _divided(rows, rows.sum(axis=1))


@dataclass(frozen=True, kw_only=True)
class MedianNormalisation(Transform):
    """Each row over its median."""

    name = "median_normalize"

    def apply(self, rows: Floats) -> Floats:
        """Divides by the medians."""
        return _divided(rows, np.median(rows, axis=1))


@dataclass(frozen=True, kw_only=True)
class ProbabilisticQuotient(Transform):
    """Each row over the median of its ratios to the fitted samples' median row (Dieterle and others, 2006)."""

    name = "pqn"

    def fit(self, training: Training) -> Self:
        """Learns the median row."""
        median = np.ma.median(np.ma.masked_invalid(training.sample(sizes.MEDIAN_CELLS)), axis=0)
        return replace(self, reference=np.ma.filled(median, 0))

    def apply(self, rows: Floats) -> Floats:
        """Divides by the median ratios, over the variables whose reference is not zero."""
        assert self.reference is not None
        used = self.reference != 0
        ratios = rows[:, used] / self.reference[used] if used.any() else 0 * rows
        factors = np.median(ratios, axis=1, keepdims=True)
        return np.asarray(rows / np.where(factors > 0, factors, np.nan))


@dataclass(frozen=True, kw_only=True)
class Hellinger(Transform):
    """The square root of each value's share of its row."""

    name = "hellinger"
    needs = "no_negative_values"

    def apply(self, rows: Floats) -> Floats:
        """Takes the roots of the shares."""
        # The sum is of sizes, so that a negative cell stays the only one at fault.
        return np.asarray(np.sqrt(_divided(rows, np.abs(rows).sum(axis=1))))


def _divided(rows: Floats, size: Floats) -> Floats:
    return np.asarray(rows / np.where(size > 1e-12 * np.abs(rows).max(axis=1), size, np.nan)[:, None])
