"""Corrections for the scattering of light, which shifts and stretches a whole spectrum."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Self

import numpy as np

from pcacore.core.arrays import Floats
from pcacore.core.moments import Moments
from pcacore.core.transforms.base import Training, Transform


@dataclass(frozen=True, kw_only=True)
class StandardNormalVariate(Transform):
    """Each row autoscaled."""

    name = "snv"
    needs = "spread"

    def apply(self, rows: Floats) -> Floats:
        """Centres and scales each row."""
        centred = _centred(rows)
        return np.asarray(centred / centred.std(axis=1, ddof=1, keepdims=True))


@dataclass(frozen=True, kw_only=True)
class MultiplicativeScatterCorrection(Transform):
    """Each row less the offset, and over the slope, of its regression on the mean spectrum."""

    name = "msc"
    needs = "spread"

    def fit(self, training: Training) -> Self:
        """Learns the mean spectrum."""
        return replace(self, reference=reduce(Moments.merge, training.map(Moments.of_block)).mean)

    def apply(self, rows: Floats) -> Floats:
        """Corrects each row towards the mean spectrum."""
        assert self.reference is not None
        centred = _centred(rows)
        shape = self.reference - self.reference.mean()
        slopes = centred @ shape / (shape @ shape)
        return np.asarray(centred / slopes[:, None] + self.reference.mean())


def _centred(rows: Floats) -> Floats:
    """NaN for a flat row, which rounding would otherwise give a shape."""
    return np.where(np.ptp(rows, axis=1, keepdims=True) > 0, rows - rows.mean(axis=1, keepdims=True), np.nan)
