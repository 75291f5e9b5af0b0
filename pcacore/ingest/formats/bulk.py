"""Lines of text parsed by polars, many times faster than cell by cell. Each way declines what is not regular."""

import csv
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from pcacore.core.arrays import Ints
from pcacore.ingest import limits
from pcacore.ingest.cells import Cells, ParsedRows, spelt

# Polars pays for each column of each piece; beyond this many it is faster to read one long column.
WIDE = 400
CELL_BYTES = 4 * limits.MOST_CELL_CHARACTERS + 8
NEWLINE, SPACE, QUOTE = b'\n "'


@dataclass(frozen=True)
class Bulk:
    """Whole lines that are regular enough for polars."""

    data: bytes
    separator: str
    width: int
    decimal_comma: bool

    @classmethod
    def of(cls, data: bytes, separator: str, width: int, decimal: str) -> Self | None:
        """None if polars might read the lines otherwise than the careful reader."""
        # With a decimal comma, polars would take the point in 1.234 for a decimal mark as well.
        plain = decimal == "." or (separator != "," and b"." not in data)
        if not (plain and separator.isascii() and data.endswith(b"\n")):
            return None
        # Between spaces, the careful reading takes # and % at the start of a line for comment marks.
        if (separator == " " and (b"#" in data or b"%" in data)) or not _quotes_are_plain(data, separator):
            return None
        return cls(_squeezed(data) if separator == " " else data, separator, width, decimal == ",")

    def block(self, numeric: Ints, labels: list[int]) -> ParsedRows | None:
        """If the numeric columns hold nothing but plain numbers and gaps."""
        try:
            block = (self._as_one_column if self.width > WIDE else self._as_columns)(numeric, labels)
        except pl.exceptions.PolarsError:
            return None
        # Between spaces a gap cannot be seen: the careful reading must say which cell it is.
        return None if block and self.separator == " " and np.isnan(block.numbers).any() else block

    def cells(self, numeric: Ints | None) -> Cells | None:
        """With the plain numbers stored as numbers, which leaves little text to interpret."""
        if self.separator == " " or b"\0" in self.data or b"\r" in self._unix:
            return None
        try:
            text = self._one_column(pl.String, quote_char=None)
        except pl.exceptions.PolarsError:
            return None
        if text is None or _too_long(text):
            return None
        if self._quote:
            text = text.str.replace('^"([^"]*)"$', "$1")
            if text.str.contains('"', literal=True).any():
                return None
        pointed = text.str.replace(",", ".", literal=True) if self.decimal_comma else text
        numbers = pointed.cast(pl.Float64, strict=False)
        stored = numbers.fill_null(np.nan).to_numpy(writable=True).reshape(-1, self.width)
        if numeric is None:
            stored[spelt(numbers).ne_missing(text).to_numpy().reshape(stored.shape)] = np.nan
        else:
            stored[:, np.setdiff1d(np.arange(self.width), numeric)] = np.nan
        written = np.flatnonzero(np.isnan(stored))
        slots = np.zeros(stored.shape, np.int32)
        slots.flat[written] = np.arange(1, len(written) + 1)
        return Cells(pl.concat([pl.Series([None], dtype=pl.String), text.gather(written).rename("")]), slots, stored)

    def _as_columns(self, numeric: Ints, labels: list[int]) -> ParsedRows | None:
        names = [str(index) for index in range(self.width)]
        numbers = [names[index] for index in numeric]
        frame = pl.read_csv(
            self.data,
            has_header=False,
            separator=self.separator,
            quote_char=self._quote,
            schema=dict.fromkeys(names, pl.String) | dict.fromkeys(numbers, pl.Float64),
            decimal_comma=self.decimal_comma,
            null_values=dict.fromkeys(numbers, "NA") if b"N" in self.data else None,
        )
        texts = frame.select(pl.col([names[index] for index in labels]).str.strip_chars().fill_null("")).get_columns()
        if any(map(_too_long, texts)):
            return None
        return ParsedRows(frame[numbers].to_numpy(order="c", writable=True), texts, np.arange(frame.height))

    def _as_one_column(self, numeric: Ints, labels: list[int]) -> ParsedRows | None:
        column = self._one_column(
            pl.Float64, quote_char=self._quote, decimal_comma=self.decimal_comma, ignore_errors=True
        )
        if column is None:
            return None
        lines = [memoryview(self._unix)[start:end] for start, end in self._line_spans]
        numbers = column.fill_null(np.nan).to_numpy().reshape(len(lines), self.width).take(numeric, axis=1)
        for row in np.flatnonzero(np.isnan(numbers).any(axis=1)):
            cells = bytes(lines[row]).split(self.separator.encode())
            if any(cells[index] not in (b"", b"NA") for index in numeric[np.isnan(numbers[row])]):
                return None
        texts = [pl.Series([self._cell(line, index) for line in lines], dtype=pl.String) for index in labels]
        return ParsedRows(numbers, texts, np.arange(len(lines)))

    def _one_column(self, kind: type[pl.DataType], **options: Any) -> pl.Series | None:
        """Every cell, row after row, if every line has them all."""
        data = self._unix
        separator = self.separator.encode()
        is_separator = np.frombuffer(data, np.uint8) == separator[0]
        if any(np.count_nonzero(is_separator[start:end]) != self.width - 1 for start, end in self._line_spans):
            return None
        options |= {"has_header": False, "separator": "\x01", "eol_char": self.separator, "schema": {"cell": kind}}
        column = pl.read_csv(data.replace(b"\n", separator), **options).to_series()
        return column if len(column) == len(self._line_spans) * self.width else None

    @cached_property
    def _unix(self) -> bytes:
        return self.data.replace(b"\r\n", b"\n") if b"\r" in self.data else self.data

    @cached_property
    def _line_spans(self) -> list[tuple[int, int]]:
        return line_spans(self._unix)

    @property
    def _quote(self) -> str | None:
        """Polars is quicker without one."""
        return '"' if b'"' in self.data else None

    def _cell(self, line: memoryview, index: int) -> str:
        separator = self.separator.encode()
        from_end = self.width - index
        if index < from_end:
            cell = bytes(line[: (index + 1) * CELL_BYTES]).split(separator, index + 1)[index]
        else:
            cell = bytes(line[-from_end * CELL_BYTES :]).rsplit(separator, from_end)[-from_end]
        text = cell.decode(errors="replace")
        if len(text) > limits.MOST_CELL_CHARACTERS:
            raise limits.cell_too_long()
        return "".join(next(csv.reader([text.strip()], delimiter=self.separator))).strip()


def line_spans(data: bytes) -> list[tuple[int, int]]:
    """Where each ended line starts and stops."""
    spans, start = [], 0
    while (end := data.find(b"\n", start)) >= 0:
        spans.append((start, end))
        start = end + 1
    return spans


def _quotes_are_plain(data: bytes, separator: str) -> bool:
    """Whether each pair encloses a whole cell. Parsers disagree about any other quote."""
    if b'"' not in data:
        return True
    text = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(text == QUOTE)
    edges = list(f"{separator}\r\n".encode())
    # The data end in a line end, so the byte "before" the first one is an edge too.
    return len(quotes) % 2 == 0 and bool(np.isin(text[np.append(quotes[::2] - 1, quotes[1::2] + 1)], edges).all())


def _too_long(text: pl.Series) -> bool:
    return bool((text.str.len_bytes() > limits.MOST_CELL_CHARACTERS).any())


def _squeezed(data: bytes) -> bytes:
    """Columns that are aligned with blanks, with one space between them. Quoted names keep theirs."""
    if b'"' in data:
        return data
    text = np.frombuffer(data.replace(b"\t", b" ").replace(b"\r\n", b"\n"), np.uint8)
    blank = text == SPACE
    blank[:-1] &= blank[1:] | (text[1:] == NEWLINE)
    return bytes(text[~blank].data).replace(b"\n ", b"\n").removeprefix(b" ")
