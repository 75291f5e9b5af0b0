"""Chooses the sheet and the cells that hold the table, and turns it so that samples are rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
import polars as pl

from pcacore.errors import UserError, suggestion
from pcacore.findings import SetAside
from pcacore.i18n import _, listing, paragraph
from pcacore.ingest import limits
from pcacore.ingest.cells import Cells, Piece, Sheet
from pcacore.ingest.grid import Grid, find_decimal
from pcacore.ingest.layout import Layout, describe_row, find_layout
from pcacore.ingest.orientation import samples_in_columns
from pcacore.ingest.questions import Question, reading
from pcacore.parallel import ordered_map
from pcacore.settings import CELL_RANGE, Read

MOST_SHEETS_TRIED = 3


@dataclass(frozen=True)
class Table:
    """The laid-out head of a table, and the pieces that follow it."""

    sheet: Sheet
    layout: Layout
    rest: Iterable[Piece]
    reading: dict[str, Any]
    has_row_names: bool
    last_line: int | None  # where `read.range` ends


def choose_sheet(sheets: Sequence[Sheet], settings: Read, needed: Sequence[str] | None) -> tuple[Sheet, list[SetAside]]:
    """`needed` are a model's variables, which settle the choice if one sheet alone names them all."""
    names = [sheet.name or "" for sheet in sheets]
    copies: list[str] = []
    if settings.sheet and any(names):
        if settings.sheet not in names:
            problem = _("There is no sheet “{name}”; the file has {names}.", name=settings.sheet, names=listing(names))
            raise UserError(paragraph([problem, suggestion(settings.sheet, names)]))
        chosen = sheets[names.index(settings.sheet)]
    elif not sheets:
        raise UserError(_("The file is empty. Save the table in it."))
    elif (
        needed
        and sheets[1:]
        and len(fitting := [s for s in sheets if set(needed) <= set(s.cells.text.str.strip_chars())]) == 1
    ):
        (chosen,) = fitting
    else:
        chosen, copies = _only_table(sheets) if sheets[1:] else (sheets[0], [])
    others = [name for name, sheet in zip(names, sheets, strict=True) if sheet is not chosen and sheet.cells.slots.size]
    reasons = {"sheet_copy": copies, "other_sheet": [name for name in others if name not in copies]}
    return chosen, [SetAside("sheet", names, code) for code, names in reasons.items() if names]


def find_table(sheet: Sheet, settings: Read) -> Table:
    decimal = settings.decimal or find_decimal(sheet.cells, sheet.reading.get("separator"))
    rows, columns = _range(settings.range)
    header_row = sheet.header_row if settings.header_row is None else settings.header_row

    def lay_out(cells: Cells) -> Layout:
        return find_layout(Grid.of(cells, decimal, settings.missing).crop(rows, columns), header_row)

    layout, rest = lay_out(sheet.cells), sheet.rest
    guess = settings.samples_in is None and not settings.matrix and sheet.reading["format"] != "DataFrame"
    turned = settings.samples_in == "columns" or (guess and samples_in_columns(layout))
    how = sheet.reading | {"sheet": sheet.name, "range": settings.range, "header_row": layout.header_row}
    how |= {"decimal": decimal, "samples_in": "columns" if turned else "rows"}
    has_row_names = sheet.has_row_names
    if turned:
        upright = lay_out(_whole(sheet, decimal))
        top = upright.start if upright.header is None else upright.header
        grid = upright.grid.crop(slice(top, None))
        # Whatever showed that the table is turned stands in its first column, which names the variables.
        names_row = int(grid.columns[upright.body.first_filled]) + 1 if guess else None
        notes = np.flatnonzero((grid.filled.sum(axis=1) == 1) & ~grid.numeric.any(axis=1))
        layout = find_layout(grid.crop(np.delete(np.arange(len(grid.rows)), notes)).turn(), names_row)
        above = [replace(aside, names=aside.names[:top]) for aside in upright.set_aside if top]
        above += [SetAside("row", [describe_row(grid, int(row)) for row in notes], "note")] * bool(len(notes))
        layout, rest = replace(layout, set_aside=above + layout.set_aside), ()
        has_row_names = upright.header is not None
    how = {key: value for key, value in how.items() if value is not None}
    return Table(sheet, layout, rest, how, has_row_names, None if turned else rows.stop)


def _only_table(sheets: Sequence[Sheet]) -> tuple[Sheet, list[str]]:
    """The one sheet with a table. A later sheet that repeats all its numbers is a working copy, not a rival."""
    grids = {sheet.name or "": Grid.of(sheet.cells, ".", []) for sheet in sheets}
    # Numbers kept as text with decimal commas count as well.
    digits = {
        name: g.numeric | g.text.str.contains(r"^-?\d+,\d+$").fill_null(False).to_numpy()[g.slots]
        for name, g in grids.items()
    }
    tables = [name for name, cells in digits.items() if (cells.sum(axis=1) >= 2).sum() >= 3]
    first = tables[0] if tables else max(digits, key=lambda name: digits[name].sum())
    numbers = grids[first].numbers[grids[first].numeric]
    copies = [name for name in tables[1:] if _repeats(grids[name], grids[first]) and len(numbers)]
    if rivals := [name for name in tables if name not in copies][1:]:
        largest = sorted([first, *rivals], key=lambda name: -digits[name].sum())[:MOST_SHEETS_TRIED]
        raise Question(
            _("Several sheets hold different tables: {names}.", names=listing([first, *rivals])),
            *(reading(_("For “{name}”", name=name), sheet=name) for name in largest),
            otherwise=_("`read.sheet` chooses any of them."),
        )
    return sheets[list(grids).index(first)], copies


def _repeats(copy: Grid, original: Grid) -> bool:
    """Whether every column of numbers stands in the copy too, value for value."""

    def columns(grid: Grid) -> set[bytes]:
        return {values[~np.isnan(values)].tobytes() for values in grid.numbers.T} - {b""}

    return columns(original) <= columns(copy)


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
