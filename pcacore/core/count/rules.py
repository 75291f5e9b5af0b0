"""How many components: the rules, side by side."""

import numpy as np

from pcacore.core.arrays import Floats
from pcacore.core.count.parallel_analysis import ROUNDING


def kaiser(eigenvalues: Floats, total: float, p: int) -> int:
    """How many eigenvalues exceed their mean."""
    return int((eigenvalues > total / p * (1 + ROUNDING)).sum())


def reaching(eigenvalues: Floats, total: float, percent: float) -> int:
    """One more than there are, when they do not reach the share."""
    if percent == 100 and eigenvalues.sum() >= total * (1 - ROUNDING):
        return int((eigenvalues > 0).sum())
    return 1 + int((np.cumsum(eigenvalues) < total * (percent / 100 - ROUNDING)).sum())
