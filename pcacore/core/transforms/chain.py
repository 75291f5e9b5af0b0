"""The transforms of an analysis in their order, with what they learnt from the fitted samples."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pcacore.core.arrays import Floats
from pcacore.core.blocks import Matrix
from pcacore.core.transforms.base import Inapplicable, Training, Transform


@dataclass(frozen=True)
class TransformChain:
    """All that turns a sample as read into the model's variables."""

    inputs: list[str]
    steps: list[Transform]
    typical: Floats  # each input's mean, to stand in for gaps
    is_spectrum: bool
    half_minima: Floats | None = None  # what a gap means, if the fit took gaps for non-detects

    def followed_by(self, step: Transform, values: Matrix, axis: Floats | None) -> Self:
        """With one more step, fitted to what the others make of these values."""
        return replace(self, steps=[*self.steps, step.fit(Training(values, self.apply, axis))])

    def apply(self, block: Floats, span: slice = slice(0, None)) -> Floats:
        """A gap stays a gap. It is bridged meanwhile, so that it does not spoil the rest of its row."""
        if not self.steps:
            return block
        gaps = np.isnan(block)
        block = self._bridged(block, gaps) if gaps.any() else block
        for step in self.steps:
            with np.errstate(all="ignore"):
                result = step.apply(block)
            if not np.isfinite(result).all():
                row, column = np.argwhere(~np.isfinite(result))[0]
                raise Inapplicable(step, span.start + int(row), int(column))
            block = result
        block[gaps] = np.nan
        return block

    def _bridged(self, block: Floats, gaps: np.ndarray) -> Floats:
        bridged = np.where(gaps, self.typical, block)
        if self.is_spectrum:
            for row in np.flatnonzero(gaps.any(axis=1) & ~gaps.all(axis=1)):
                lost, known = np.flatnonzero(gaps[row]), np.flatnonzero(~gaps[row])
                bridged[row, lost] += np.interp(lost, known, (block[row] - self.typical)[known])
        return bridged
