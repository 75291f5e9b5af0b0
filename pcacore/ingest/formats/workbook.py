"""Excel and OpenDocument workbooks."""

import datetime
import io
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from pcacore.ingest import limits
from pcacore.ingest.cells import UNCALCULATED, Cells, Sheet
from pcacore.ingest.dataset import address
from pcacore.ingest.formats import unless_damaged
from pcacore.ingest.formats.markup import Place, SheetExtent, survey
from pcacore.settings.schema import Read
from pcacore.support.errors import UserError
from pcacore.support.i18n import _


def read(path: Path, settings: Read) -> list[Sheet]:
    """The visible worksheets, and a hidden one if the settings name it."""
    with unless_damaged("Excel"):
        content = path.read_bytes()
        surveys = survey(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        hidden = {sheet.name for sheet in book.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible}
        hidden -= set(settings.sheets)
        sheets = []
        for name in (s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet and s.name not in hidden):
            found = surveys.get(name, SheetExtent())
            if not _is_sprawling(found):
                cells = _cells(book.get_sheet_by_name(name, load_merged_cells=False), found.uncalculated)
            elif settings.sheet and name not in settings.sheets:
                cells = Cells.of_text([[None]])  # it is only named
            else:
                raise _stray_cell(name, found)
            sheets.append(
                Sheet(cells, {"format": "workbook"}, name, markup=found.markup, has_hidden_neighbours=bool(hidden))
            )
        return sheets


def _is_sprawling(sheet: SheetExtent) -> bool:
    """Calamine allots every cell up to the farthest one that is filled."""
    limits.check_in_memory(sheet.filled, 1)
    span = (sheet.lowest[0] + 1) * (sheet.rightmost[1] + 1)
    return span > limits.SPAN_ALLOWANCE_CELLS + limits.MOST_SPAN_PER_FILLED_CELL * sheet.filled


def _stray_cell(name: str, sheet: SheetExtent) -> UserError:
    # Excel's own sheet is 64 times as long as it is wide.
    farthest = sheet.lowest if sheet.lowest[0] > 64 * sheet.rightmost[1] else sheet.rightmost
    return UserError(
        _(
            "sheet “{name}”: cell {cell} lies so far from the rest that the sheet is almost empty, and too large to "
            "read. Clear that cell and any near it, or copy the table to a new workbook.",
            name=name,
            cell=address(*farthest),
        )
    )


def _cells(sheet: CalamineSheet, uncalculated: list[Place]) -> Cells:
    last_row, last_column = (max(ends) for ends in zip(sheet.end or (0, 0), *uncalculated, strict=True))
    limits.check_in_memory(last_row + 1, last_column + 1)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    if uncalculated:
        rows += [[] for _row in range(last_row + 1 - len(rows))]
        rows = [row + [""] * (last_column + 1 - len(row)) for row in rows]
    for row, column in uncalculated:
        rows[row][column] = UNCALCULATED
    cells = Cells.of_text([[None if type(cell) in (float, int) else _text(cell) for cell in row] for row in rows])
    stored = [[cell if type(cell) in (float, int) else np.nan for cell in row] for row in rows]
    return replace(cells, stored=np.array(stored, dtype=np.float64).reshape(cells.slots.shape))


def _text(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)
