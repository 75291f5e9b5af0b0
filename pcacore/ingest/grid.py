"""Cells with their meaning: which are numbers, gaps or text."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from pcacore.core.arrays import Bools, Floats, Ints, is_among
from pcacore.ingest import vocabulary
from pcacore.ingest.cells import UNCALCULATED, Cells, as_labels
from pcacore.ingest.dataset import address

_NARROW = dict(zip("０１２３４５６７８９．。，％＋－−＜／ｅＥ’", "0123456789..,%+--</eE'", strict=True))
_SPACE = r"[ \u00a0\u2009\u202f']"


class Kind:
    """Plain integers, which NumPy compares with bytes without widening them."""

    EMPTY = 0
    NUMBER = 1
    MISSING = 2
    BELOW_LIMIT = 3  # the cell's number is the limit, or NaN when none is given
    BOOLEAN = 4  # its number is 0 or 1
    # No number can be made of these.
    ABOVE_LIMIT = 5
    FLAWED = 6  # meant as a number
    UNCALCULATED = 7
    TEXT = 8


@dataclass(frozen=True)
class Grid:
    """Cells, each with its kind and its number."""

    text: pl.Series
    slots: Ints
    numbers: Floats
    kinds: Ints
    rows: Ints  # positions in the file, kept through cropping and turning
    columns: Ints
    turned: bool = False
    source_rows: Ints | None = None  # each cell's row in the file, when the cells of a row come from several

    @classmethod
    def of(cls, cells: Cells, decimal: str, missing: list[str]) -> Self:
        """Interprets the cells under this decimal mark and these further spellings of a gap."""
        text = cells.text.str.strip_chars()
        values, meanings = _interpret(text, decimal, missing)
        numbers = cells.stored.copy()
        written = np.isnan(cells.stored)
        kinds = np.full(numbers.shape, Kind.NUMBER, np.int8)
        slots = cells.slots[written]
        numbers[written], kinds[written] = values[slots], meanings[slots]
        codes = missing_codes(missing, decimal)
        if len(codes):
            coded = is_among(numbers, codes) & (kinds == Kind.NUMBER)
            numbers[coded], kinds[coded] = np.nan, Kind.MISSING
        return cls(text, cells.slots, numbers, kinds, np.arange(len(kinds)), np.arange(cells.slots.shape[1]))

    @property
    def filled(self) -> Bools:
        """The cells that are not empty."""
        return np.not_equal(self.kinds, Kind.EMPTY)

    @property
    def numeric(self) -> Bools:
        """The cells that are meant as numbers."""
        return self.filled & np.not_equal(self.kinds, Kind.MISSING) & ~self.wordy

    @property
    def wordy(self) -> Bools:
        """The cells that hold text."""
        return np.equal(self.kinds, Kind.TEXT)

    @property
    def mostly_numeric(self) -> Bools:
        """For each column. Without one plain number, "ND" beside "HFD" or "<50" beside ">50" are labels."""
        numbers, words = self.numeric.sum(axis=0), self.wordy.sum(axis=0)
        has_plain = ((self.kinds == Kind.NUMBER) | (self.kinds == Kind.FLAWED)).any(axis=0)
        labels = ~has_plain & ((words > 0) | (self.kinds == Kind.ABOVE_LIMIT).any(axis=0))
        return np.asarray((numbers > 0) & (numbers >= words) & ~labels)

    @property
    def holds_labels(self) -> Bools:
        """For each column: text rather than numbers, or nothing but true and false."""
        text = (self.kinds >= Kind.ABOVE_LIMIT).any(axis=0) & ~self.mostly_numeric
        return np.asarray(text | ((self.kinds == Kind.BOOLEAN).any(axis=0) & ~(self.kinds == Kind.NUMBER).any(axis=0)))

    @property
    def first_filled(self) -> int:
        """The first column that holds anything, which is where rows are named."""
        return int(np.argmax(self.filled.any(axis=0)))

    def matching(self, pattern: str) -> Bools:
        """The cells whose text matches. An empty cell's text is "", and a stored number has none."""
        few = self.slots.size < len(self.text)
        text, slots = (
            (self.text.gather(self.slots.ravel()), np.arange(self.slots.size).reshape(self.slots.shape))
            if few
            else (self.text, self.slots)
        )
        matches = text.fill_null("").str.contains(pattern).to_numpy()[slots]
        return np.asarray(matches & (text.is_not_null().to_numpy()[slots] | ~self.filled))

    def crop(self, rows: Ints | Bools | slice = slice(None), columns: Ints | Bools | slice = slice(None)) -> Self:
        """These rows and columns."""
        rows, columns = _as_slice(rows), _as_slice(columns)
        cells = {name: getattr(self, name)[rows][:, columns] for name in ("slots", "numbers", "kinds")}
        sources = None if self.source_rows is None else self.source_rows[rows][:, columns]
        return replace(self, rows=self.rows[rows], columns=self.columns[columns], source_rows=sources, **cells)

    def gathered(self, rows: Ints, columns: Ints) -> Self:
        """A grid in which each cell comes from a row of its own; from none, and empty, where that is -1."""
        absent = rows < 0
        text = self.text.clone().append(pl.Series([None], dtype=pl.String))
        slots = np.where(absent, len(text) - 1, self.slots[rows, columns])
        numbers = np.where(absent, np.nan, self.numbers[rows, columns])
        kinds = np.where(absent, np.int8(Kind.EMPTY), self.kinds[rows, columns])
        return type(self)(
            text,
            slots,
            numbers,
            kinds,
            self.rows[rows[:, 0]],
            self.columns[columns],
            False,
            np.where(absent, -1, self.rows[rows]),
        )

    def with_text_before(self, text: pl.Series) -> Self:
        """With a new first column, which claims the old one's place in the file."""
        wider = self.crop(columns=np.array([0, *range(len(self.columns))]))
        wider.slots[:, 0] = len(self.text) + np.arange(len(text))
        wider.numbers[:, 0] = np.nan
        wider.kinds[:, 0] = Kind.TEXT
        return replace(wider, text=pl.concat([self.text, text]))

    def with_merged_filled(self, ranges: list[tuple[int, int, int, int]]) -> Self:
        """A merged label or code stands in every cell that it covers. A measurement is not made into several."""
        if not ranges:
            return self
        filled = replace(self, slots=self.slots.copy(), numbers=self.numbers.copy(), kinds=self.kinds.copy())
        for top, left, bottom, right in ranges:
            rows = np.searchsorted(self.rows, [top, bottom + 1])
            columns = np.searchsorted(self.columns, [left, right + 1])
            if np.ptp(rows) and np.ptp(columns) and not self.numbers[rows[0], columns[0]] % 1 > 0:
                for cells in (filled.slots, filled.numbers, filled.kinds):
                    cells[slice(*rows), slice(*columns)] = cells[rows[0], columns[0]]
        return filled

    def without_empty_rows(self) -> Self:
        """The rows that hold anything."""
        return self.crop(np.flatnonzero(self.filled.any(axis=1)))

    def turn(self) -> Self:
        """With rows and columns exchanged."""
        return type(self)(
            self.text, self.slots.T, self.numbers.T, self.kinds.T, self.columns, self.rows, not self.turned
        )

    def strings(self, rows: int | slice | Ints, columns: int | slice | Ints) -> pl.Series:
        """One row, one column or paired positions, as they read to a person; an empty cell is ""."""
        slots, stored = self.slots[rows, columns], self.numbers[rows, columns]
        if len(self.text) < len(slots) and not self.text.has_nulls():  # a few labels, each tidied once
            return as_labels(self.text, np.empty(0)).gather(slots)
        return as_labels(self.text.gather(slots), stored)

    def row(self, index: int) -> list[str]:
        """One row as text."""
        return self.strings(index, slice(None)).to_list()

    def column(self, index: int) -> pl.Series:
        """One column as text."""
        return self.strings(slice(None), index)

    def address(self, row: int, column: int, offset: int = 0) -> str:
        """The cell's name in the file, of which `offset` lines come before this grid."""
        line = self.rows[row] if self.source_rows is None else self.source_rows[row, column]
        down = int(line) + offset
        across = int(self.columns[column])
        return address(across, down) if self.turned else address(down, across)


def _as_slice(chosen: Ints | Bools | slice) -> Ints | slice:
    """An unbroken run as a slice, which copies nothing."""
    if isinstance(chosen, slice):
        return chosen
    index: Ints = np.flatnonzero(chosen) if chosen.dtype == bool else chosen.astype(np.intp)
    return slice(index[0], index[-1] + 1) if len(index) and (np.diff(index) == 1).all() else index


def missing_codes(missing: list[str], decimal: str) -> Floats:
    """The numbers among the user's own spellings of a missing value, such as -999."""
    codes = pl.Series([word.replace(decimal, ".") for word in missing], dtype=pl.String).cast(pl.Float64, strict=False)
    return codes.drop_nulls().to_numpy()


def _interpret(text: pl.Series, decimal: str, missing: list[str]) -> tuple[Floats, Ints]:
    """Plain numbers take one cast; only what is left meets the slower rules."""
    numbers = text.cast(pl.Float64, strict=False).to_numpy(writable=True)
    if decimal == ",":
        numbers[text.str.contains(".", literal=True).fill_null(False).to_numpy()] = np.nan
    kinds = np.where(np.isnan(numbers), np.int8(Kind.EMPTY), np.int8(Kind.NUMBER))
    left = np.flatnonzero(np.isnan(numbers) & (text.str.len_bytes() > 0).fill_null(False).to_numpy())
    tidy = tidied(text.gather(left))
    token = tidy.str.to_lowercase().str.replace_all(" ", "", literal=True)
    value = as_number(tidy, decimal)
    limit = as_number(tidy.str.extract(r"^[<≤]=?\s*(.+)$"), decimal)
    gap = token.is_in([*vocabulary.MISSING, *(word.lower().replace(" ", "") for word in missing)])
    below = limit.is_not_null() | token.str.contains(vocabulary.BELOW_LIMIT)
    truth = token.replace_strict({"false": 0.0, "true": 1.0}, default=None, return_dtype=pl.Float64)
    cases = {
        Kind.MISSING: gap,
        Kind.BELOW_LIMIT: below,
        Kind.NUMBER: value.is_not_null(),
        Kind.BOOLEAN: truth.is_not_null(),
        Kind.UNCALCULATED: token == UNCALCULATED,
        Kind.ABOVE_LIMIT: token.str.contains(vocabulary.ABOVE_LIMIT),
        Kind.FLAWED: token.str.contains(vocabulary.FLAWED_NUMBER),
    }
    kinds[left] = np.select([case.to_numpy() for case in cases.values()], list(cases), Kind.TEXT)
    numbers[left] = np.where(gap.to_numpy(), np.nan, value.fill_null(limit).fill_null(truth).to_numpy())
    return numbers, kinds


def tidied(text: pl.Series) -> pl.Series:
    """With full-width digits and signs made narrow."""
    return text.str.replace_many(_NARROW).str.strip_chars()


def as_number(text: pl.Series, decimal: str) -> pl.Series:
    """Numbers as people write them: with thousands in groups, a currency sign or a percent sign."""
    mark, group = (r"\.", f"(?:,|{_SPACE})") if decimal == "." else (",", rf"(?:\.|{_SPACE})")
    digits = rf"(?:(?:[1-9]\d{{0,2}}(?:{group}\d{{3}})+|\d+)(?:{mark}\d*)?|{mark}\d+)(?:[eE][-+]?\d+)?"
    bare = text.str.replace_all(r"[$€£¥￥]\s?|\s?[%€]$", "")
    number = bare.str.extract(rf"^([-+]?{digits})$").str.replace_all(group, "")
    return number.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
