"""Excel and OpenDocument workbooks."""

import datetime
import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from pcacore.ingest import limits
from pcacore.ingest.cells import Cells, Sheet
from pcacore.ingest.formats import unless_damaged
from pcacore.settings import Read


def read(path: Path, settings: Read) -> list[Sheet]:
    with unless_damaged("Excel"):
        content = io.BytesIO(path.read_bytes())
        if content.getvalue().startswith(b"PK"):
            _check_size(zipfile.ZipFile(content))
            content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
        names = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
            and (sheet.visible == SheetVisibleEnum.Visible or sheet.name == settings.sheet)
        ]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        return [Sheet(_cells(sheet), {"format": "workbook"}, sheet.name) for sheet in sheets]


def _check_size(archive: zipfile.ZipFile) -> None:
    """Calamine allots every cell up to the farthest one, so look at a sheet's extent before it does."""
    limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            with archive.open(name) as member:
                extent = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4096))
            # Formatting alone stretches the stated extent, so only an absurd one is refused here.
            if extent:
                limits.check_in_memory(int(extent[2]) // 10, 26 ** (len(extent[1]) - 1))


def _cells(sheet: CalamineSheet) -> Cells:
    last_row, last_column = sheet.end or (0, 0)
    limits.check_in_memory(last_row + 1, last_column + 1)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    cells = Cells.of_text([[None if type(cell) in (float, int) else _text(cell) for cell in row] for row in rows])
    stored = [[cell if type(cell) in (float, int) else np.nan for cell in row] for row in rows]
    return replace(cells, stored=np.array(stored, dtype=np.float64).reshape(cells.slots.shape))


def _text(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)
