"""Whole lines of delimited UTF-8 text, and their careful reading, cell by cell."""

import csv
import io
from dataclasses import dataclass

from pcacore.arrays import Ints
from pcacore.errors import UserError
from pcacore.i18n import _
from pcacore.ingest import limits
from pcacore.ingest.cells import Block, Cells
from pcacore.ingest.formats.bulk import Bulk


@dataclass(frozen=True)
class Lines:
    data: bytes
    separator: str
    width: int = 0

    def cells(self) -> Cells:
        text, spaced = self.data.decode(), self.separator == " "
        if "\0" in text:
            raise UserError(_("The file holds zero bytes, so it is damaged or is not text. Save or copy it again."))
        lines = io.StringIO(text, newline=None)
        # NumPy and MATLAB put a comment mark before the header.
        source = (line.replace("\t", " ").lstrip("#%").strip() for line in lines) if spaced else lines
        reader = csv.reader(source, delimiter=self.separator, skipinitialspace=True)
        try:
            rows = list(reader)
        except csv.Error:
            raise limits.cell_too_long() from None
        self._refuse_cut_off(rows)
        return Cells.of_text(rows, self.width)

    def quick_block(self, numeric: Ints, labels: list[int], decimal: str) -> Block | None:
        bulk = Bulk.of(self.data, self.separator, self.width, decimal)
        return bulk.block(numeric, labels) if bulk else None

    def quick_cells(self, numeric: Ints | None, decimal: str) -> Cells:
        bulk = Bulk.of(self.data, self.separator, self.width, decimal)
        return (bulk and bulk.cells(numeric)) or self.cells()

    def _refuse_cut_off(self, rows: list[list[str]]) -> None:
        """A download that broke off ends within a row of numbers; a closing note does not."""
        if self.data.endswith((b"\n", b"\r")) or not rows or len(rows[-1]) < 2:
            return
        expected = self.width or min(map(len, rows[-4:-1]), default=0)
        numbers = sum(cell.strip('"').lstrip("-")[:1].isdigit() for cell in rows[-1])
        if len(rows[-1]) < expected and numbers >= len(rows[-1]) / 2:
            raise UserError(
                _(
                    "The last line stops after {found} of {expected} cells, so the file seems cut short. "
                    "Copy it again, or complete that line.",
                    found=len(rows[-1]),
                    expected=expected,
                )
            )
