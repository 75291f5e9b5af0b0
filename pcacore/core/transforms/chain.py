"""Transforms of each sample, with what they learnt from the fitted samples."""

from dataclasses import dataclass, field

import numpy as np

from pcacore.core.arrays import Floats


@dataclass(frozen=True)
class Step:
    name: str
    options: dict[str, int] = field(default_factory=dict)
    reference: Floats | None = None  # the mean spectrum, for msc
    gaps: list[int] = field(default_factory=list)  # for a filter: the columns at which a new segment begins


class Inapplicable(ArithmeticError):
    """A transform has no result for a row of the block; `column` is the cell to blame."""

    def __init__(self, step: str, row: int, column: int) -> None:
        self.step, self.row, self.column = step, row, column


@dataclass(frozen=True)
class Transforms:
    inputs: list[str]
    steps: list[Step]
    typical: Floats  # each input's mean, to stand in for gaps
    is_spectrum: bool
    half_minima: Floats | None = None  # what a gap means, if the fit took gaps for non-detects

    def apply(self, block: Floats) -> Floats:
        """A gap stays a gap. It is bridged meanwhile, so that it does not spoil the rest of its row."""
        if not self.steps:
            return block
        gaps = np.isnan(block)
        block = self._bridged(block, gaps) if gaps.any() else block
        for step in self.steps:
            with np.errstate(all="ignore"):
                result = _apply(step, block)
            for row, column in np.argwhere(~np.isfinite(result))[:1]:
                raise Inapplicable(step.name, int(row), int(column))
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


def _apply(step: Step, x: Floats) -> Floats:
    if step.name == "log10":
        return np.asarray(np.log10(x))
    if step.name == "clr":
        logs = np.log(x)
        # A cell without a logarithm must stay the only one to blame.
        return np.asarray(logs - np.where(np.isfinite(logs), logs, 0).mean(axis=1, keepdims=True))
    if step.name == "savgol":
        return np.hstack([_savitzky_golay(segment, **step.options) for segment in np.split(x, step.gaps, axis=1)])
    if step.name in ("sum_normalize", "median_normalize"):
        size = x.sum(axis=1, keepdims=True) if step.name == "sum_normalize" else np.median(x, axis=1, keepdims=True)
        return np.asarray(x / np.where(size > 1e-12 * np.abs(x).max(axis=1, keepdims=True), size, np.nan))
    centred = np.where(np.ptp(x, axis=1, keepdims=True) > 0, x - x.mean(axis=1, keepdims=True), np.nan)
    if step.reference is None:
        result = centred / centred.std(axis=1, ddof=1, keepdims=True)
    else:
        shape = step.reference - step.reference.mean()
        result = centred / (centred @ shape / (shape @ shape))[:, None] + step.reference.mean()
    return np.asarray(result)


def _savitzky_golay(x: Floats, window: int, order: int, derivative: int) -> Floats:
    from scipy.signal import savgol_filter

    smoothed: Floats = savgol_filter(x, window, order, deriv=derivative, mode="interp")
    return smoothed
