"""Collects the samples of a table whose columns are known, piece by piece."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from pcacore.core.arrays import Floats, Ints, is_among
from pcacore.core.parallel import ordered_map
from pcacore.ingest.cells import ParsedRows, Piece
from pcacore.ingest.dataset import RowCounts, joined_lines
from pcacore.ingest.grid import Grid, Kind, missing_codes
from pcacore.ingest.layout.decimal_mark import odd_group_marks, refuse_later_commas
from pcacore.ingest.layout.region import described, surplus_cell
from pcacore.ingest.layout.rows import find_notes
from pcacore.ingest.layout.table import SheetTable
from pcacore.ingest.questions import Question, Remedy, reading
from pcacore.settings.schema import Read, Settings
from pcacore.support.errors import UserError
from pcacore.support.findings import MOST_NAMED, SetAside
from pcacore.support.i18n import _, paragraph
from pcacore.support.label_file import LabelWriter
from pcacore.support.matrix_file import MatrixWriter

# Squares of values outside this range would leave the range of a float.
LARGEST = 1e75


@dataclass(frozen=True)
class Wanted:
    """The columns to read from one file: the variables, then any supplementary ones; and those kept as text."""

    names: list[str]
    numeric: Ints
    variables: int
    labels: list[int]


@dataclass
class Body:
    """The samples of one part that have been read so far."""

    settings: Read
    needs_limits: bool  # to halve, because nothing later will fill in a non-detect
    values: MatrixWriter
    labels: list[LabelWriter]
    below_limit: Ints
    supplementary: list[Floats] = field(default_factory=list)
    notes: list[SetAside] = field(default_factory=list)
    counts: RowCounts = field(default_factory=RowCounts)
    limits_ignored: bool = False
    undetected_gaps: set[str] = field(default_factory=set)

    @classmethod
    def begin(cls, settings: Settings, wanted: Wanted, folder: Path | None, name: str) -> "Body":
        """Empty. Its files go by this name."""
        needs_limits = settings.read.below_limit == "half" and settings.missing != "half_minimum" and not settings.model
        return cls(
            settings.read,
            needs_limits,
            MatrixWriter(folder, name, wanted.variables),
            [LabelWriter(folder, f"{name}_{index}") for index in wanted.labels],
            np.zeros(wanted.variables, int),
        )

    def add_table(self, table: SheetTable, wanted: Wanted) -> Ints | range:
        """Returns the line of each sample in its file."""
        decimal, columns = table.reading["decimal"], table.layout.grid.columns
        codes = missing_codes(self.settings.missing, decimal)
        numeric = columns[wanted.numeric]
        labels = columns[wanted.labels].tolist()

        def parse(piece: Piece) -> ParsedRows | Grid:
            block = None if table.last_line else piece.quick_block(numeric, labels, decimal)
            if block and len(codes):
                block.numbers[is_among(block.numbers, codes)] = np.nan
            if block and _is_plain(block.numbers):
                return block
            return Grid.of(piece.quick_cells(numeric, decimal), decimal, self.settings.missing)

        lines: list[Ints | range] = []

        def add(block: ParsedRows, offset: int) -> None:
            self.values.append(block.numbers[:, : wanted.variables])
            self.supplementary.append(block.numbers[:, wanted.variables :].copy())
            _extend(lines, block.lines.astype(np.uint32) + offset)
            for writer, cells in zip(self.labels, block.labels, strict=True):
                writer.append(cells)

        self.counts += table.counts
        add(self._read(table.layout.body, table, wanted, 0, table.is_whole), 0)
        for grid, next_grid in pairwise(chain(table.turned_rest or (), [None])):
            assert grid is not None
            add(self._read(grid, table, wanted, 0, next_grid is None), 0)
        offset = table.sheet.cells.height
        for part, following in pairwise(chain(ordered_map(parse, self._within_range(table)), [None])):
            assert part is not None
            height = len(part.lines if isinstance(part, ParsedRows) else part.rows)
            self.counts += RowCounts(total=height)
            if isinstance(part, Grid):
                part = self._read(self._cropped(part, table, offset), table, wanted, offset, following is None)
            add(part, offset)
            offset += height
        return lines[0] if len(lines) == 1 else joined_lines([range(0), *lines])

    def _within_range(self, table: SheetTable) -> Iterator[Piece]:
        """The pieces beyond `read.range` are only counted."""
        offset = table.sheet.cells.height
        for piece in table.rest or ():
            # A piece may have fewer rows than lines, so one more is read than seems needed.
            if table.last_line and offset >= table.last_line + piece.height:
                self.counts += RowCounts(total=piece.height, set_aside=piece.height)
            else:
                yield piece
            offset += piece.height

    def _cropped(self, grid: Grid, table: SheetTable, offset: int) -> Grid:
        columns = table.layout.grid.columns
        if not table.shows_decimal:
            refuse_later_commas(grid, table.reading.get("separator"), offset)
        if not self.settings.range:
            _refuse_surplus(grid, len(columns), offset)
        inside = grid.crop(slice(table.last_line and max(0, table.last_line - offset)), columns)
        filled = inside if table.sheet.is_typed else inside.without_empty_rows()
        self.counts += RowCounts(blank=len(inside.rows) - len(filled.rows), set_aside=len(grid.rows) - len(inside.rows))
        return filled

    def _read(self, grid: Grid, table: SheetTable, wanted: Wanted, offset: int, ends_file: bool) -> ParsedRows:
        """The careful reading: every cell is a number, a known gap, or an error that says where it stands."""
        notes, headings = find_notes(grid, wanted.numeric[: wanted.variables], table.layout, ends_file, offset)
        self.notes += described(grid.crop(notes), "note", table.discreet, offset)
        self.counts += RowCounts(header=int(headings.sum()), set_aside=int(notes.sum()))
        grid = grid.crop(~notes & ~headings)
        if table.reading["format"] == "workbook":
            _refuse_uncalculated(grid.crop(columns=np.array([*wanted.numeric, *wanted.labels])))
        cells = grid.crop(columns=wanted.numeric)
        if table.reading.get("separator") == " " and not self.settings.matrix:
            _refuse_hidden_gaps(cells, offset)

        def place(where: Ints) -> str:
            row, column = map(int, where[0])
            return _(
                "cell {cell}, column {name}, holds “{text}”.",
                cell=cells.address(row, column, offset),
                name=wanted.names[wanted.numeric[column]],
                text=cells.row(row)[column][:60],
            )

        def error(where: Ints, problem: str) -> UserError:
            return UserError(paragraph([place(where), problem]))

        stray_truths = (cells.kinds == Kind.BOOLEAN) & (cells.kinds == Kind.NUMBER).any(axis=0)
        where = np.argwhere((cells.kinds >= Kind.ABOVE_LIMIT) | stray_truths)
        if len(where):
            own = where[where[:, 1] == where[0, 1]]
            if table.discreet and table.reading["format"] == "text":
                _refuse_shifted(grid.crop(np.unique(own[:, 0])), table, offset)
            tokens = cells.strings(own[:, 0], own[:, 1]).unique(maintain_order=True).to_list()
            name = wanted.names[wanted.numeric[where[0, 1]]]
            raise Question(
                paragraph([place(where), _("That is not a number.")]),
                *([reading(_("If it means a missing value"), missing=tokens)] if len(tokens) <= MOST_NAMED else []),
                Remedy(_("To leave the column out"), {"columns": {"ignore": [name]}}),
                otherwise=_("If it is a mistake, correct it."),
            )
        where = np.argwhere(np.abs(cells.numbers) > LARGEST)
        if len(where):
            raise error(where, _("An infinite value, or one beyond 1e75, cannot be analysed. Correct or clear it."))
        if table.reading["format"] != "text" and len(typed := self._typed_percentages(cells)):
            raise error(
                typed, _("Other cells of the column are stored as numbers, so its scale is unclear. Retype it.")
            )
        odd = odd_group_marks(cells, table.reading["decimal"])
        if len(odd):
            raise error(
                odd, _("Beside the other values, its mark looks like a decimal mark of the wrong kind. Correct it.")
            )
        numbers = cells.numbers.copy()
        below = cells.kinds == Kind.BELOW_LIMIT
        if self.needs_limits and len(where := np.argwhere(below & np.isnan(numbers))):
            raise error(where, _("That gives no limit to halve. Add `missing: half_minimum` for such cells."))
        self.limits_ignored |= self.settings.below_limit == "missing" and not np.isnan(numbers[below]).all()
        numbers[below] = {"missing": np.nan, "zero": 0.0, "half": numbers[below] / 2}[self.settings.below_limit]
        lost = wanted.numeric[(below & np.isnan(numbers)).any(axis=0)]
        self.undetected_gaps.update(wanted.names[index] for index in lost)
        self.below_limit += below[:, : wanted.variables].sum(axis=0)
        return ParsedRows(numbers, [grid.column(index) for index in wanted.labels], grid.rows)

    def _typed_percentages(self, cells: Grid) -> Ints:
        """Those among stored numbers: a workbook stores 5% as 0.05, but "5%" typed as text would be read as 5."""
        typed = cells.text.str.contains("[%％]$").fill_null(False).to_numpy()[cells.slots]
        typed &= (cells.kinds == Kind.NUMBER) | (self.settings.below_limit == "half")
        stored = cells.text.is_null().to_numpy()[cells.slots] & cells.numeric
        return np.argwhere(typed & stored.any(axis=0))


def _extend(runs: list[Ints | range], lines: Ints) -> None:
    """Lines that follow each other are kept as a range, which takes no room."""
    if not len(lines) or not (np.diff(lines) == 1).all():
        runs += [lines] if len(lines) else []
    elif runs and isinstance(last := runs[-1], range) and last.stop == lines[0]:
        runs[-1] = range(last.start, int(lines[-1]) + 1)
    else:
        runs.append(range(int(lines[0]), int(lines[-1]) + 1))


def _is_plain(numbers: Floats) -> bool:
    """No infinite value and no row without values, which both need the careful reading."""
    squares = np.einsum("ij,ij->i", numbers, numbers)
    odd = numbers[~(squares < LARGEST**2)]
    return not (np.isnan(odd).all(axis=1).any() or (np.abs(odd) > LARGEST).any())


def _refuse_surplus(grid: Grid, width: int, offset: int) -> None:
    if grid.numeric[:, width:].any():
        row, column = np.argwhere(grid.numeric[:, width:])[0]
        raise surplus_cell(grid.address(row, width + column, offset))


def _refuse_shifted(rows: Grid, table: SheetTable, offset: int) -> None:
    """In a row that has too few cells or too many, an ignored column's text may stand under another heading."""
    if table.layout.header is None or rows.turned or table.layout.is_pivoted:
        return
    last = int(np.flatnonzero(np.array(table.layout.names) != "")[-1])
    written = (rows.slots[:, last] > 0) | rows.filled[:, last]
    shifted = ~written | rows.filled[:, last + 1 :].any(axis=1)
    if shifted.any():
        raise UserError(
            _(
                "row {row} has other cells than the header, so its values may be shifted. Correct it.",
                row=rows.rows[shifted.argmax()] + offset + 1,
            )
        )


def _refuse_uncalculated(cells: Grid) -> None:
    where = np.argwhere(cells.kinds == Kind.UNCALCULATED)
    if len(where):
        raise UserError(
            _(
                "cell {cell} holds a formula whose value is not stored. Open the workbook in Excel or LibreOffice, "
                "so that it is recalculated, and save it.",
                cell=cells.address(where[0, 0], where[0, 1]),
            )
        )


def _refuse_hidden_gaps(cells: Grid, offset: int) -> None:
    short = ~cells.filled.all(axis=1)
    if short.any():
        raise UserError(
            _(
                "row {row} has fewer cells than others, and between spaces it is unclear which are missing. "
                "Write NA in each gap, and put names that hold spaces in quotes.",
                row=cells.rows[short.argmax()] + offset + 1,
            )
        )
