"""Rows that are not samples: notes, repeated headers, totals and other summaries."""

import numpy as np
import polars as pl

from pcacore.arrays import Bools, Floats, Ints
from pcacore.dataset import address
from pcacore.errors import UserError
from pcacore.i18n import _
from pcacore.ingest import vocabulary
from pcacore.ingest.derived import rounding
from pcacore.ingest.grid import Grid
from pcacore.ingest.layout import Layout
from pcacore.matrix import Matrix

_ANY_SUMMARY = f"{vocabulary.SUM_ROW}|{vocabulary.MEAN_ROW}|{vocabulary.STATISTIC_ROW}"
EVIDENCE_CELLS = 2_000_000


def is_summary_name(names: pl.Series, pattern: str = _ANY_SUMMARY) -> Bools:
    return names.str.contains(rf"(?i)^(?:{pattern})\s*[:：]?$").to_numpy()


def find_notes(grid: Grid, measured: Ints, layout: Layout, offset: int = 0) -> Bools:
    """Filled rows without a measurement. A row of headings with numbers under it begins another table."""
    cells = grid.crop(columns=measured)
    numbers, words = cells.numeric.sum(axis=1), cells.wordy.sum(axis=1)
    gaps_only = (words == 0) & cells.filled.any(axis=1)
    notes: Bools = (numbers == 0) & ~gaps_only
    after_blank = np.diff(grid.rows, prepend=grid.rows[:1]) > 1
    is_sample = (numbers > words) | gaps_only
    last = np.flatnonzero(is_sample).max(initial=-1)
    # Under the table and apart from it, a note may hold a number.
    notes[last + 1 :] |= np.logical_or.accumulate(after_blank[last + 1 :]) & (words[last + 1 :] > 0)
    headings = np.array(layout.names, dtype=object)[measured]
    for row in np.flatnonzero(notes & (words > max(1, len(measured) / 2)))[:1000]:
        if row < last and (after_blank[row] or list(headings) != cells.row(row)):
            raise _second_table(grid, int(row), layout, offset)
    if layout.header is not None and layout.grid.numeric[layout.header, measured].all():
        notes |= (cells.numbers == layout.grid.numbers[layout.header, measured]).all(axis=1)
    return notes


def find_summaries(values: Matrix, sums: Floats, labels: list[pl.Series]) -> tuple[Ints, Ints]:
    """Rows that summarise the others, and rows that only sound as if they did."""
    named = np.flatnonzero(np.any([np.zeros(values.n, dtype=bool), *map(is_summary_name, labels)], axis=0))
    if len(named) > values.n / 2 + 5 or values.n - len(named) < 2:
        return named[:0], named[:0]
    if not len(named):
        return _unnamed_summary(values, sums), named
    rows = values.take(named)
    others = values.with_rows(np.delete(np.arange(values.n), named))
    sample = np.ma.masked_invalid(others.thinned(max(50, EVIDENCE_CELLS // values.p)).read())
    low, high, total = sample.min(axis=0), sample.max(axis=0), sums - np.nansum(rows, axis=0)
    statistics = (total, sample.mean(axis=0), sample.std(axis=0, ddof=1), np.ma.median(sample, axis=0), low, high)

    def in_most(holds: Bools) -> Bools:
        return np.asarray(np.ma.filled(holds, False).sum(axis=1) > (~np.isnan(rows)).sum(axis=1) / 2)

    def called(pattern: str) -> Bools:
        return np.array(np.any([is_summary_name(names.gather(named), pattern) for names in labels], axis=0))

    slack = np.minimum(0.02 * np.abs(rows), 0.05 * (high - low)) + rounding(rows)
    fits = np.any([in_most(np.abs(rows - value) <= slack) for value in statistics], axis=0)
    fits &= ~called(vocabulary.STATISTIC_ROW) | (len(rows) > 1) | (named == values.n - 1)
    fits |= called(f"{vocabulary.SUM_ROW}|{vocabulary.MEAN_ROW}") & in_most(rows > high)
    fits |= called(vocabulary.MEAN_ROW) & in_most((rows >= low) & (rows <= high))
    # Statistics come as a block: what adjoins a proven summary is one too.
    run = np.cumsum(np.diff(named, prepend=named[0]) > 1)
    fits = np.isin(run, run[fits])
    return named[fits], named[~fits & called(vocabulary.SUM_ROW)]


def _unnamed_summary(values: Matrix, sums: Floats) -> Ints:
    """The last or the first row, when it is the sum or the mean of the rest in every column."""
    head = values.read(slice(0, max(3, min(200, 100_000 // values.p))))[:, :500]
    for row in (values.n - 1, 0) if values.n >= 5 else ():
        own = values.take(np.array([row]))[0, :500]
        known = ~np.isnan(own) & ~np.isnan(head).all(axis=0)
        if known.sum() < 2:
            continue
        own, rest, sample = own[known], sums[:500][known] - own[known], head[:, known]
        half, spread = rounding(own[None]), np.nanstd(sample, axis=0)
        half = np.minimum(half, np.maximum(rounding(sample), 0.005))
        is_sum = np.abs(own - rest) <= half + rounding(sample) * np.sqrt(values.n) + 1e-9 * np.abs(own)
        is_mean = np.abs(own - rest / (values.n - 1)) <= half + 1e-12 * np.abs(own)
        # The centre point of a designed experiment is a mean too, and so, by chance, is a row of coarse values.
        varied = min(len(np.unique(column)) for column in sample.T) > 5
        chance = np.log10(np.clip(2 * half / np.maximum(spread, 1e-300), 1e-9, 1)).sum()
        if (is_sum.all() and (np.abs(own) > spread).any()) or (is_mean.all() and varied and chance < -4):
            return np.array([row])
    return np.array([], dtype=int)


def _second_table(grid: Grid, row: int, layout: Layout, offset: int) -> UserError:
    used = layout.grid.columns[layout.grid.filled.any(axis=0)]
    top = layout.grid.rows[layout.start if layout.header is None else layout.header]
    bottom = grid.rows[max(0, row - 1)] + offset
    return UserError(
        _(
            "Another table seems to begin in row {row}. Give the cells of one table, as in `{setting}`.",
            row=grid.rows[row] + offset + 1,
            setting=f"read: {{range: {address(top, used[0])}:{address(bottom, used[-1])}}}",
        )
    )
