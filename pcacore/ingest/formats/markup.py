"""What calamine does not tell of a workbook: hidden and merged cells, formulas without values, and the true extent."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

from pcacore.ingest import limits
from pcacore.ingest.cells import Markup
from pcacore.ingest.dataset import column_number

Place = tuple[int, int]
_HIDDEN = re.compile(rb'<(?:\w+:)?(row|col)( [^>]*hidden="(?:1|true)"[^>]*)')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="(\w+)"[^>]*(?<!/)>\s*<(?!/)')
_BARE_FORMULA = re.compile(
    rb"""<(?:\w+:)?c\ ([^>]*)> \s*
    <(?:\w+:)?f\b (?: [^>]*/> | [^>]*>[^<]*</[^>]*> ) \s*
    ( <[^>]*/> | <[^>]*></[\w:]*v> )? \s*  # a value, if it is empty
    </(?:\w+:)?c>""",
    re.VERBOSE,
)
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class SheetExtent:
    """What a look at a sheet shows before it is loaded."""

    markup: Markup = field(default_factory=Markup)
    uncalculated: list[Place] = field(default_factory=list)
    # Left at nothing where the sheet is plainly compact.
    filled: int = 0
    lowest: Place = (0, 0)
    rightmost: Place = (0, 0)

    def count(self, row: int, column: int, cells: int = 1) -> None:
        """Notes filled cells that end at this place."""
        self.filled += cells
        self.lowest = max(self.lowest, (row, column))
        self.rightmost = (row, column) if column > self.rightmost[1] else self.rightmost


def survey(content: bytes) -> dict[str, SheetExtent]:
    """By sheet. Excel's binary .xlsb has none."""
    if not content.startswith(b"PK"):
        return dict(_xls(content))
    archive = zipfile.ZipFile(io.BytesIO(content))
    limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
    if "content.xml" in archive.namelist():
        return dict(_ods(archive))
    return dict(_xlsx(archive)) if "xl/workbook.xml" in archive.namelist() else {}


def _xlsx(archive: zipfile.ZipFile) -> Iterator[tuple[str, SheetExtent]]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")).lstrip("/") for link in links}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        link = next(value for key, value in sheet.items() if key.endswith("}id"))
        if targets.get(link) in archive.namelist():
            yield sheet.get("name", ""), _xlsx_sheet(archive.read(targets[link]))


def _xlsx_sheet(xml: bytes) -> SheetExtent:
    """By patterns, each behind a quick look: an XML parser would take several times as long as calamine."""
    found = SheetExtent()
    for kind, tag in _HIDDEN.findall(xml) if b"hidden=" in xml else ():
        numbers = {key: int(value) - 1 for key, value in re.findall(rb' (r|min|max)="(\d+)"', tag)}
        if kind == b"col":
            found.markup.hidden_columns.extend(range(numbers[b"min"], numbers[b"max"] + 1))
        elif b"r" in numbers:
            found.markup.hidden_rows.append(numbers[b"r"])
    for first, last in re.findall(rb'mergeCell ref="(\w+):(\w+)"', xml):
        found.markup.merged.append((*_place(first), *_place(last)))
    for tag, value in _BARE_FORMULA.findall(xml) if b"</f>" in xml or b":f>" in xml else ():
        # A formula may also give empty text.
        if not (value and b't="str"' in tag) and (cell := re.search(rb'\br="(\w+)"', tag)):
            found.uncalculated.append(_place(cell[1]))
    stated = re.search(rb'dimension ref="\w+:(\w+)"', xml[:4096])
    rows, columns = _place(stated[1]) if stated else (len(xml), len(xml))
    # Formatting alone stretches the stated extent.
    if (rows + 1) * (columns + 1) > len(xml) // 10:
        for cell in _FILLED_CELL.finditer(xml):
            found.count(*_place(cell[1]))
    return found


def _place(cell: bytes) -> Place:
    letters = cell.rstrip(b"0123456789")
    return int(cell[len(letters) :]) - 1, column_number(letters.decode())


def _xls(content: bytes) -> Iterator[tuple[str, SheetExtent]]:
    import xlrd

    options = {"formatting_info": True, "ragged_rows": True, "ignore_workbook_corruption": True}
    for sheet in xlrd.open_workbook(file_contents=content, logfile=io.StringIO(), **options).sheets():
        rows, columns = (
            [at for at, info in infos.items() if info.hidden] for infos in (sheet.rowinfo_map, sheet.colinfo_map)
        )
        found = SheetExtent(
            Markup(rows, columns, [(top, left, end - 1, edge - 1) for top, end, left, edge in sheet.merged_cells])
        )
        for row in range(sheet.nrows):
            kinds = sheet.row_types(row)
            filled = [
                column for column, kind in enumerate(kinds) if kind not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK)
            ]
            if filled:
                found.count(row, filled[-1], len(filled))
        yield sheet.name, found


def _ods(archive: zipfile.ZipFile) -> Iterator[tuple[str, SheetExtent]]:
    found = SheetExtent()
    row = 0
    column = 0
    with archive.open("content.xml") as xml:
        for _event, node in ElementTree.iterparse(xml):
            is_hidden = node.get(f"{_ODS}visibility", "visible") != "visible"
            if node.tag == f"{_ODS}table-column":
                repeats = int(node.get(f"{_ODS}number-columns-repeated", 1))
                found.markup.hidden_columns.extend(range(column, column + repeats) if is_hidden else ())
                column += repeats
            elif node.tag == f"{_ODS}table-row":
                repeats = int(node.get(f"{_ODS}number-rows-repeated", 1))
                if _ods_row(node, row, repeats, found) and is_hidden:
                    found.markup.hidden_rows.extend(range(row, row + repeats))
                row += repeats
                node.clear()
            elif node.tag == f"{_ODS}table":
                yield node.get(f"{_ODS}name", ""), found
                found = SheetExtent()
                row = 0
                column = 0


def _ods_row(node: ElementTree.Element, row: int, repeats: int, found: SheetExtent) -> bool:
    """Says whether the row holds anything."""
    column, before = 0, found.filled
    for cell in node:
        across = int(cell.get(f"{_ODS}number-columns-repeated", 1))
        height, width = (int(cell.get(f"{_ODS}number-{side}-spanned", 1)) for side in ("rows", "columns"))
        if height * width > 1:
            found.markup.merged.append((row, column, row + height - 1, column + width - 1))
        if any(key.endswith("}value-type") for key in cell.attrib):
            found.count(row + repeats - 1, column + across - 1, repeats * across)
        elif cell.get(f"{_ODS}formula") and not len(cell):
            found.uncalculated.append((row, column))
        column += across
    return found.filled > before
