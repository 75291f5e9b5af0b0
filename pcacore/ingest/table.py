"""Finds the table on a sheet, and gives it a row for each sample."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from pcacore.arrays import Ints
from pcacore.dataset import RowCounts, present
from pcacore.findings import SetAside
from pcacore.ingest import limits
from pcacore.ingest.cells import Cells, Piece, Sheet
from pcacore.ingest.grid import Grid, find_decimal
from pcacore.ingest.layout import Layout, described, find_layout
from pcacore.ingest.orientation import samples_in_columns
from pcacore.parallel import ordered_map
from pcacore.settings import CELL_RANGE, Settings


@dataclass(frozen=True)
class Table:
    """The laid-out head of a table, and the pieces that follow it."""

    sheet: Sheet
    layout: Layout
    rest: Iterator[Piece] | None  # None when the head is all of it
    reading: dict[str, Any]
    counts: RowCounts  # of the head, without the notes among its samples
    private: Ints  # the file's columns that the settings ignore
    has_row_names: bool
    last_line: int | None = None  # where `read.range` ends
    set_aside: list[SetAside] = field(default_factory=list)


def find_table(sheet: Sheet, settings: Settings) -> Table:
    read = settings.read
    decimal = read.decimal or find_decimal(sheet.cells, sheet.reading.get("separator"))
    rows, columns = _range(read.range)
    header_row = sheet.header_row if read.header_row is None else read.header_row

    def lay_out(cells: Cells) -> Layout:
        return find_layout(Grid.of(cells, decimal, read.missing).crop(rows, columns), header_row, sheet.is_typed)

    def private(layout: Layout) -> Ints:
        return layout.grid.columns[present(settings.columns.ignore, layout.names)]

    layout = lay_out(sheet.cells)
    guess = read.samples_in is None and not read.matrix and sheet.reading["format"] != "DataFrame"
    turned = read.samples_in == "columns" or (guess and samples_in_columns(layout))
    reading = sheet.reading | {"sheet": sheet.name, "range": read.range, "header_row": layout.header_row}
    reading |= {"decimal": decimal, "samples_in": "columns" if turned else "rows"}
    reading = {key: value for key, value in reading.items() if value is not None}
    if not turned:
        height = sheet.cells.height
        # The names of a typed format's columns stand in no row of the file.
        unwritten = int(sheet.is_typed and layout.header_row == 1)
        counts = layout.counts + RowCounts(height - unwritten, -unwritten, 0, height - len(range(height)[rows]))
        around = described(layout.around, "heading", private(layout))
        return Table(
            sheet, layout, _if_any(sheet.rest), reading, counts, private(layout), sheet.has_row_names, rows.stop, around
        )
    upright = lay_out(cells := _whole(sheet, decimal))
    top = upright.start if upright.header is None else upright.header
    grid = upright.grid.crop(slice(top, None))
    # Whatever showed that the table is turned stands in its first column, which names the variables.
    names_row = int(grid.columns[upright.body.first_filled]) + 1 if guess else None
    notes = (grid.filled.sum(axis=1) == 1) & ~grid.numeric.any(axis=1)
    layout = find_layout(grid.crop(~notes).turn(), names_row)
    around = described(upright.around.crop(slice(top)), "heading", private(upright))
    around += described(grid.crop(notes), "note", private(upright))
    around += described(layout.around, "heading", private(layout))
    width = cells.slots.shape[1]
    counts = layout.counts + RowCounts(total=width, set_aside=width - len(range(width)[columns]))
    return Table(sheet, layout, None, reading, counts, private(layout), upright.header is not None, None, around)


def _if_any(pieces: Iterable[Piece]) -> Iterator[Piece] | None:
    first = next(rest := iter(pieces), None)
    return None if first is None else chain([first], rest)


def _range(cells: str | None) -> tuple[slice, slice]:
    if not (match := CELL_RANGE.fullmatch((cells or "").upper())):
        return slice(None), slice(None)
    top, bottom = sorted(map(int, match.group(2, 4)))
    left, right = sorted(reduce(lambda n, letter: n * 26 + ord(letter) - 64, word, 0) for word in match.group(1, 3))
    return slice(top - 1, bottom), slice(left - 1, right)


def _whole(sheet: Sheet, decimal: str) -> Cells:
    parts, rows = [sheet.cells], len(sheet.cells.slots)
    for part in ordered_map(lambda piece: piece.quick_cells(None, decimal), sheet.rest):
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
