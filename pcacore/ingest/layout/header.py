"""Which rows above the samples name the columns, and which give their units."""

from collections import Counter

import numpy as np

from pcacore.core.arrays import Bools
from pcacore.ingest import vocabulary as words
from pcacore.ingest.grid import Grid, Kind
from pcacore.ingest.layout.notes import NameStyle
from pcacore.ingest.sequences import are_years, is_monotonic, is_whole
from pcacore.ingest.vocabulary import says


def are_units(cells: list[str], corner: str) -> bool:
    """Whether a row that begins with `corner` gives units."""
    if says(corner, words.IDENTIFIER):
        return False
    bare = sum(bool(words.UNIT.match(cell)) for cell in cells)
    bare += cells.count("1") * bool(bare)
    # 单位 also means "organisation", and then heads the names.
    return bare > (0 if says(corner, words.UNIT_ROW) else 0.6 * len(cells))


class Top:
    """The top of a table, given its first full row of numbers."""

    def __init__(self, grid: Grid, first: int) -> None:
        self.grid = grid
        self.first = first
        body = grid.crop(slice(first, None))
        self.measured: Bools = body.mostly_numeric
        self.used: Bools = body.filled.mean(axis=0) > 0.3
        self.lead = int(np.argmax(self.used))

    def corner(self, row: int) -> str:
        """The text with which a row begins."""
        return str(self.grid.strings(row, slice(self.lead, self.lead + 1))[0])

    def header(self) -> int | None:
        """The row that best names the columns; None if there is none."""
        grid, first, measured = self.grid, self.first, self.measured
        wordy = grid.wordy[:, measured].sum(axis=1)
        numbers = grid.numeric[:, measured].sum(axis=1)
        named = (grid.filled & ~grid.numeric)[:, measured].sum(axis=1)
        headings = np.flatnonzero((wordy > 0) & (named >= numbers) & (named + numbers > measured.sum() / 2))
        above = [int(row) for row in headings[headings <= first][-20:]]
        # Sodium and neodymium look like the marks for a gap.
        above = above or [
            row
            for row in range(max(0, first - 1), first)
            if numbers[row] + named[row] and says(self.corner(row), words.IDENTIFIER)
        ]
        if self._is_numbered_subheading(first) or (not above and self._names_are_numbers(first)):
            return first
        # An instrument's preamble may hold a row or two of numbers.
        above = above or headings[(np.cumsum(numbers > 1)[headings] < 4) & (headings < len(numbers) - 3)].tolist()

        def merit(row: int) -> tuple[bool | int, ...]:
            is_sample = bool(numbers[row] > 0 and row > above[0])
            filled = grid.filled[row]
            fit = int(filled[measured].sum()) - int(filled[~self.used].sum())
            return (
                not is_sample,
                not self.gives_units(row),
                fit,
                len(set(grid.crop(slice(row, row + 1), np.flatnonzero(measured)[:200]).row(0))),
                says(self.corner(row), words.IDENTIFIER),
                bool(self.corner(row)),
                row,
            )

        best = max(above, key=merit, default=None)
        if best is None or best + 1 >= first or self.gives_units(best + 1):
            return best
        # Under a merged heading stand the names of its columns.
        return best + bool((measured & ~grid.filled[best] & grid.wordy[best + 1]).any())

    def gives_units(self, row: int) -> bool:
        """Whether the row is one of units."""
        cells = [cell for cell in self.grid.crop(np.array([row]), np.flatnonzero(self.measured)[:200]).row(0) if cell]
        return are_units(cells, self.corner(row))

    def joined_names(self, header: int) -> list[str] | None:
        """When merged cells above complete the header: an empty or repeated heading takes the one over it."""
        names = self.grid.row(header)
        if not self._has_merged_row_above(header):
            return None
        over = self.grid.row(header - 1)
        counts = Counter(names)
        parents = [over[at] for at in np.maximum.accumulate(np.arange(len(over)) * self.grid.filled[header - 1])]
        numbered = self.grid.numeric[header]
        joined = [
            f"{parents[i]} {name}".strip() if name and (counts[name] > 1 or numbered[i]) else name or over[i]
            for i, name in enumerate(names)
        ]
        return joined if joined != names else None

    def first_sample(self, header: int | None) -> int:
        """Samples with many gaps may come before the first full row, and years or column numbers may pass for one."""
        grid, measured = self.grid, self.measured
        wordy = grid.wordy[:, measured].sum(axis=1) > 0
        could_be = grid.numeric[:, measured].any(axis=1) | (
            (grid.kinds == Kind.MISSING)[:, measured].any(axis=1) & ~wordy
        )
        if header is None:
            start = self.first
            while start and could_be[start - 1] and not wordy[start - 1]:
                start -= 1
            return start
        start = header + 1
        style = NameStyle.of(grid.crop(slice(self.first, None)))
        while start < len(grid.rows) - 1:
            row = grid.crop(slice(start, start + 1))
            bare = not row.filled[:, measured].any() and not style.is_note(row)[0]
            if (could_be[start] or bare or style.fits(row)[0]) and not self._is_heading(start):
                break
            start += 1
        return start

    def _is_heading(self, row: int) -> bool:
        values, following = (self.grid.numbers[at, self.measured] for at in (row, row + 1))
        corner = self.corner(row)
        unlabelled = not corner or corner in words.MISSING or says(corner, words.UNIT_ROW)
        if self.gives_units(row) and (unlabelled or self.grid.wordy[row, self.measured].any()):
            return True
        if len(values) > 1 and are_years(values) and not are_years(following):
            return unlabelled or len(set(values)) == 1 < len(values) - 1
        # Yearbooks number their columns: 甲, 1, 2, 3.
        counted = len(values) >= 3 and np.array_equal(values, np.arange(1, len(values) + 1))
        return counted and (unlabelled or corner == "甲") and not self.measured[self.lead]

    def _has_merged_row_above(self, row: int) -> bool:
        if row == 0 or self.grid.rows[row] != self.grid.rows[row - 1] + 1:
            return False
        over = self.grid.filled[row - 1, self.used]
        return bool(2 <= over.sum() < len(over) and not self.grid.numeric[row - 1].all())

    def _is_numbered_subheading(self, row: int) -> bool:
        """Years or replicate numbers under merged headings."""
        values = self.grid.numbers[row, self.measured & self.grid.filled[row]]
        if self.corner(row) or not self._has_merged_row_above(row) or self.grid.filled[row - 1, self.measured].all():
            return False
        return is_whole(values) and len(set(values)) < len(values)

    def _names_are_numbers(self, row: int) -> bool:
        """Whether a row of numbers names its columns, as wavelengths, years, times or sample numbers do."""
        grid = self.grid
        corner = self.corner(row)
        columns = np.flatnonzero(self.measured & (grid.kinds[row] == Kind.NUMBER))
        names, below = grid.numbers[row, columns], grid.numbers[row + 1 : row + 200, columns]
        below = below[~np.isnan(below).all(axis=1)]
        if len(below) == 0 or len(np.unique(names)) < max(2, 0.9 * len(names)):
            return False
        labelled = not self.measured[self.lead]
        ordered = is_monotonic(names)
        whole = is_whole(names)
        told = says(corner, words.IDENTIFIER) or says(corner, words.VARIABLE)
        if (
            told
            or (not labelled and grid.wordy[row, self.lead])
            or (not corner and (whole or (ordered and len(names) > 4)))
        ):
            return True
        outside = np.mean((names < np.fmin.reduce(below)) | (names > np.fmax.reduce(below))) > 0.5
        if ordered and are_years(names) and not are_years(below[0]):
            return True
        if whole and np.mean(np.nan_to_num(below) % 1 != 0) > 0.7:
            return bool(len(names) >= 4 or (len(names) == 3 and (outside or ordered)))
        if not ordered or np.mean([is_monotonic(values) for values in below]) >= 0.5:
            return False
        even = len(names) >= 3 and np.ptp(np.diff(names)) <= 1e-9 * np.ptp(names)
        return bool(len(names) >= 10 or grid.wordy[row, self.measured].any() or (even and outside))
