"""Finds the table on a sheet, and gives it a row for each sample."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from pcacore.arrays import Ints
from pcacore.dataset import RowCounts, present
from pcacore.findings import SetAside
from pcacore.ingest import limits, long
from pcacore.ingest.cells import Cells, Piece, Sheet
from pcacore.ingest.grid import Grid, find_decimal
from pcacore.ingest.layout import Layout, described, find_layout
from pcacore.ingest.orientation import samples_in_columns
from pcacore.ingest.turning import turn
from pcacore.parallel import ordered_map
from pcacore.settings import CELL_RANGE, Settings, Span


@dataclass(frozen=True)
class Table:
    """The laid-out head of a table, and the pieces that follow it."""

    sheet: Sheet
    layout: Layout
    rest: Iterator[Piece] | None  # None when the head is all of it
    reading: dict[str, Any]
    counts: RowCounts  # of the head, without the notes among its samples
    private: Ints  # the file's columns that the settings ignore
    row_names: int | None  # the column that the format, or the layout, says names the samples
    set_aside: list[SetAside]
    is_spectrum: bool | None
    last_line: int | None = None  # where `read.range` ends
    already_ignored: list[str] = field(default_factory=list)  # columns that went before it was turned or pivoted
    rows_per_sample: Ints | None = None  # of a long table


def find_table(sheet: Sheet, settings: Settings, needed: Sequence[str] | None) -> Table:
    """`needed` are a model's variables."""
    read, ignore = settings.read, settings.columns.ignore
    decimal = read.decimal or find_decimal(sheet.cells, sheet.reading.get("separator"))
    rows, columns = _range(read.range)
    header_row = sheet.header_row if read.header_row is None else read.header_row

    def lay_out(cells: Cells) -> Layout:
        return find_layout(Grid.of(cells, decimal, read.missing).crop(rows, columns), header_row, sheet.is_typed)

    cells, rest = sheet.cells, _if_any(sheet.rest)
    upright = lay_out(cells)
    turned = _is_turned(upright, sheet, settings, needed)
    if rest and (turned or read.long):
        cells, rest = _whole(cells, rest, decimal), None
        upright = lay_out(cells)
    reading = sheet.reading | {"sheet": sheet.name, "range": read.range, "header_row": upright.header_row}
    reading |= {
        "decimal": decimal,
        "samples_in": "columns" if turned else "rows",
        "long": read.long and dict(read.long),
    }
    reading = {key: value for key, value in reading.items() if value is not None}
    ignored = present(ignore, upright.names)
    private, gone = upright.grid.columns[ignored], [upright.names[index] for index in ignored]

    if turned:
        result, width = turn(upright, settings), cells.slots.shape[1]
        layout, is_spectrum = result.layout, False if result.lists_features and read.spectrum is None else read.spectrum
        counts = layout.counts + RowCounts(total=width, set_aside=width - len(range(width)[columns]))
        private = layout.grid.columns[present(ignore, layout.names)]
        set_aside = result.set_aside + described(layout.around, "heading", private)
        return Table(
            sheet, layout, None, reading, counts, private, result.row_names, set_aside, is_spectrum, None, gone
        )

    # The names of a typed format's columns stand in no row of the file.
    unwritten = int(sheet.is_typed and upright.header_row == 1)
    counts = RowCounts(cells.height - unwritten, -unwritten, 0, cells.height - len(range(cells.height)[rows]))
    row_names = 0 if sheet.has_row_names and upright.grid.columns[0] == 0 else None
    set_aside = described(upright.around, "heading", private)
    table = Table(
        sheet, upright, rest, reading, counts + upright.counts, private, row_names, set_aside, read.spectrum, rows.stop
    )
    if read.long is None:
        return table
    pivoted = long.pivot(upright, read.long, settings.columns)
    return replace(
        table,
        layout=pivoted.layout,
        counts=counts + pivoted.layout.counts,
        row_names=pivoted.row_names,
        set_aside=set_aside + pivoted.set_aside,
        already_ignored=gone,
        rows_per_sample=pivoted.rows_per_sample,
    )


def _is_turned(layout: Layout, sheet: Sheet, settings: Settings, needed: Sequence[str] | None) -> bool:
    """Stops with a question where the table may be turned, or long."""
    read, listed = settings.read, settings.columns.variables
    if read.samples_in or read.matrix or read.long:
        return read.samples_in == "columns"
    wanted = needed or ([listed.first, listed.last] if isinstance(listed, Span) else listed)
    if wanted and len(present(wanted[:1000], layout.names)) >= len(wanted[:1000]):
        return False
    long.refuse_undeclared(layout, settings.columns.ignore)
    # A caller's frame has its samples in rows, by the convention of its library.
    return sheet.reading["format"] != "DataFrame" and samples_in_columns(layout)


def _if_any(pieces: Iterable[Piece]) -> Iterator[Piece] | None:
    first = next(rest := iter(pieces), None)
    return None if first is None else chain([first], rest)


def _range(cells: str | None) -> tuple[slice, slice]:
    if not (match := CELL_RANGE.fullmatch((cells or "").upper())):
        return slice(None), slice(None)
    top, bottom = sorted(map(int, match.group(2, 4)))
    left, right = sorted(reduce(lambda n, letter: n * 26 + ord(letter) - 64, word, 0) for word in match.group(1, 3))
    return slice(top - 1, bottom), slice(left - 1, right)


def _whole(head: Cells, rest: Iterator[Piece], decimal: str) -> Cells:
    parts, rows = [head], head.height
    for part in ordered_map(lambda piece: piece.quick_cells(None, decimal), rest):
        parts.append(part)
        rows += len(parts[-1].slots)
        limits.check_in_memory(rows, parts[-1].slots.shape[1])
    width = max(part.slots.shape[1] for part in parts)
    starts = np.cumsum([0, *(len(part.text) for part in parts)], dtype=np.int32)
    padding = [((0, 0), (0, width - part.slots.shape[1])) for part in parts]
    return Cells(
        pl.concat([part.text for part in parts]),
        np.vstack([np.pad(part.slots + starts[i], padding[i]) for i, part in enumerate(parts)]),
        np.vstack([np.pad(part.stored, padding[i], constant_values=np.nan) for i, part in enumerate(parts)]),
    )
