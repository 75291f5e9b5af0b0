"""Which variables make a sample unusual."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from pcacore.core.arrays import Floats, largest, ratio
from pcacore.core.model import Limits, Subspace

MOST_CAUSES = 3
CLEARLY_OFF = 2.5  # standard deviations


@dataclass(frozen=True)
class Band:
    """A run of neighbouring variables in a spectrum; otherwise a single variable."""

    first: int
    last: int
    peak: int


@dataclass(frozen=True)
class Cause:
    """A variable or a band in which a sample is unusual."""

    band: Band
    value: float
    expected: float  # by the sample's other values for Q; the mean for T²
    z: float
    residual: float  # in the variable's own units
    relative: float  # to the variable's usual residual
    constant: str = ""  # its name, when it is a constant of the model and so has no band


@dataclass(frozen=True)
class Explanation:
    """The distance that flags a sample, and the causes of it, the heaviest first."""

    by: Literal["t2", "q", "constant"]
    causes: list[Cause]


def distance_contributions(fit: Subspace, rows: Floats, yardstick: Limits) -> tuple[Floats, Floats, np.ndarray]:
    """For each row: each variable's weight in its distance, its residuals, and whether Q stands out more than T²."""
    z = fit.scaled(rows.copy())
    seen = fit.project(rows.copy())
    by_q = seen.q / (yardstick.q or np.inf) > seen.t2 / (yardstick.t2 or np.inf)
    in_t2 = z * ((seen.scores[:, : fit.k] / fit.eigenvalues[: fit.k]) @ fit.eigenvectors[:, : fit.k].T)
    # With one direction left over, all relative residuals are equal. Of the variables that have a real part in it,
    # the one that deviates most breaks the tie.
    part, size = (np.abs(ratio(values, np.sqrt(fit.variances))) for values in (seen.residuals, z))
    if z.shape[1] == fit.k + 1:
        size *= part >= part.max(axis=1, keepdims=True) / 4
    in_q = np.abs(ratio(seen.residuals, fit.residual_sd)) * (1 + 0.02 * ratio(size, size.max(axis=1, keepdims=True)))
    weights = np.where(by_q[:, None], in_q, np.sqrt(np.maximum(in_t2, 0)))
    return np.where(np.isnan(rows), 0, weights), seen.residuals, by_q


def explain(fit: Subspace, rows: Floats, yardstick: Limits, is_spectrum: bool) -> list[Explanation]:
    """For each row. `yardstick` tells whether its T² or its Q stands out more."""
    return [_explain(fit, row[None].copy(), yardstick, is_spectrum) for row in rows]


def moved_constant(name: str, value: float, usual: float | None) -> Cause:
    """The cause that lies in a variable which never moved in the model's samples."""
    expected = np.nan if usual is None else usual
    return Cause(Band(0, 0, 0), value, expected, np.nan, value - expected, np.nan, name)


def _explain(fit: Subspace, row: Floats, yardstick: Limits, is_spectrum: bool) -> Explanation:
    weights, residuals, (by_q,) = distance_contributions(fit, row, yardstick)
    z = ratio(fit.scaled(row.copy()), np.sqrt(fit.variances))[0]

    def cause(band: Band, value: float, expected: float) -> Cause:
        at = band.peak
        relative = ratio(residuals[0], fit.residual_sd)[at]
        residual = residuals[0, at] * fit.scale[at]
        return Cause(band, float(value), float(expected), float(z[at]), float(residual), float(relative))

    bands = peaks(weights[0], is_spectrum)
    if is_spectrum or not by_q or not bands:
        expected = row[0] - residuals[0] * fit.scale if by_q else fit.mean
        clear = [band for band in bands if by_q or band is bands[0] or abs(z[band.peak]) > CLEARLY_OFF - 1]
        return Explanation("q" if by_q else "t2", [cause(b, row[0, b.peak], expected[b.peak]) for b in clear])
    # One wrong value drags the whole fit of its row. Take it out, and name another only if that is still off.
    causes: list[Cause] = []
    band = bands[0]
    heaviest = int(largest(residuals[0] ** 2 * ~np.isnan(row[0]), 1)[0])
    # Of two that are about equally far off, the one that makes up most of Q raised the alarm.
    if (
        row.shape[1] - fit.k > 1
        and weights[0, heaviest] > 0.8 * weights.max()
        and residuals[0, heaviest] ** 2 > (residuals**2).sum() / 2
    ):
        band = Band(heaviest, heaviest, heaviest)
    while len(causes) < min(MOST_CAUSES, max(1, row.shape[1] - fit.k - 1)):
        value, row[0, band.peak] = row[0, band.peak], np.nan
        causes.append(cause(band, value, fit.unscaled(fit.scaled(row.copy()))[0, band.peak]))
        residuals = fit.project(row.copy()).residuals
        left = np.abs(ratio(residuals[0], fit.residual_sd)) * ~np.isnan(row[0])
        if left.max() < CLEARLY_OFF:
            break
        band = peaks(left, is_spectrum)[0]
    return Explanation("q", causes)


def peaks(weights: Floats, is_spectrum: bool, most: int = MOST_CAUSES) -> list[Band]:
    """The heaviest variables, down to half the greatest weight. In a spectrum each takes its flanks with it."""
    left = weights.copy()
    floor = weights.max() / 2
    bands: list[Band] = []
    while len(bands) < most and left.max() > floor:
        first = last = peak = int(largest(left, 1)[0])
        if is_spectrum:
            low = np.flatnonzero(left < left[peak] / 2)
            first = int(low[low < peak].max(initial=-1)) + 1
            last = int(low[low > peak].min(initial=len(left))) - 1
        bands.append(Band(first, last, peak))
        margin = (last - first) // 2 + 1 if is_spectrum else 0
        left[max(0, first - margin) : last + margin + 1] = 0
    return bands
