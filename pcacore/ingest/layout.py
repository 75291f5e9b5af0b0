"""Finds the table among the cells: its header, its units, and what merely stands around it."""

from dataclasses import dataclass, replace

import numpy as np

from pcacore.arrays import Bools, Floats, Ints
from pcacore.errors import UserError
from pcacore.findings import SetAside
from pcacore.i18n import _
from pcacore.ingest import vocabulary
from pcacore.ingest.grid import Grid, Kind
from pcacore.ingest.vocabulary import plain


@dataclass(frozen=True)
class Layout:
    grid: Grid  # without its empty rows
    header: int | None
    start: int  # the first row of samples
    names: list[str]  # "" where a column has no heading
    units: list[str] | None
    set_aside: list[SetAside]

    @property
    def body(self) -> Grid:
        return self.grid.crop(slice(self.start, None))

    @property
    def header_row(self) -> int:
        return 0 if self.header is None else int(self.grid.rows[self.header]) + 1


def find_layout(grid: Grid, header_row: int | None) -> Layout:
    grid = grid.without_empty_rows()
    if header_row:
        if header_row - 1 not in grid.rows:
            raise UserError(_("`read.header_row` is {row}, but that row is empty or out of range.", row=header_row))
        header: int | None = int(np.searchsorted(grid.rows, header_row - 1))
        first = _first_full_row(grid, after=header)
    else:
        first = _first_full_row(grid)
        header = None if header_row == 0 else _find_header(grid, first)
        if header is not None and header >= first:
            first = _first_full_row(grid, after=header)
    measured = mostly_numeric(grid.crop(slice(first, None)))
    start = _first_sample(grid, header, first, measured)
    between = range(start if header is None else header + 1, start)
    units = next((row for row in between if _looks_like_units(grid, row, measured)), None)
    around = [row for row in range(start) if row not in (header, units)]
    layout = Layout(
        grid,
        header,
        start,
        [""] * len(grid.columns) if header is None else grid.row(header),
        None if units is None else grid.row(units),
        [SetAside("row", [describe_row(grid, row) for row in around], "heading")] if around else [],
    )
    return _with_short_header_mended(layout)


def mostly_numeric(grid: Grid) -> Bools:
    numbers = grid.numeric.sum(axis=0)
    return np.asarray((numbers > 0) & (numbers >= grid.wordy.sum(axis=0)))


def describe_row(grid: Grid, row: int, offset: int = 0) -> str:
    """A row that has no name, by its number and how it begins."""
    words = " ".join(" ".join(grid.strings(row, slice(0, 40))).split())
    return f"{grid.rows[row] + offset + 1}: {words[:40]}{'…' * (len(words) > 40)}"


def is_monotonic(values: Floats) -> bool:
    steps = np.diff(values)
    return len(steps) > 0 and bool((steps > 0).all() or (steps < 0).all())


def is_whole(values: Floats) -> bool:
    return bool(np.all(values == np.round(values)))


def are_years(values: Floats) -> bool:
    return len(values) > 0 and is_whole(values) and values.min() >= 1800 and values.max() <= 2100


def _first_full_row(grid: Grid, after: int | None = None) -> int:
    begin = 0 if after is None else after + 1
    counts = grid.numeric[begin:].sum(axis=1)
    if not counts.any():
        raise UserError(
            _(
                "No rows of numbers were found. An analysis needs three samples and two variables; "
                "`pcacore inspect` and the `read` settings show and change how a file is read."
            )
        )
    typical = np.median(counts[counts >= min(2, counts.max())])
    return begin + int(np.argmax(counts >= max(min(2, counts.max()), 0.6 * typical)))


def _find_header(grid: Grid, first: int) -> int | None:
    measured = mostly_numeric(grid.crop(slice(first, None)))
    words, numbers = grid.wordy[:, measured].sum(axis=1), grid.numeric[:, measured].sum(axis=1)
    named = (grid.filled & ~grid.numeric)[:, measured].sum(axis=1)
    headings = np.flatnonzero((words > 0) & (named >= numbers) & (named + numbers > measured.sum() / 2))
    above = headings[headings <= first]
    if not len(above):
        if _names_are_numbers(grid, first, measured):
            return first
        # An instrument's preamble may hold a row or two of numbers.
        above = headings[(np.cumsum(numbers > 1)[headings] < 3) & (headings < len(numbers) - 3)]

    def merit(row: int) -> tuple[bool, bool, int, int]:
        is_sample = numbers[row] > 0 and row > above[0]
        return not is_sample, not _looks_like_units(grid, row, measured), len(set(grid.row(row)) - {""}), row

    return max(map(int, above[-20:]), key=merit, default=None)


def _names_are_numbers(grid: Grid, row: int, measured: Bools) -> bool:
    """Whether a row of numbers names its columns, as wavelengths, years or sample numbers do."""
    columns = np.flatnonzero(measured & (grid.kinds[row] == Kind.NUMBER))
    names, below = grid.numbers[row, columns], grid.numbers[row + 1 : row + 200, columns]
    below = below[~np.isnan(below).all(axis=1)]
    if len(below) == 0 or len(np.unique(names)) < max(2, 0.9 * len(names)):
        return False
    lead = int(np.argmax(grid.filled[row : row + 5].any(axis=0)))
    corner = plain(grid.row(row)[lead])
    if grid.wordy[row, lead] if measured[lead] else not corner or vocabulary.IDENTIFIER.match(corner):
        return True
    if vocabulary.VARIABLE.match(corner) or (
        corner == "" and grid.kinds[row, lead] == Kind.EMPTY and is_monotonic(names)
    ):
        return True
    outside = np.mean((names < np.fmin.reduce(below)) | (names > np.fmax.reduce(below))) > 0.5
    if is_monotonic(names) and np.mean([is_monotonic(values) for values in below]) < 0.5:
        even = len(names) >= 3 and np.ptp(np.diff(names)) <= 1e-9 * np.ptp(names)
        return bool(len(names) >= 10 or grid.wordy[row, measured].any() or (even and outside) or are_years(names))
    fractions = np.mean(np.nan_to_num(below) % 1 != 0) > 0.7
    return bool(len(names) >= 3 and is_whole(names) and fractions and outside)


def _first_sample(grid: Grid, header: int | None, first: int, measured: Bools) -> int:
    """Samples with many gaps may come before the first full row, and a row of years may pass for one."""
    numbers = grid.numeric[:, measured].any(axis=1)
    only_gaps = (grid.kinds == Kind.MISSING)[:, measured].any(axis=1) & ~grid.wordy[:, measured].any(axis=1)
    if header is None:
        while first and (numbers | only_gaps)[first - 1] and not grid.wordy[first - 1, measured].any():
            first -= 1
        return first
    start = header + 1 + int(np.argmax((numbers | only_gaps)[header + 1 :]))
    values = grid.numbers[start, measured]
    unlabelled = (~measured & grid.filled[start + 1 :].any(axis=0) & ~grid.filled[start]).any()
    return start + bool(
        are_years(values)
        and len(values) > 1
        and (unlabelled or len(set(values)) == 1 < len(values) - 1)
        and not are_years(np.nan_to_num(grid.numbers[start + 1 : start + 2, measured].ravel()))
    )


def _looks_like_units(grid: Grid, row: int, measured: Bools) -> bool:
    cells = [cell for cell in grid.crop(np.array([row]), np.flatnonzero(measured)[:200]).row(0) if cell]
    # A heading such as "Cu (mg/L)" holds a unit too, but begins with a name.
    bare = [cell for cell in cells if vocabulary.UNIT.match(cell) and not any(mark in cell[1:] for mark in "([（")]
    return len(bare) > 0.6 * len(cells)


def _with_short_header_mended(layout: Layout) -> Layout:
    """R writes no heading above its row names, so the header is one cell short."""
    if layout.header is None or layout.grid.turned:
        return layout
    used: Ints = np.flatnonzero(layout.body.filled.mean(axis=0) > 0.5)
    if len(used) < 2:
        return layout
    slots, last = layout.grid.slots[layout.header], used[-1]
    if slots[last] == 0 and slots[last - 1] != 0 and layout.names[0]:
        return replace(layout, names=["", *layout.names[:-1]])
    return layout
