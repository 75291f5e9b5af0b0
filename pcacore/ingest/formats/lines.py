"""Whole lines of delimited UTF-8 text, parsed carefully as cells or quickly as numbers."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from pcacore.arrays import Ints
from pcacore.errors import UserError
from pcacore.i18n import _
from pcacore.ingest import limits
from pcacore.ingest.cells import Block, Cells

# Polars pays for each column of each piece; beyond this many it is faster to read one long column.
WIDE = 400
CELL_BYTES = 4 * limits.MOST_CELL_CHARACTERS + 8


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
        # With a decimal comma, polars would take the point in 1.234 for a decimal mark as well.
        plain = decimal == "." or (self.separator != "," and b"." not in self.data)
        if not (plain and self.separator.isascii() and self.data.endswith(b"\n")):
            return None
        try:
            block = (self._as_one_column if self.width > WIDE else self._as_columns)(numeric, labels, decimal == ",")
        except pl.exceptions.PolarsError:
            return None
        # Between spaces a gap cannot be seen: the careful reading must say which cell it is.
        return None if block and self.separator == " " and np.isnan(block.numbers).any() else block

    def _as_columns(self, numeric: Ints, labels: list[int], decimal_comma: bool) -> Block | None:
        names = [str(index) for index in range(self.width)]
        numbers = [names[index] for index in numeric]
        frame = pl.read_csv(
            self.data,
            has_header=False,
            separator=self.separator,
            quote_char=self._quote,
            schema=dict.fromkeys(names, pl.String) | dict.fromkeys(numbers, pl.Float64),
            decimal_comma=decimal_comma,
            null_values=dict.fromkeys(numbers, "NA") if b"N" in self.data else None,
        )
        texts = frame.select(pl.col([names[index] for index in labels]).str.strip_chars().fill_null("")).get_columns()
        if any((text.str.len_bytes().max() or 0) > limits.MOST_CELL_CHARACTERS for text in texts):  # type: ignore[operator]
            return None
        return Block(frame[numbers].to_numpy(order="c", writable=True), texts, np.arange(frame.height))

    def _as_one_column(self, numeric: Ints, labels: list[int], decimal_comma: bool) -> Block | None:
        separator = self.separator.encode()
        lines = list(self._lines())
        if any(np.count_nonzero(np.frombuffer(line, np.uint8) == separator[0]) != self.width - 1 for line in lines):
            return None
        data = self.data.replace(b"\r\n", b"\n") if b"\r" in self.data else self.data
        column = pl.read_csv(
            data.replace(b"\n", separator),
            has_header=False,
            separator="\x01",
            eol_char=self.separator,
            quote_char=self._quote,
            schema={"cell": pl.Float64},
            decimal_comma=decimal_comma,
            ignore_errors=True,
        ).to_series()
        if len(column) != len(lines) * self.width:
            return None
        numbers = column.fill_null(np.nan).to_numpy().reshape(len(lines), self.width).take(numeric, axis=1)
        for row in np.flatnonzero(np.isnan(numbers).any(axis=1)):
            cells = bytes(lines[row]).rstrip(b"\r").split(separator)
            if any(cells[index] not in (b"", b"NA") for index in numeric[np.isnan(numbers[row])]):
                return None
        texts = [pl.Series([self._cell(line, index) for line in lines], dtype=pl.String) for index in labels]
        return Block(numbers, texts, np.arange(len(lines)))

    @property
    def _quote(self) -> str | None:
        """Polars is quicker without one."""
        return '"' if b'"' in self.data else None

    def _lines(self) -> Iterator[memoryview]:
        start = 0
        while (end := self.data.find(b"\n", start)) >= 0:
            yield memoryview(self.data)[start:end]
            start = end + 1

    def _cell(self, line: memoryview, index: int) -> str:
        separator, from_end = self.separator.encode(), self.width - index
        if index < from_end:
            cell = bytes(line[: (index + 1) * CELL_BYTES]).split(separator, index + 1)[index]
        else:
            cell = bytes(line[-from_end * CELL_BYTES :]).rsplit(separator, from_end)[-from_end]
        if len(text := cell.decode(errors="replace")) > limits.MOST_CELL_CHARACTERS:
            raise limits.cell_too_long()
        return "".join(next(csv.reader([text.strip()], delimiter=self.separator))).strip()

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
