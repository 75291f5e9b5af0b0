"""A table as it was read: numbers, names, and the record of how."""

import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass, field, replace
from functools import reduce
from typing import Any, Literal, Self

import numpy as np
import polars as pl

from pcacore.core.arrays import Floats, Ints
from pcacore.core.blocks import Matrix
from pcacore.settings.schema import as_setting
from pcacore.support.errors import UserError, concerning, suggestion
from pcacore.support.findings import Finding, SetAside
from pcacore.support.i18n import Language, _, in_language, listing, paragraph
from pcacore.support.label_file import Labels

MOST_LISTED_ROWS = 100_000


@dataclass(frozen=True)
class RowCounts:
    """The rows of a file, and those of them that are no samples. Its columns, when the samples stand in columns."""

    total: int = 0
    header: int = 0
    blank: int = 0
    set_aside: int = 0
    not_selected: int = 0
    excluded: int = 0  # of replicates; other samples are excluded later
    averaged: int = 0  # beyond the one that stands for each mean

    def __add__(self, other: "RowCounts") -> "RowCounts":
        return RowCounts(*(ours + theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Part:
    """One file of the table, and where its samples and variables stand in it."""

    file: str
    reading: dict[str, Any]
    sample_lines: Ints | range
    variable_lines: Ints  # -1 for one from the sample sheet
    hidden_samples: list[int] = field(default_factory=list)  # lines, like the above
    hidden_variables: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Timeline:
    """When each sample was taken."""

    name: str
    values: Floats  # seconds since 1970 by the clock as written, or else the column's own numbers
    is_clock: bool


@dataclass(frozen=True)
class AsRead:
    """Every sample's row before any is left out or averaged, with all columns but the ignored ones."""

    header: list[str]
    cells: dict[str, pl.Series]  # of the columns that are no variables
    variables: list[str]
    values: Matrix
    places: Ints  # of each row's sample, or of its mean, in the dataset; -1 if it has none

    def moved(self, places: Ints) -> Self:
        """After each sample of the dataset went to this new place."""
        return replace(self, places=np.append(places, -1)[self.places])


@dataclass(frozen=True)
class Dataset:
    """The samples, their variables and their labels."""

    values: Matrix  # NaN where a cell is missing; the matrix itself when `matrix_kind` is set
    samples: Labels
    variables: list[str]
    notes: dict[str, str]  # a variable's unit, or its label in SPSS
    axis: Floats | None  # the wavelengths, when the samples are spectra
    groups: dict[str, pl.Series]
    supplementary: dict[str, Floats]
    below_limit: Ints  # for each variable, the cells that were below a detection limit
    id_column: str | None
    parts: list[Part]
    rows: RowCounts
    language: Language
    set_aside: list[SetAside]
    findings: list[Finding]
    limits_ignored: bool = False  # whether a cell such as <0.5 was read as missing
    undetected_gaps: list[str] = field(default_factory=list)  # the columns in which a non-detect became a gap
    matrix_kind: str | None = None
    matrix_n: int | None = None
    level_order: dict[str, list[str]] = field(default_factory=dict)  # of the groups for which the file declares one
    has_hidden_sheets: bool = False
    rows_per_sample: Ints | None = None  # in the file, when the table is a long one

    qc_rsd: Floats | None = None  # of each variable, in the samples that `filter.qc` names
    samples_before: int | None = None  # their number before `select` and `average_by`
    time: Timeline | None = None
    excluded_where: list[Ints] = field(default_factory=list)  # the samples that each such rule matches
    is_averaged: bool = False
    ranking_keys: dict[str, pl.Series] = field(default_factory=dict)  # the id's columns, and `ranking.by`
    as_read: AsRead | None = None  # for `data_with_scores`

    @property
    def samples_read(self) -> int:
        """How many the input holds."""
        return self.matrix_n or self.samples_before or self.values.n

    @property
    def lines(self) -> Ints:
        """Where each sample stands in its own file."""
        return joined_lines([part.sample_lines for part in self.parts])

    @property
    def is_turned(self) -> bool:
        """Whether the samples stand in the columns of the file."""
        return bool(self.parts[0].reading["samples_in"] == "columns")

    @property
    def withholds_cells(self) -> bool:
        """Whether the input holds something that is not meant to be seen."""
        return self.has_hidden_sheets or any(aside.code == "ignored" for aside in self.set_aside)

    @property
    def is_of_spectrum_files(self) -> bool:
        """Whether the samples came in files of their own."""
        return bool(self.parts[0].reading["format"] == "spectra")

    @contextmanager
    def concerned(self) -> Iterator[None]:
        """Errors raised inside name the file, in the table's language."""
        with in_language(self.language), concerning(self.parts[0].file):
            yield

    def samples_aside(self, rows: Ints, code: str, **values: Any) -> SetAside:
        """The record of leaving these samples out."""
        names = self.samples.gather(rows[:MOST_LISTED_ROWS]).to_list()
        kind: Literal["file", "row", "column"] = "column" if self.is_turned else "row"
        return SetAside("file" if self.is_of_spectrum_files else kind, names, code, values | {"count": len(rows)})

    def without_samples(self, rows: Ints, account: str, aside: SetAside | None) -> Self:
        """Their rows of the file go to one class of the account."""
        if not len(rows):
            return self
        keep = np.delete(np.arange(self.values.n), rows)
        ends = np.cumsum([len(part.sample_lines) for part in self.parts])
        kept_lines = np.split(self.lines[keep], np.searchsorted(keep, ends[:-1]))
        return replace(
            self,
            values=self.values.with_rows(keep),
            samples=self.samples.with_rows(keep),
            groups={name: levels.gather(keep) for name, levels in self.groups.items()},
            as_read=self.as_read and self.as_read.moved(places_among(keep, self.values.n)),
            ranking_keys={name: cells.gather(keep) for name, cells in self.ranking_keys.items()},
            supplementary={name: values[keep] for name, values in self.supplementary.items()},
            time=self.time and replace(self.time, values=self.time.values[keep]),
            excluded_where=[np.flatnonzero(np.isin(keep, matched)) for matched in self.excluded_where],
            parts=[replace(part, sample_lines=kept) for part, kept in zip(self.parts, kept_lines, strict=True)],
            rows=self.rows + RowCounts(**{account: self.rows_of(rows)}),
            rows_per_sample=None if self.rows_per_sample is None else self.rows_per_sample[keep],
            set_aside=[*self.set_aside, aside] if aside else self.set_aside,
        )

    def rows_of(self, samples: Ints) -> int:
        """How many rows of the file these samples take."""
        return len(samples) if self.rows_per_sample is None else int(self.rows_per_sample[samples].sum())

    def place(self, sample: int, variable: int) -> str:
        """Where a value stands in the user's file."""
        ends = np.cumsum([len(part.sample_lines) for part in self.parts])
        index = int(np.searchsorted(ends, sample, side="right"))
        part = self.parts[index]
        line = int(part.sample_lines[sample - ends[index]])
        across = int(part.variable_lines[variable])
        names = {"file": part.file, "sample": self.samples.at(sample), "variable": self.variables[variable]}
        if self.rows_per_sample is not None or self.is_averaged or self.is_of_spectrum_files or across < 0:
            return _("{file} (sample {sample}, variable {variable})", **names)
        cell = address(across, line) if part.reading.get("samples_in") == "columns" else address(line, across)
        return _("{file}, cell {cell} (sample {sample}, variable {variable})", cell=cell, **names)


def joined_lines(runs: Sequence[Ints | range]) -> Ints:
    """As one array."""
    return np.concatenate(
        [np.arange(run.start, run.stop, dtype=np.uint32) if isinstance(run, range) else run for run in runs]
    )


def places_among(kept: Ints, count: int) -> Ints:
    """Where each of so many rows stands among those that are kept; -1 if it is not."""
    places = np.full(count, -1)
    places[kept] = np.arange(len(kept))
    return places


def column_letters(column: int) -> str:
    """A spreadsheet's name for a column counted from 0."""
    rest, last = divmod(column, 26)
    return (column_letters(rest - 1) if rest else "") + chr(ord("A") + last)


def column_number(letters: str) -> int:
    """The reverse of `column_letters`."""
    return reduce(lambda number, letter: number * 26 + ord(letter) - ord("A") + 1, letters, 0) - 1


def address(row: int, column: int) -> str:
    """A spreadsheet's name for the cell at a row and a column counted from 0."""
    return f"{column_letters(column)}{row + 1}"


def locate(wanted: Sequence[str], names: Sequence[str], setting: str) -> list[int]:
    """Positions of columns by name. Spacing, full-width letters and a number's spelling do not matter."""
    exact = {name: index for index, name in enumerate(names)} if wanted else {}
    if all(name in exact for name in wanted):
        return [exact[name] for name in wanted]
    loose = {_spelling(name): index for index, name in reversed(list(enumerate(names)))}
    absent = [name for name in wanted if _spelling(name) not in loose]
    if absent:
        problem = _("`{setting}` needs {names}, which the table does not have.", setting=setting, names=listing(absent))
        # If the header is not where it was thought, these names are a sample's cells, and some may be private.
        shown = "" if setting == "columns.ignore" else _("It has {names}.", names=listing(names))
        offer = suggestion(absent[0], names[:5000]) or shown
        raise UserError(paragraph([problem, _("Separate names with ASCII commas.") if "，" in absent[0] else offer]))
    return [exact.get(name, loose[_spelling(name)]) for name in wanted]


def present(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """Positions of all the columns that have one of these names, which need not all exist."""
    spellings = set(map(_spelling, wanted if names else ()))
    return [index for index, name in enumerate(names if wanted else ()) if _spelling(name) in spellings]


def _spelling(name: str) -> str:
    text = "".join(unicodedata.normalize("NFKC", name).split())
    with suppress(ValueError):
        return repr(float(text))
    return text


@dataclass(frozen=True)
class Reading:
    """A dataset that is still being read, with the text of other columns that the settings refer to."""

    dataset: Dataset
    labels: dict[str, pl.Series]
    stamps: dict[str, pl.Series]  # columns that look like dates or times
    files: pl.Series | None = None  # each sample's own
    carried: dict[str, pl.Series | None] = field(default_factory=dict)  # the table's columns; None for numbers

    def column(self, name: str, setting: str) -> pl.Series:
        """Any column that is no variable, as text or as numbers."""
        dataset = self.dataset
        known = {name: pl.Series(values, nan_to_null=True) for name, values in dataset.supplementary.items()}
        known |= dataset.groups | self.stamps | self.labels
        if not present([name], list(known)) and present([name], dataset.variables):
            raise UserError(
                _(
                    "`{setting}` names {name}, which is analysed as a variable. If it describes the samples, add "
                    "`{remedy}`.",
                    setting=setting,
                    name=name,
                    remedy=as_setting("columns", {"supplementary": [*dataset.supplementary, name]}),
                )
            )
        return list(known.values())[locate([name], list(known), setting)[0]]
