"""Division of each sample by its size, which removes dilution."""

from dataclasses import dataclass

import numpy as np

from pcacore.core.arrays import Floats
from pcacore.core.transforms.base import Transform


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


def _divided(rows: Floats, sizes: Floats) -> Floats:
    return np.asarray(rows / np.where(sizes > 1e-12 * np.abs(rows).max(axis=1), sizes, np.nan)[:, None])
