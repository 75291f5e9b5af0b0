"""A sample sheet: one row of headings, and a row for each sample. Unlike a table, it may hold no number at all."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from pcacore.ingest import vocabulary
from pcacore.ingest.cells import Sheet, Source, kept_apart, spelt, whole_sheet
from pcacore.ingest.dataset import column_letters, locate, present
from pcacore.ingest.formats import read_sheets
from pcacore.ingest.grid import Grid
from pcacore.ingest.layout.decimal_mark import find_decimal
from pcacore.ingest.layout.sheets import choose_sheet
from pcacore.ingest.questions import Question
from pcacore.ingest.study.names import SHARED_BY, NameMatch, best_match
from pcacore.settings.schema import Read
from pcacore.settings.study import Metadata
from pcacore.support.errors import UserError, concerning
from pcacore.support.i18n import _, listing


@dataclass(frozen=True)
class Candidate:
    """A column of the sheet, tried as its names."""

    column: str
    match: NameMatch
    is_text: bool  # numbers may agree with the samples' by accident

    @property
    def merit(self) -> tuple[bool, float]:
        """Any match of text outweighs all of numbers."""
        return self.is_text and bool(self.match.found.any()), float(self.match.found.mean())


@dataclass(frozen=True)
class SampleSheet:
    """As read, before it is joined."""

    file: str
    names: list[str]
    body: Grid
    sheet: Sheet
    given_id: str | None
    ignored: list[str]

    @classmethod
    def read(cls, file: str, source: Source, metadata: Metadata, ignore: list[str]) -> Self:
        """In any format that a table may have."""
        with concerning(file):
            settings = Read(sheet=metadata.sheet)
            sheet = _chosen(read_sheets(source, settings) if isinstance(source, Path) else [source()], settings)
            decimal = _decimal_mark(sheet)
            grid = Grid.of(whole_sheet(sheet.cells, iter(sheet.rest), decimal), decimal, []).without_empty_rows()
            widths = grid.filled.sum(axis=1)
            if len(widths) < 2 or widths.max() < 2:
                raise UserError(_("A sample sheet needs a row of headings, and a column of names beside another."))
            # Titles are narrower than the headings.
            header = 0 if sheet.is_typed else int(np.argmax(widths > max(widths.max() / 2, widths.max() > 2)))
            headings = grid.row(header)
            is_short = not grid.slots[header, -1] and grid.filled[header + 1 :, -1].all()
            if is_short and sheet.reading["format"] == "text":
                headings = ["", *headings[:-1]]  # R writes no heading above its row names
            names = [heading or column_letters(column) for column, heading in enumerate(headings)]
            names = kept_apart(pl.Series(names)).to_list()
            merged = [cells for cells in sheet.markup.merged if cells[1] == cells[3] and cells[0] > grid.rows[header]]
            body = grid.with_merged_filled(merged).crop(slice(header + 1, None))
            given_id = metadata.id and names[locate([metadata.id], names, "metadata.id")[0]]
        return cls(file, names, body, sheet, given_id, [names[index] for index in present(ignore, names)])

    def text(self, name: str) -> pl.Series:
        """A column, with its codes as their labels where the format has those."""
        cells = self.body.column(self.names.index(name))
        return cells.replace(self.sheet.value_labels[name]) if name in self.sheet.value_labels else cells

    def candidates(
        self, samples: pl.Series, ids: Sequence[str] = (), are_files: bool = False, shared_by: float = SHARED_BY
    ) -> list[Candidate]:
        """The columns that may name the samples, the best first. `ids` are the table's own columns of names."""
        columns: dict[str, pl.Series] = {}
        is_text = dict(zip(self.names, (~self.body.mostly_numeric).tolist(), strict=True))
        if self.given_id:
            columns[self.given_id] = self.text(self.given_id)
        elif len(ids) > 1 and set(ids) <= set(self.names):
            columns[" ".join(ids)] = joined_names([self.text(name) for name in ids])
        else:
            for index, name in enumerate(self.names):
                may_name = is_text[name] or not index or name in ids or vocabulary.says(name, vocabulary.IDENTIFIER)
                if may_name and name not in self.ignored and self.text(name).n_unique() > len(self.body.rows) / 2:
                    columns[name] = self.text(name)
        found = [
            Candidate(name, best_match(samples, cells, are_files, shared_by), is_text.get(name, True))
            for name, cells in columns.items()
        ]
        return sorted(found, key=lambda candidate: (candidate.merit, candidate.column in ids), reverse=True)

    def among(self, names: list[str]) -> Candidate | None:
        """The best match for names of which only some may be samples', if any of them is found."""
        found = self.candidates(pl.Series(names, dtype=pl.String), shared_by=0)[:1] if names else []
        return found[0] if found and found[0].match.found.any() else None


def joined_names(parts: list[pl.Series]) -> pl.Series:
    """Names made of several columns, with a space between."""
    texts = [part if part.dtype == pl.String else spelt(part) for part in parts]
    return pl.select(pl.concat_str(texts, separator=" ", ignore_nulls=True).str.strip_chars()).to_series()


def _chosen(sheets: list[Sheet], settings: Read) -> Sheet:
    filled = [sheet for sheet in sheets if sheet.cells.height > 1]
    if filled[1:] and not settings.sheet:
        names = listing([sheet.name or "" for sheet in filled])
        raise UserError(_("Several sheets are filled: {names}. Name one in `metadata.sheet`.", names=names))
    return choose_sheet(sheets if settings.sheet else filled, settings, None)[0]


def _decimal_mark(sheet: Sheet) -> str:
    """A sheet has no `read` settings to answer a question with."""
    try:
        return find_decimal(sheet.cells, sheet.reading.get("separator")) or "."
    except Question:
        raise UserError(
            _(
                "A comma in a number may be a decimal mark or may group thousands. Write decimals with a point, "
                "and thousands without a mark."
            )
        ) from None
