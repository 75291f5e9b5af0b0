"""Rows among the samples that are none: notes, ruled lines, repeated headers, or another table's header."""

import numpy as np

from pcacore.core.arrays import Bools, Ints
from pcacore.ingest.dataset import address
from pcacore.ingest.grid import Grid, Kind
from pcacore.ingest.layout.header import are_units
from pcacore.ingest.layout.notes import refuse_run_together
from pcacore.ingest.layout.region import Layout, mixed_units
from pcacore.ingest.questions import Question, reading
from pcacore.ingest.sequences import are_years, is_monotonic
from pcacore.ingest.vocabulary import unit_spelling
from pcacore.support.i18n import _

MOST_EXAMINED = 1000


def find_notes(grid: Grid, measured: Ints, layout: Layout, ends_file: bool, offset: int = 0) -> tuple[Bools, Bools]:
    """The notes, and the rows that repeat the header or the units. Any other row is a sample, values or not."""
    if layout.is_pivoted:
        return np.zeros(len(grid.rows), dtype=bool), np.zeros(len(grid.rows), dtype=bool)
    cells = grid.crop(columns=measured)
    style = layout.name_style
    numbers, words = cells.numeric.sum(axis=1), cells.wordy.sum(axis=1)
    last = np.flatnonzero((numbers > words) & (numbers >= numbers.max(initial=0) / 2) & (numbers > 1)).max(initial=-1)
    after_blank = np.diff(grid.rows, prepend=-1 if offset else grid.rows[:1]) > 1
    # Under the table and apart from it, a note may even hold a number.
    at_foot = np.logical_or.accumulate(after_blank & (np.arange(len(numbers)) > last)) & ends_file

    notes = np.zeros(len(numbers), dtype=bool)
    odd = (numbers == 0) | at_foot
    rows = grid.crop(odd)
    refuse_run_together(rows, len(measured), offset)
    unnamed = ~np.delete(rows.filled, measured, axis=1).any(axis=1) & (words[odd] > 0)
    ruled = rows.matching(r"^-*$").all(axis=1) & rows.filled.any(axis=1)
    like_sample = style.fits(rows)
    notes[odd] = style.is_note(rows) | ruled | ((at_foot[odd] & rows.wordy.any(axis=1) | unnamed) & ~like_sample)

    # Such as "Mean ± SD", with no plain number under it.
    spreads = np.flatnonzero((cells.kinds == Kind.FLAWED).any(axis=1) & ~(cells.kinds == Kind.NUMBER).any(axis=1))
    notes[spreads] |= grid.crop(spreads, slice(3)).matching(r"^\D+±\D+$").any(axis=1)

    headings = _repeated_headings(cells, measured, layout)
    wordy = (numbers == 0) & (words > max(1, len(measured) / 2)) & ~headings
    wordy[odd] &= ~like_sample
    for row in map(int, np.flatnonzero((wordy | after_blank) & ~headings)[:MOST_EXAMINED]):
        if not wordy[row]:
            begins = len(measured) > 1 and are_years(cells.numbers[row]) and is_monotonic(cells.numbers[row])
        else:
            _refuse_other_units(cells.row(row), measured, layout)
            # Words that recur are a sample that was not measured; reading it will say what to do.
            texts = list(filter(None, cells.row(row)))
            begins = notes[row] = bool(after_blank[row]) or len(set(texts)) > 0.8 * len(texts)
        if begins and (row < last or not ends_file):
            raise _second_table(grid, row, int(last), layout, offset)
    return notes & ~headings, headings


def _repeated_headings(cells: Grid, measured: Ints, layout: Layout) -> Bools:
    repeats = np.zeros(len(cells.rows), dtype=bool)
    if layout.header is not None and layout.grid.numeric[layout.header, measured].all():
        repeats |= (cells.numbers == layout.grid.numbers[layout.header, measured]).all(axis=1)
    known = [[heads[index] for index in measured] for heads in (layout.names, layout.units) if heads]
    for row in map(int, np.flatnonzero(cells.wordy.sum(axis=1) > len(measured) / 2)[: 10 * MOST_EXAMINED]):
        repeats[row] |= cells.row(row) in known
    return repeats


def _refuse_other_units(cells: list[str], measured: Ints, layout: Layout) -> None:
    if layout.units and are_units(cells, ""):
        for index, unit in zip(measured, cells, strict=True):
            if unit_spelling(unit) != unit_spelling(layout.units[index]):
                raise mixed_units(layout.names[index], layout.units[index], unit)


def _second_table(grid: Grid, row: int, last: int, layout: Layout, offset: int) -> Question:
    if grid.turned:
        return Question(_("Another table seems to begin in cell {cell}.", cell=grid.address(row, 0)))
    used = layout.grid.columns[layout.grid.filled.any(axis=0)]
    top = layout.grid.rows[layout.top]
    bottom = grid.rows[row - 1] + offset if row else offset - 1
    if bottom - top < 3:
        top, bottom = grid.rows[[row, last]] + offset
    return Question(
        _("Another table seems to begin in row {row}.", row=grid.rows[row] + offset + 1),
        reading(_("To analyse one of them"), range=f"{address(top, used[0])}:{address(bottom, used[-1])}"),
    )
