"""Logarithms, for amounts that vary by factors."""

from dataclasses import dataclass

import numpy as np

from pcacore.core.arrays import Floats
from pcacore.core.transforms.base import Transform


@dataclass(frozen=True, kw_only=True)
class Log10(Transform):
    """The common logarithm."""

    name = "log10"
    needs = "positive_values"

    def apply(self, rows: Floats) -> Floats:
        """Takes logarithms."""
        return np.asarray(np.log10(rows))


@dataclass(frozen=True, kw_only=True)
class Log(Transform):
    """The logarithm to any base, of each value plus an offset."""

    name = "log"
    needs = "positive_values"
    base: float
    offset: float

    def apply(self, rows: Floats) -> Floats:
        """Takes logarithms."""
        return np.asarray(np.log(rows + self.offset) / np.log(self.base))


@dataclass(frozen=True, kw_only=True)
class CentredLogRatio(Transform):
    """Natural logarithms less their row's mean."""

    name = "clr"
    needs = "positive_values"

    def apply(self, rows: Floats) -> Floats:
        """Takes logarithms and centres each row."""
        logs = np.log(rows)
        # A cell without a logarithm must stay the only one at fault.
        return np.asarray(logs - np.where(np.isfinite(logs), logs, 0).mean(axis=1, keepdims=True))
