"""Which variables make a sample unusual."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from pcacore.core.arrays import Bools, Floats, Ints, ratio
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
    usual: float  # the mean
    z: float
    share: float  # of the distance
    is_high: bool
    constant: str = ""  # its name, when it is a constant of the model and so has no band


@dataclass(frozen=True)
class Explanation:
    """The distance that flags a sample, and the causes of it, the heaviest first."""

    by: Literal["t2", "q", "constant"]
    causes: list[Cause]


@dataclass(frozen=True)
class Distances:
    """What some rows' distances are made of. Each array but the last has a column for each variable."""

    weights: Floats  # by which causes are chosen
    shares: Floats
    residuals: Floats
    by_q: Bools  # whether Q stands out more than T²


def distance_contributions(fit: Subspace, rows: Floats, yardstick: Limits) -> Distances:
    """`yardstick` tells whether a row's T² or its Q stands out more."""
    z = fit.scaled(rows.copy())
    seen = fit.project(rows.copy())
    by_q = seen.q / (yardstick.q or np.inf) > seen.t2 / (yardstick.t2 or np.inf)
    in_t2 = z * ((seen.scores[:, : fit.k] / fit.eigenvalues[: fit.k]) @ fit.eigenvectors[:, : fit.k].T)
    terms = np.where(by_q[:, None], seen.residuals**2, np.maximum(in_t2, 0))
    # With one direction left over, all relative residuals are equal. Of the variables that have a real part in it,
    # the one that deviates most breaks the tie.
    per_sd = ratio(np.ones(z.shape[1]), np.sqrt(fit.variances))
    size = np.abs(z) * per_sd
    if z.shape[1] == fit.k + 1:
        part = np.abs(seen.residuals) * per_sd
        size *= part >= part.max(axis=1, keepdims=True) / 4
    in_q = _relative(fit, seen.residuals) * (1 + size * ratio(np.array(0.02), size.max(axis=1, keepdims=True)))
    weights = np.where(by_q[:, None], in_q, np.sqrt(terms))
    weights[np.isnan(rows)] = 0
    return Distances(weights, terms * ratio(np.array(1.0), terms.sum(axis=1, keepdims=True)), seen.residuals, by_q)


def explain(fit: Subspace, rows: Floats, yardstick: Limits, is_spectrum: bool) -> pl.DataFrame:
    """Each row's causes, the heaviest first: its `row`, what it is flagged `by`, and the fields of a `Cause`."""
    found = distance_contributions(fit, rows, yardstick)
    bands = peaks_by_row(found.weights, is_spectrum, MOST_CAUSES)
    rebuilt = np.take_along_axis(rows - found.residuals * fit.scale, bands[:, :, 2], axis=1)
    expected = np.where(found.by_q[:, None], rebuilt, fit.mean[bands[:, :, 2]])
    if not is_spectrum:
        by_q = np.flatnonzero(found.by_q & (bands[:, 0, 2] >= 0))
        variables, expected[by_q] = _left_out_in_turn(fit, rows[by_q], found.weights[by_q], found.shares[by_q])
        bands[by_q] = variables[:, :, None]
    row, rank = np.nonzero(bands[:, :, 2] >= 0)
    first, last, peak = bands[row, rank].T
    value = rows[row, peak]
    z = ratio(value - fit.mean[peak], fit.sd[peak])
    running = np.cumsum(found.shares, axis=1)
    causes = {
        "row": row,
        "by": pl.Series(["t2", "q"]).gather(found.by_q[row].astype(int)),
        "first": first,
        "last": last,
        "peak": peak,
        "value": value,
        "expected": expected[row, rank],
        "usual": fit.mean[peak],
        "z": z,
        "share": np.minimum(1, running[row, last] - running[row, first] + found.shares[row, first]),
        "is_high": value > expected[row, rank],
        "constant": pl.repeat("", len(row), eager=True),
    }
    return pl.DataFrame(causes).filter(found.by_q[row] | (rank == 0) | (np.abs(z) > CLEARLY_OFF - 1))


def moved_constant(name: str, rows: Ints, values: Floats, usual: float | None) -> pl.DataFrame:
    """Like `explain`, for a variable that never moved in the model's samples."""
    expected = np.nan if usual is None else usual
    causes = {"row": rows, "by": "constant", "first": 0, "last": 0, "peak": 0, "value": values}
    causes |= {"expected": expected, "usual": expected, "z": np.nan, "share": np.nan}
    return pl.DataFrame(causes | {"is_high": ~(values < expected), "constant": name})


def as_explanation(causes: pl.DataFrame) -> Explanation:
    """Of one row's."""
    found = [
        Cause(Band(cause.pop("first"), cause.pop("last"), cause.pop("peak")), **cause)
        for cause in causes.drop("row", "by").iter_rows(named=True)
    ]
    return Explanation(causes["by"][0] if found else "q", found)


def _left_out_in_turn(fit: Subspace, rows: Floats, weights: Floats, shares: Floats) -> tuple[Ints, Floats]:
    """One wrong value drags the whole fit of its row. Take it out, and name another only if that is still off.

    Returns the variables, -1 where there are no more, and what the other values suggest for each.
    """
    variables = np.full((len(rows), MOST_CAUSES), -1)
    expected = np.full(variables.shape, np.nan)
    active = np.arange(len(rows))
    chosen = _heaviest(weights)
    spare = rows.shape[1] - fit.k
    if spare > 1:
        # Of two that are about equally far off, the one that makes up most of Q raised the alarm.
        main = _heaviest(shares * ~np.isnan(rows))
        raised = (weights[active, main] > 0.8 * weights.max(axis=1)) & (shares[active, main] > 0.5)
        chosen = np.where(raised, main, chosen)
    most = min(MOST_CAUSES, max(1, spare - 1))
    for rank in range(most):
        cells = np.arange(len(rows)), chosen
        rows[cells] = np.nan
        completed = fit.unscaled(fit.scaled(rows.copy()))
        variables[active, rank], expected[active, rank] = chosen, completed[cells]
        if rank == most - 1:
            break
        left = _relative(fit, fit.project(completed).residuals) * ~np.isnan(rows)
        still_off = left.max(axis=1) >= CLEARLY_OFF
        active, rows, chosen = active[still_off], rows[still_off], _heaviest(left[still_off])
    return variables, expected


def _relative(fit: Subspace, residuals: Floats) -> Floats:
    return np.asarray(np.abs(residuals) * ratio(np.ones(len(fit.mean)), fit.residual_sd))


def _heaviest(weights: Floats) -> Ints:
    """In each row. Rounding noise does not reorder ties."""
    return np.asarray((weights >= weights.max(axis=1, keepdims=True) * (1 - 1e-7)).argmax(axis=1))


def peaks(weights: Floats, is_spectrum: bool, most: int = MOST_CAUSES) -> list[Band]:
    """The heaviest variables, down to half the greatest weight. In a spectrum each takes its flanks with it."""
    return [Band(*band) for band in peaks_by_row(weights[None], is_spectrum, most)[0].tolist() if band[2] >= 0]


def peaks_by_row(weights: Floats, is_spectrum: bool, most: int) -> Ints:
    """The same for many rows: the first, last and peak variable of each band, or -1 where there are no more."""
    left = weights.copy()
    floor = weights.max(axis=1) / 2
    rows, places = np.arange(len(left)), np.arange(left.shape[1])
    bands = np.empty((len(left), most, 3), dtype=int)
    for rank in range(most):
        first = last = peak = _heaviest(left)
        height = left[rows, peak]
        if is_spectrum:
            is_low = left < height[:, None] / 2
            first = np.where(is_low & (places < peak[:, None]), places, -1).max(axis=1) + 1
            last = np.where(is_low & (places > peak[:, None]), places, len(places)).min(axis=1) - 1
            margin = (last - first) // 2 + 1
            left[(places >= (first - margin)[:, None]) & (places <= (last + margin)[:, None])] = 0
        left[rows, peak] = 0
        bands[:, rank] = np.where((height > floor)[:, None], np.column_stack([first, last, peak]), -1)
    return bands
