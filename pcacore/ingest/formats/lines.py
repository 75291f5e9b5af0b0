"""Whole lines of delimited UTF-8 text, and their careful reading, cell by cell."""

import csv
import io
import re
from dataclasses import dataclass
from statistics import median_low

import numpy as np

from pcacore.core.arrays import Ints
from pcacore.ingest import limits
from pcacore.ingest.cells import Cells, ParsedRows
from pcacore.ingest.formats.bulk import NEWLINE, Bulk, line_spans
from pcacore.support.errors import UserError
from pcacore.support.i18n import _

LONG_LINE_BYTES = 4000  # such lines are sooner counted by leaping from end to end
_BEGINS_AS_NUMBER = re.compile(r'[\s"]*[-+<]?[.,]?\d')


@dataclass(frozen=True)
class Lines:
    """A piece of a text file."""

    data: bytes
    separator: str
    height: int  # lines
    width: int = 0
    lines_before: int = 0

    def cells(self) -> Cells:
        """The careful reading."""
        text = self.data.decode()
        if "\0" in text:
            raise UserError(_("The file holds zero bytes, so it is damaged or is not text. Save or copy it again."))
        # DOS ended a file with Ctrl-Z.
        lines = list(io.StringIO(text.removesuffix("\x1a"), newline=None))
        if self.separator == " ":
            # NumPy and MATLAB put a comment mark before the header.
            lines = [line.replace("\t", " ").lstrip("#%").strip() + "\n" for line in lines]
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        rows, ends = [], [0]
        try:
            for row in reader:
                rows.append(row)
                ends.append(reader.line_num)
        except csv.Error:
            raise (self._stray_quote(ends[-1]) if reader.line_num > ends[-1] + 1 else limits.cell_too_long()) from None
        self._refuse_swallowed_rows(lines, rows, ends)
        self._refuse_cut_off(rows)
        return Cells.of_text(rows, self.width)

    def quick_block(self, numeric: Ints, labels: list[int], decimal: str) -> ParsedRows | None:
        """By the bulk parser, if it accepts the lines."""
        bulk = Bulk.of(self.data, self.separator, self.width, decimal)
        block = bulk.block(numeric, labels) if bulk else None
        # Fewer rows than lines: a quoted cell runs over a line's end, which only the careful reading can judge.
        return block if block and len(block.lines) == self.height else None

    def quick_cells(self, numeric: Ints | None, decimal: str) -> Cells:
        """By the bulk parser, or else carefully."""
        bulk = Bulk.of(self.data, self.separator, self.width, decimal)
        return (bulk and bulk.cells(numeric)) or self.cells()

    def _refuse_swallowed_rows(self, lines: list[str], rows: list[list[str]], ends: list[int]) -> None:
        """A heading or a remark may run over several lines, but then no more than one of them is as full as a row."""
        spans = np.diff(ends)
        if not (spans > 1).any():
            return
        widths = [len(row) for row, span in zip(rows, spans, strict=True) if span == 1 and len(row) > 1]
        usual = median_low(widths or [self.width])
        for row in np.flatnonzero(spans > 1):
            cells = [line.split(self.separator) for line in lines[ends[row] : ends[row + 1]]]
            full = [line for line in cells if len(line) >= usual]
            if any(_is_number(cell) for line in full[1:] for cell in line):
                raise self._stray_quote(ends[row])

    def _stray_quote(self, line: int) -> UserError:
        return UserError(
            _(
                "line {line}: a quotation mark opens a cell and is not closed on that line, so it would swallow the "
                "rows after it. Remove it, or close it.",
                line=self.lines_before + line + 1,
            )
        )

    def _refuse_cut_off(self, rows: list[list[str]]) -> None:
        """A download that broke off ends within a row of numbers; a closing note does not."""
        if self.data.endswith((b"\n", b"\r")) or not rows or len(rows[-1]) < 2:
            return
        expected = self.width or min(map(len, rows[-4:-1]), default=0)
        if len(rows[-1]) < expected and sum(map(_is_number, rows[-1])) >= len(rows[-1]) / 2:
            raise UserError(
                _(
                    "The last line stops after {found} of {expected} cells, so the file seems cut short. "
                    "Copy it again, or complete that line.",
                    found=len(rows[-1]),
                    expected=expected,
                )
            )


def count_lines(data: bytes) -> int:
    """An unended last line counts too."""
    unended = not data.endswith(b"\n")
    if b"\n" in data[:LONG_LINE_BYTES]:
        return int(np.count_nonzero(np.frombuffer(data, np.uint8) == NEWLINE)) + unended
    return len(line_spans(data)) + unended


def _is_number(cell: str) -> bool:
    return bool(_BEGINS_AS_NUMBER.match(cell))
