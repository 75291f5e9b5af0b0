"""Rows that summarise other rows: totals, subtotals, means and other statistics."""

import numpy as np
import polars as pl

from pcacore.arrays import Bools, Floats, Ints, ratio
from pcacore.ingest import vocabulary as words
from pcacore.ingest.sequences import rounding
from pcacore.matrix import Matrix

_ANY = "|".join((words.SUM_ROW, words.MEAN_ROW, words.STATISTIC_ROW, words.LIMIT_ROW))
EVIDENCE_CELLS = 2_000_000
MOST_COLUMNS = 500
MOST_SEARCHED_ROWS = 1500
# Without a name, a match must be this unlikely by chance, as a power of ten.
UNLIKELY = -4


def is_summary_name(names: pl.Series, pattern: str = _ANY) -> Bools:
    # Most names in a long table end in a digit, which no summary's does.
    maybe = np.flatnonzero(names.str.contains(r"\D$").to_numpy())
    bare = names.gather(maybe).str.normalize("NFKC").str.replace_all(r"[\s.:-]|\(.*\)", "")
    found = np.zeros(len(names), dtype=bool)
    found[maybe] = bare.str.contains(f"(?i)^(?:{pattern})$").to_numpy()
    return found


def find_summaries(values: Matrix, sums: Floats, labels: list[pl.Series]) -> tuple[Ints, Ints]:
    """Rows that summarise the others, and rows that only sound as if they did."""
    values, sums = values.with_columns(np.arange(min(values.p, MOST_COLUMNS))), sums[:MOST_COLUMNS]
    named = np.flatnonzero(np.any([np.zeros(values.n, dtype=bool), *map(is_summary_name, labels)], axis=0))
    if len(named) > values.n / 2 + 5 or values.n - len(named) < 2:
        named = named[:0]
    searched = values.n <= min(MOST_SEARCHED_ROWS, _affordable(values))
    found = _block_sums(values.read(), named) if searched else named[:0]
    unproven = named[:0]
    if len(named):
        fits, sounds_like_sum = _fitting_their_names(values, sums, labels, named, found)
        found, unproven = np.union1d(found, named[fits]), named[~fits & sounds_like_sum]
    rest = np.delete(np.arange(values.n), found) if len(found) else np.arange(values.n)
    at_ends = _at_either_end(values.with_rows(rest), sums - np.nansum(values.take(found), axis=0))
    return np.union1d(found, rest[at_ends]), np.setdiff1d(unproven, rest[at_ends])


def _affordable(values: Matrix) -> int:
    """How many rows to read as evidence."""
    return max(20, EVIDENCE_CELLS // values.stored.shape[1])


def _chance(tolerance: Floats, spread: Floats) -> float:
    """How likely unrelated values would agree this closely in every column, as a power of ten."""
    return float(np.log10(np.clip(np.where(spread > 0, ratio(2 * tolerance, spread), 1), 1e-9, 1)).sum())


def _block_sums(values: Floats, named: Ints) -> Ints:
    """Rows that equal the sum of the rows just above or just below them."""
    values = np.nan_to_num(values)
    n, half, spread = len(values), rounding(values), values.std(axis=0) if len(values) else np.zeros(values.shape[1])
    running, found = np.vstack([np.zeros(values.shape[1]), values.cumsum(axis=0)]), []
    covered = np.isin(np.arange(n), named)
    key = int(np.argmax(ratio(spread, half)))
    for row in range(n if n >= 5 and _chance(half, spread) < UNLIKELY - 2 * np.log10(n) else 0):
        edges = np.arange(n + 1)
        near, sizes = np.where(edges <= row, row, row + 1), np.where(edges <= row, row - edges, edges - row - 1)
        errors = np.sign(edges - near) * (running[:, key] - running[near, key]) - values[row, key]
        for edge in np.flatnonzero((sizes >= 2) & (np.abs(errors) <= half[key] * (1 + np.sqrt(sizes)))):
            block = values[edge:row] if edge <= row else values[row + 1 : edge]
            tolerance = half * (1 + np.sqrt(len(block))) + 1e-12 * np.abs(values[row])
            # A row that merely repeats its neighbour, beside rows of zeros, is no total.
            scatter = np.minimum(spread, np.abs(block).sum(axis=0) - np.abs(block).max(axis=0))
            agrees = (np.abs(block.sum(axis=0) - values[row]) <= tolerance).all()
            if agrees and _chance(tolerance, scatter) < UNLIKELY - 2 * np.log10(n):
                found.append(row)
                covered[min(edge, row) : max(edge, row + 1)] = True
                break
    # In a dilution series the third standard is the sum of the first two. Real subtotals account for the whole table.
    return np.array(found, dtype=int) if covered.mean() > 0.9 else np.intersect1d(found, named).astype(int)


def _statistics(sample: Floats, total: Floats) -> list[Floats]:
    known = np.ma.masked_invalid(sample)
    mean, sd = known.mean(axis=0), known.std(axis=0, ddof=1)
    found = (
        total,
        mean,
        sd,
        sd**2,
        sd / mean,
        100 * sd / mean,
        np.ma.median(known, axis=0),
        known.min(axis=0),
        known.max(axis=0),
    )
    return [np.ma.filled(statistic, np.nan) for statistic in found]


def _fitting_their_names(
    values: Matrix, sums: Floats, labels: list[pl.Series], named: Ints, found: Ints
) -> tuple[Bools, Bools]:
    rows, left_out = values.take(named), np.union1d(named, found)
    others = values.with_rows(np.delete(np.arange(values.n), left_out))
    statistics = _statistics(
        others.thinned(_affordable(values)).read(), sums - np.nansum(values.take(left_out), axis=0)
    )
    low, high = statistics[-2:]

    def in_most(holds: Bools) -> Bools:
        return np.asarray(holds.sum(axis=1) > (~np.isnan(rows)).sum(axis=1) / 2)

    def called(*patterns: str) -> Bools:
        return np.array(np.any([is_summary_name(names.gather(named), "|".join(patterns)) for names in labels], axis=0))

    slack = np.minimum(0.02 * np.abs(rows), 0.05 * (high - low)) + np.array(
        [rounding(row[None]) for row in rows[:1000]]
    ).max(axis=0)
    fits = np.any([in_most(np.abs(rows - value) <= slack) for value in statistics], axis=0)
    fits &= ~called(words.STATISTIC_ROW) | (len(rows) > 1) | (named == values.n - 1)
    fits |= called(words.SUM_ROW, words.MEAN_ROW) & in_most(rows > high)
    fits |= called(words.MEAN_ROW) & in_most((rows >= low) & (rows <= high))
    fits |= called(words.LIMIT_ROW) | np.isin(named, found)
    # Statistics come as a block: what adjoins a proven summary is one too.
    run = np.cumsum(np.diff(named, prepend=named[0]) > 1)
    return np.isin(run, run[fits]), called(words.SUM_ROW)


def _at_either_end(values: Matrix, sums: Floats) -> Ints:
    """The first row or the last few, when they are the sum, the mean or the spread of the rest in every column."""
    n = values.n
    if n < 5:
        return np.array([], dtype=int)
    sample = values.read(slice(0, min(MOST_SEARCHED_ROWS, _affordable(values))))
    for rows in (*(np.arange(n - count, n) for count in (3, 2, 1) if n - count >= 4), np.array([0])):
        own, others = values.take(rows), np.delete(sample, rows, axis=0) if len(sample) == n else sample[1:-3]
        total, sd = (
            sums - np.nansum(own, axis=0),
            np.ma.filled(np.ma.masked_invalid(others).std(axis=0, ddof=1), np.nan),
        )
        half = rounding(others)
        # The centre point of a designed experiment is a mean too, and so, by chance, is a row of coarse values.
        varied = min(len(np.unique(column)) for column in others.T[:20]) > 5
        of_sum = half * np.sqrt(n)
        targets = [(total, of_sum)] + [(total / (n - len(rows)), 0 * sd), (sd, 0 * sd)] * varied
        if all(any(_is(row, value, slack, sd, np.maximum(half, 0.005)) for value, slack in targets) for row in own):
            return rows
    return np.array([], dtype=int)


def _is(row: Floats, target: Floats, slack: Floats, spread: Floats, coarsest: Floats) -> bool:
    known = ~np.isnan(row + target + spread)
    tolerance = np.minimum(rounding(row[None]), coarsest) + slack + 1e-9 * np.abs(row)
    # A sum lies far outside the values, which is evidence in itself.
    reach = np.where(slack > 0, np.maximum(spread, 100 * np.abs(row)), spread)
    agrees = known.sum() >= 2 and (np.abs(row - target) <= tolerance)[known].all()
    return bool(
        agrees
        and _chance(tolerance[known], reach[known]) < UNLIKELY
        and (not slack.any() or (np.abs(row) > spread)[known].any())
    )
