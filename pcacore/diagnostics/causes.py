"""Which variables make a sample unusual."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from pcacore.arrays import Floats, largest, ratio
from pcacore.model.model import Limits, Subspace

MOST_CAUSES = 3


@dataclass(frozen=True)
class Band:
    """A run of neighbouring variables in a spectrum; otherwise a single variable."""

    first: int
    last: int
    peak: int


@dataclass(frozen=True)
class Cause:
    band: Band
    value: float
    usual: float
    z: float
    residual: float  # in the variable's own units
    relative: float  # to the variable's usual residual


@dataclass(frozen=True)
class Explanation:
    by: Literal["t2", "q"]
    causes: list[Cause]


def blame(fit: Subspace, rows: Floats, yardstick: Limits) -> tuple[Floats, Floats, np.ndarray]:
    """For each row: each variable's weight in its distance, its residuals, and whether Q stands out more than T²."""
    z = fit.scaled(rows.copy())
    seen = fit.project(rows.copy())
    by_q = seen.q / (yardstick.q or np.inf) > seen.t2 / (yardstick.t2 or np.inf)
    in_t2 = z * ((seen.scores[:, : fit.k] / fit.eigenvalues[: fit.k]) @ fit.eigenvectors[:, : fit.k].T)
    # With one direction left over, all relative residuals are equal: the larger deviation breaks the tie.
    size = np.abs(ratio(z, np.sqrt(fit.variances)))
    in_q = np.abs(ratio(seen.residuals, fit.usual_residual)) * (1 + 0.02 * ratio(size, size.max(axis=1, keepdims=True)))
    return np.where(by_q[:, None], in_q, np.sqrt(np.maximum(in_t2, 0))), seen.residuals, by_q


def explain(fit: Subspace, rows: Floats, yardstick: Limits, is_spectrum: bool) -> list[Explanation]:
    weights, residuals, by_q = blame(fit, rows, yardstick)
    z = ratio(fit.scaled(rows.copy()), np.sqrt(fit.variances))
    relative = ratio(residuals, fit.usual_residual)

    def cause(row: int, band: Band) -> Cause:
        at = row, band.peak
        numbers = rows[at], fit.mean[band.peak], z[at], residuals[at] * fit.scale[band.peak], relative[at]
        return Cause(band, *map(float, numbers))

    return [
        Explanation("q" if by_q[row] else "t2", [cause(row, band) for band in peaks(weights[row], is_spectrum)])
        for row in range(len(rows))
    ]


def peaks(weights: Floats, is_spectrum: bool, most: int = MOST_CAUSES) -> list[Band]:
    """The heaviest variables, down to half the greatest weight. In a spectrum each takes its flanks with it."""
    left, floor = weights.copy(), weights.max() / 2
    bands: list[Band] = []
    while len(bands) < most and left.max() > floor:
        first = last = peak = int(largest(left, 1)[0])
        if is_spectrum:
            low = np.flatnonzero(left < left[peak] / 2)
            first, last = int(low[low < peak].max(initial=-1)) + 1, int(low[low > peak].min(initial=len(left))) - 1
        bands.append(Band(first, last, peak))
        margin = (last - first) // 2 + 1 if is_spectrum else 0
        left[max(0, first - margin) : last + margin + 1] = 0
    return bands
