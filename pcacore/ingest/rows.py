"""Rows among the samples that hold no measurements: notes, ruled lines, repeated headers, or another table's header."""

import numpy as np

from pcacore.arrays import Bools, Ints
from pcacore.dataset import address
from pcacore.errors import UserError
from pcacore.i18n import _
from pcacore.ingest.grid import Grid
from pcacore.ingest.layout import Layout
from pcacore.ingest.sequences import are_years, is_monotonic


def find_notes(grid: Grid, measured: Ints, layout: Layout, offset: int = 0) -> Bools:
    cells = grid.crop(columns=measured)
    numbers, words = cells.numeric.sum(axis=1), cells.wordy.sum(axis=1)
    gaps_only = (words == 0) & (numbers == 0) & cells.filled.any(axis=1)
    notes: Bools = (numbers == 0) & ~gaps_only
    for row in map(int, np.flatnonzero(gaps_only)[:1000]):
        notes[row] = not "".join(grid.strings(row, slice(0, 50))).strip("-")
    after_blank = np.diff(grid.rows, prepend=grid.rows[:1]) > 1
    last = np.flatnonzero((numbers > words) & (numbers >= numbers.max(initial=0) / 2) & (numbers > 1)).max(initial=-1)
    if last >= 0:
        # Under the table and apart from it, a note may hold a number.
        notes[last + 1 :] |= np.logical_or.accumulate(after_blank[last + 1 :]) & ~gaps_only[last + 1 :]
    headings = [layout.names[index] for index in measured]
    if layout.header is not None and layout.grid.numeric[layout.header, measured].all():
        notes |= (cells.numbers == layout.grid.numbers[layout.header, measured]).all(axis=1)
    wordy = notes & (words > max(1, len(measured) / 2))
    for row in map(int, np.flatnonzero(wordy | after_blank)[:1000]):
        if not wordy[row]:
            begins = len(measured) > 1 and are_years(cells.numbers[row]) and is_monotonic(cells.numbers[row])
        elif not after_blank[row] and len(set(cells.row(row)) - {""}) == 1:
            # One word in every cell is a sample that was not measured; reading it will say what to do.
            begins = notes[row] = False
        else:
            begins = bool(after_blank[row]) or headings != cells.row(row)
        if begins and row < last:
            raise _second_table(grid, row, int(last), layout, offset)
    return notes


def _second_table(grid: Grid, row: int, last: int, layout: Layout, offset: int) -> UserError:
    used = layout.grid.columns[layout.grid.filled.any(axis=0)]
    top, bottom = (
        layout.grid.rows[layout.top],
        grid.rows[max(0, row - 1)] + offset,
    )
    if bottom - top < 3:
        top, bottom = grid.rows[[row, last]] + offset
    return UserError(
        _(
            "Another table seems to begin in row {row}. Give the cells of one table, as in `{setting}`.",
            row=grid.rows[row] + offset + 1,
            setting=f"read: {{range: {address(top, used[0])}:{address(bottom, used[-1])}}}",
        )
    )
