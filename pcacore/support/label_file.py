"""A column of text in pieces, which a long table keeps in a file. In memory, each label would take 16 bytes or more."""

import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from pcacore.core.arrays import Ints

PIECE_ROWS = 50_000


@dataclass(frozen=True)
class StoredPiece:
    """Some labels, as a stretch of a file."""

    path: Path
    offset: int
    size: int
    height: int

    def __len__(self) -> int:
        return self.height

    def read(self) -> pl.Series:
        """From the file."""
        with self.path.open("rb") as file:
            file.seek(self.offset)
            return pl.read_ipc_stream(file.read(self.size)).to_series()


@dataclass(frozen=True)
class Labels:
    """Indexed as a series is. `rows` picks from what is stored, so dropping some copies no text."""

    pieces: list[pl.Series | StoredPiece]
    rows: Ints | None = None

    @classmethod
    def of(cls, *columns: pl.Series) -> Self:
        """In memory, one after another."""
        return cls([column.rename("") for column in columns])

    @classmethod
    def blank(cls, count: int) -> Self:
        """So many empty labels."""
        piece = pl.repeat("", min(count, PIECE_ROWS), eager=True)
        return cls.of(*(piece[: count - start] for start in range(0, count, PIECE_ROWS)))

    @classmethod
    def joined(cls, parts: Iterable["Labels"]) -> Self:
        """One after another. None of them may have dropped rows."""
        return cls([piece for part in parts for piece in part.pieces])

    def __len__(self) -> int:
        return int(self._edges[-1]) if self.rows is None else len(self.rows)

    def __getitem__(self, span: slice) -> pl.Series:
        return self.gather(np.arange(*span.indices(len(self))))

    def at(self, row: int) -> str:
        """One label."""
        return str(self.gather(np.array([row])).item())

    def gather(self, rows: Ints) -> pl.Series:
        """These rows, in the order given."""
        rows = np.asarray(rows, dtype=np.intp)
        stored = rows if self.rows is None else self.rows[rows]
        order = None if (stored[1:] >= stored[:-1]).all() else np.argsort(stored)
        stored = stored if order is None else stored[order]
        bounds = np.searchsorted(stored, self._edges)
        found = [
            self._piece(index).gather(stored[bounds[index] : bounds[index + 1]] - self._edges[index])
            for index in np.flatnonzero(np.diff(bounds)).tolist()
        ]
        return _one(found) if order is None else _one(found).gather(np.argsort(order))

    def with_rows(self, rows: Ints) -> Self:
        """A view of these rows, which must ascend."""
        return self if len(rows) == len(self) else replace(self, rows=rows if self.rows is None else self.rows[rows])

    def runs(self) -> Iterator[tuple[int, pl.Series]]:
        """Each run of rows, after the number of the first."""
        bounds = self._edges if self.rows is None else np.searchsorted(self.rows, self._edges)
        for index in np.flatnonzero(np.diff(bounds)).tolist():
            start, stop = bounds[index : index + 2].tolist()
            yield start, self._piece(index) if self.rows is None else self[start:stop]

    def where(self, test: Callable[[pl.Series], pl.Series]) -> Ints:
        """The rows that pass."""
        found = (start + np.flatnonzero(test(run).to_numpy()) for start, run in self.runs())
        return np.concatenate([np.empty(0, dtype=np.intp), *found])

    def read(self) -> pl.Series:
        """All of them, in memory."""
        return _one([run for _start, run in self.runs()])

    @cached_property
    def _edges(self) -> Ints:
        return np.cumsum([0, *map(len, self.pieces)])

    def _piece(self, index: int) -> pl.Series:
        piece = self.pieces[index]
        return piece if isinstance(piece, pl.Series) else piece.read()


class LabelWriter:
    """Collects labels in memory and, with a folder, goes on in a file there once they are many."""

    def __init__(self, folder: Path | None, name: str) -> None:
        self._path = folder / f"{name}.labels" if folder else None
        self._stored: list[StoredPiece] = []
        self._held: list[pl.Series] = []

    def append(self, labels: pl.Series) -> None:
        """Adds them at the end."""
        self._held.append(labels.rename(""))
        if self._path and sum(map(len, self._held)) >= PIECE_ROWS:
            run, buffer = _one(self._held), io.BytesIO()
            # One batch of plain strings is read four times as fast as polars's own layout.
            run.rechunk().to_frame().write_ipc_stream(buffer, compat_level=pl.CompatLevel.oldest())
            with self._path.open("ab" if self._stored else "wb") as file:
                self._stored.append(StoredPiece(self._path, file.tell(), file.write(buffer.getbuffer()), len(run)))
            self._held = []

    def finish(self) -> Labels:
        """All that were added."""
        return Labels([*self._stored, _one(self._held)])


def _one(runs: list[pl.Series]) -> pl.Series:
    return pl.concat(runs) if runs else pl.Series(dtype=pl.String)
