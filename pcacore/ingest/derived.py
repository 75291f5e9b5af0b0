"""Arithmetic evidence that a column was computed from others."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pcacore.arrays import Bools, Floats, Ints
from pcacore.ingest.sequences import rounding

# Wider tables come from instruments, not from spreadsheets with formulas.
MOST_COLUMNS = 300
MOST_ROWS = 200
FEWEST_ROWS = 4


@dataclass(frozen=True)
class Derivation:
    column: int
    how: Literal["sum", "mean", "range", "z_score"]
    first: int
    last: int


def find_derived(values: Floats, named: Bools) -> list[Derivation]:
    """Columns that equal the sum, mean or range of a run of others, or the z-scores of one, in every row."""
    if values.shape[1] > MOST_COLUMNS or len(values) < FEWEST_ROWS:
        return []
    found = list(_z_scores(values))
    rows, halves = values[:MOST_ROWS], rounding(values[:MOST_ROWS])
    # A grand total is a run only once the subtotals within it are out of the way, so search until nothing is new.
    while True:
        live = np.setdiff1d(np.arange(values.shape[1]), [item.column for item in found])
        new = [match for column in live if (match := _match(rows, halves, int(column), live, named[column]))]
        # A part follows from its total too, but it is the total that must go.
        new = [
            match
            for match in new
            if match.how == "sum" or not named[live[(live >= match.first) & (live <= match.last)]].any()
        ]
        if not new:
            return found
        found += _independent(new, named)


def is_combination(target: Floats, parts: Floats) -> bool:
    """Whether a column is a weighted sum of others, as a composite score is of saved factor scores."""
    return _exact_weights(target, parts) is not None


def is_sum_of_some(target: Floats, parts: Floats) -> bool:
    """Whether a column is the plain sum or mean of columns that need not stand together."""
    if (weights := _exact_weights(target, parts)) is None or weights.max() <= 0:
        return False
    shares = weights / weights.max()
    return bool((np.abs(shares - (shares > 0.5)) < 0.03).all() and (shares > 0.5).sum() > 1)


def _exact_weights(target: Floats, parts: Floats) -> Floats | None:
    known = ~np.isnan(parts).any(axis=1) & ~np.isnan(target)
    if not parts.shape[1] or known.sum() < parts.shape[1] + FEWEST_ROWS or not np.ptp(target[known]):
        return None
    target, parts = target[known] - target[known].mean(), parts[known] - parts[known].mean(axis=0)
    weights = np.asarray(np.linalg.lstsq(parts, target)[0], dtype=np.float64)
    return weights if (target - parts @ weights).std() < 2e-3 * target.std() else None


def _independent(matches: list[Derivation], named: Bools) -> list[Derivation]:
    """Of columns that explain each other, such as a - b, b and a, only one may go."""
    kept: list[Derivation] = []
    for match in sorted(matches, key=lambda m: (not named[m.column], m.how != "sum", m.last - m.first, -m.column)):
        if not any(o.first <= match.column <= o.last or match.first <= o.column <= match.last for o in kept):
            kept.append(match)
    return kept


def _z_scores(values: Floats) -> Iterator[Derivation]:
    complete = np.flatnonzero(~np.isnan(values).any(axis=0) & (np.ptp(values, axis=0) > 0))
    columns = values[:, complete]
    spread = columns.std(axis=0, ddof=1)
    z = (columns - columns.mean(axis=0)) / spread
    standard = np.abs(z - columns).max(axis=0, initial=0) < 0.006 + 3 / len(values) * (
        np.abs(columns.std(axis=0) - 1) < 1e-3
    )
    for copy in np.flatnonzero(standard):
        for source in np.flatnonzero(~standard & (np.abs(z - z[:, [copy]]).max(axis=0) < 0.006))[:1]:
            yield Derivation(int(complete[copy]), "z_score", int(complete[source]), int(complete[source]))


def _match(rows: Floats, halves: Floats, column: int, live: Ints, named: bool) -> Derivation | None:
    known = ~np.isnan(rows[:, column])
    target, half = rows[known, column], halves[column]
    if np.count_nonzero(target) < FEWEST_ROWS or not (named or np.ptp(target)):
        return None
    for side in (live[live < column], live[live > column]):
        parts = rows[known][:, side]
        for how, first, last in _candidates(parts, target, half + halves[side].max(initial=0)):
            run = parts[:, first : last + 1]
            # Within a smooth curve, any point is the mean of some of its neighbours.
            at_edge = column == live[0] or column in live[-3:]
            if (named or how == "sum" or at_edge) and _holds(
                how, run, target, half, halves[side[first : last + 1]], named
            ):
                return Derivation(column, how, int(side[first]), int(side[last]))
    return None


def _candidates(parts: Floats, target: Floats, slack: float) -> list[tuple[Literal["sum", "mean", "range"], int, int]]:
    """Runs that fit a few rows, found for all runs at once from running sums; the shortest first."""
    found: list[tuple[Literal["sum", "mean", "range"], int, int]] = []
    probes = np.argsort(np.isnan(parts).sum(axis=1), kind="stable")[:8]
    for how in ("sum", "mean", "range"):
        first, last = np.triu_indices(parts.shape[1], 1 + (how == "range"))
        for row in probes:
            values, size = np.nan_to_num(parts[row]), last - first + 1
            if not len(first):
                break
            if how == "range":
                later = np.where(np.tri(len(values), k=-1, dtype=bool), np.nan, values)
                result = (np.fmax.accumulate(later, axis=1) - np.fmin.accumulate(later, axis=1))[first, last]
            else:
                running = np.cumsum([0, *values])
                result = (running[last + 1] - running[first]) / (size if how == "mean" else 1)
            close = np.abs(result - target[row]) <= slack * (size if how == "sum" else 2)
            first, last = first[close], last[close]
        found += [
            (how, int(a), int(b)) for a, b in sorted(zip(first, last, strict=True), key=lambda r: r[1] - r[0])[:20]
        ]
    return found


def _holds(how: str, run: Floats, target: Floats, half: float, halves: Floats, named: bool) -> bool:
    complete = ~np.isnan(run).any(axis=1)
    run, target = run[complete], target[complete]
    if len(target) < FEWEST_ROWS or np.count_nonzero(np.ptp(run, axis=0)) < 2:
        return False
    computed = {"sum": run.sum(axis=1), "mean": run.mean(axis=1), "range": np.ptp(run, axis=1)}[how]
    error = np.abs(computed - target).max()
    allowed = half + {"sum": halves.sum(), "mean": halves.mean(), "range": 2 * halves.max()}[how]
    if named:
        # A total that never varies, such as 100, or one that rounding cannot blur.
        return bool(error <= allowed and (error <= 0.25 * target.std() or error <= 0.01 * np.abs(target).mean()))
    # Without a telling name the agreement must be far closer than the parts' own scatter could bring about.
    scatter = min(target.std(), np.sort(run.std(axis=0))[-2], np.median(run.std(axis=1)) if how == "mean" else np.inf)
    exact = error <= 1e-12 * np.abs(target).max()
    odds_against = len(target) * np.log10(max(1.0, scatter / max(half, error)))
    return bool(error <= allowed and (exact or error <= 0.02 * scatter) and odds_against >= (2 if exact else 8))
