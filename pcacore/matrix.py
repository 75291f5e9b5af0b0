"""A table of numbers, in memory or in a binary file, that is worked on in blocks of rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from pcacore import progress
from pcacore.arrays import Floats, Ints, evenly
from pcacore.parallel import ordered_map

R = TypeVar("R")

BLOCK_CELLS = 500_000
# Products of fewer rows than this run at the speed of memory, not of the processor.
FEWEST_BLOCK_ROWS = 64
LONG_ROW = 2000  # cells; rows this long are cheaper to read one by one than to skip over
MOST_BLOCK_CELLS = 8_000_000


@dataclass(frozen=True)
class Matrix:
    """`rows` and `columns` pick from what is stored, so dropping either copies nothing."""

    stored: Floats | Path
    stored_shape: tuple[int, int]
    rows: Ints | None = None
    columns: Ints | None = None

    @classmethod
    def of(cls, values: Floats) -> Self:
        return cls(np.ascontiguousarray(values, dtype=np.float64), values.shape)

    @property
    def n(self) -> int:
        return self.stored_shape[0] if self.rows is None else len(self.rows)

    @property
    def p(self) -> int:
        return self.stored_shape[1] if self.columns is None else len(self.columns)

    @property
    def block_rows(self) -> int:
        width = self.stored_shape[1]
        return max(1, BLOCK_CELLS // width, min(FEWEST_BLOCK_ROWS, MOST_BLOCK_CELLS // width))

    def with_rows(self, rows: Ints) -> Self:
        """A view of these rows, which must ascend."""
        return self if len(rows) == self.n else replace(self, rows=rows if self.rows is None else self.rows[rows])

    def with_columns(self, columns: Ints) -> Self:
        if np.array_equal(columns, np.arange(self.p)):
            return self
        return replace(self, columns=columns if self.columns is None else self.columns[columns])

    def thinned(self, most: int) -> Self:
        return self.with_rows(evenly(self.n, most))

    def read(self, span: slice = slice(None)) -> Floats:
        """A copy that the caller may overwrite."""
        start, stop, _ = span.indices(self.n)
        if self.rows is None and (self.columns is None or stop - start <= self.block_rows):
            return self._read_stored(start, stop)
        wanted = np.arange(start, stop) if self.rows is None else self.rows[start:stop]
        runs = np.split(wanted, np.flatnonzero(np.diff((wanted - wanted[:1]) // (2 * self.block_rows))) + 1)
        parts = [self._read_run(run) for run in runs if len(run)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts or [np.empty((0, self.p))])

    def take(self, rows: Ints) -> Floats:
        """These rows, in the order given."""
        ascending, order = np.unique(rows, return_inverse=True)
        return self.with_rows(ascending).read()[order]

    def spans(self) -> Iterator[slice]:
        for start in range(0, self.n, self.block_rows):
            yield slice(start, min(start + self.block_rows, self.n))

    def map(self, function: Callable[[Floats, slice], R]) -> Iterator[R]:
        """`function(block, span)` for each block, in parallel; the results come in order."""
        for span, result in ordered_map(lambda span: (span, function(self.read(span), span)), self.spans()):
            progress.reached(span.stop / self.n)
            yield result

    def sum(self, function: Callable[[Floats, slice], Floats]) -> Floats:
        parts = self.map(function)
        total = next(parts)
        for part in parts:
            total += part
        return total

    def _read_run(self, rows: Ints) -> Floats:
        start, stop = rows[0], rows[-1] + 1
        if stop - start == len(rows):
            return self._read_stored(start, stop)
        if self.stored_shape[1] > LONG_ROW and stop - start > 2 * len(rows):
            return np.concatenate([self._read_stored(row, row + 1) for row in rows])
        return np.asarray(self._read_stored(start, stop).take(rows - start, axis=0))

    def _read_stored(self, start: int, stop: int) -> Floats:
        if isinstance(self.stored, Path):
            # Not a memory map, whose pages would count as the process's own memory.
            block = np.empty((stop - start, self.stored_shape[1]))
            with self.stored.open("rb") as file:
                file.seek(int(start) * self.stored_shape[1] * block.itemsize)
                if file.readinto(block.data) != block.nbytes:
                    raise OSError(f"{self.stored} is cut short")
        else:
            block = self.stored[start:stop].copy()
        return block if self.columns is None else block.take(self.columns, axis=1)


class MatrixWriter:
    """Collects blocks of rows in a file of the folder or, without a folder, in memory."""

    def __init__(self, folder: Path | None, name: str, width: int) -> None:
        self._path = folder / f"{name}.f64" if folder else None
        self._blocks = [np.empty((0, width))]
        self._width = width
        self.n = 0
        if self._path:
            self._path.write_bytes(b"")

    def append(self, block: Floats) -> None:
        self.n += len(block)
        if self._path:
            with self._path.open("ab") as file:
                file.write(np.ascontiguousarray(block).data)
        else:
            self._blocks.append(block)

    def finish(self) -> Matrix:
        return Matrix(self._path, (self.n, self._width)) if self._path else Matrix.of(np.concatenate(self._blocks))
