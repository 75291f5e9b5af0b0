"""Tells a note from a sample that has no values, by how the row begins."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from pcacore.core.arrays import Bools
from pcacore.ingest import vocabulary
from pcacore.ingest.grid import Grid, Kind
from pcacore.support.errors import UserError
from pcacore.support.i18n import _


@dataclass(frozen=True)
class NameStyle:
    """What the names of a table's samples look like."""

    patterns: pl.Series  # S07 and S112 share one
    most_words: int
    most_characters: int

    @classmethod
    def of(cls, body: Grid) -> Self:
        """From the rows that hold numbers."""
        names = _beginnings(body.crop(body.numeric.sum(axis=1) > 1, slice(0, body.first_filled + 1)))
        words = names.str.count_matches(r"\S+").to_numpy()
        characters = names.str.len_chars().to_numpy()
        return cls(_pattern(names.filter(names != "")).unique(), words.max(initial=1), characters.max(initial=0))

    def fits(self, rows: Grid) -> Bools:
        """Whether each row begins as the samples do."""
        return _pattern(_beginnings(rows)).is_in(self.patterns.implode()).to_numpy()

    def is_note(self, rows: Grid) -> Bools:
        """Whether each row begins as prose does, and as no sample does."""
        text = _beginnings(rows)
        wordy = text.str.count_matches(r"\S+") > max(4, self.most_words + 1)
        long = text.str.len_chars() > max(40, 2 * self.most_characters)
        has_gaps = (rows.kinds == Kind.MISSING).any(axis=1)
        return np.asarray((text.str.contains(vocabulary.NOTE) | wordy | long).to_numpy() & ~self.fits(rows) & ~has_gaps)


def refuse_run_together(rows: Grid, variables: int, offset: int = 0) -> None:
    """Among rows without values, one whose numbers stand in a single cell, for a wrong separator or quotes."""
    text = _beginnings(rows)
    numbers = text.str.count_matches(r"[,;|\s][-+<]?\d+(?:\.\d+)?") >= max(3, variables)
    is_prose = text.str.contains(r"(?:\p{L}+ ){4}|\D[:：]")
    run_together = np.flatnonzero((numbers & ~is_prose).to_numpy())
    if len(run_together):
        row = run_together[0]
        raise UserError(
            _(
                "cell {cell} holds a whole row of numbers. Give that row the separator of the others, "
                "with no quotes around it.",
                cell=rows.address(row, int(np.argmax(rows.filled[row])), offset),
            )
        )


def _beginnings(rows: Grid) -> pl.Series:
    return rows.strings(np.arange(len(rows.rows)), np.argmax(rows.filled, axis=1))


def _pattern(names: pl.Series) -> pl.Series:
    return names.str.replace_all(r"\d+", "0")
