"""Reads a table, from one file or from several parts."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from pcacore.ingest.collection import Collected, collect, joined
from pcacore.ingest.dataset import Dataset, Reading, present
from pcacore.ingest.findings import RepeatedColumns
from pcacore.ingest.grid import Grid
from pcacore.ingest.layout.decimal_mark import refuse_points_as_thousands
from pcacore.ingest.layout.notes import refuse_run_together
from pcacore.ingest.layout.region import no_numbers, surplus_cell
from pcacore.ingest.layout.rows import find_notes
from pcacore.ingest.layout.table import SheetTable
from pcacore.ingest.parts import Opened, Parts
from pcacore.ingest.roles.assignment import Assignment
from pcacore.ingest.roles.revision import Evidence
from pcacore.ingest.roles.rules import Roles
from pcacore.ingest.spectra.axis import spectral_axis
from pcacore.ingest.tidy import numbered, without_summaries
from pcacore.settings.schema import Settings
from pcacore.support.errors import UserError
from pcacore.support.i18n import _, listing, paragraph
from pcacore.support.label_file import Labels


class TableReader:
    """The head of the first part suggests the roles. They stand once the whole table bears them out."""

    def __init__(
        self,
        parts: Parts,
        first: Opened,
        settings: Settings,
        model_variables: Sequence[str] | None,
        optional: Sequence[str],
    ) -> None:
        given = settings.columns
        taken = {*(model_variables or ()), *settings.key_columns, *given.ignore, *given.supplementary}
        taken |= set(given.groups or ())
        self._constants = [optional[index] for index in present(first.names, optional) if optional[index] not in taken]
        self._model_variables = model_variables and [*model_variables, *self._constants]
        self._parts, self._first, self._settings = parts, first, settings
        self._evidence = Evidence(first.table.reading["decimal"], settings.read.missing)

    def read_part(self, file: str, folder: Path | None) -> Collected:
        """One file alone, under the roles that the head suggests."""
        return self._collect(self._parts.places.index((file, None)), self._first, self._roles(), folder)

    def read(self, folder: Path | None, ready: Mapping[str, Collected]) -> Reading:
        """`ready` holds the files that were read beforehand. They are read again only if the roles change."""
        first, settings, places = self._first, self._settings, self._parts.places
        is_in_parts = len(places) > 1 or "*" in settings.data
        prefixes = [f"{sheet or Path(file).stem}:" if is_in_parts else "" for file, sheet in places]
        collected: Collected | None = None
        while True:
            roles = self._roles()
            if collected is None or not collected.suffices_for(roles):
                # The pieces of a file come only once.
                start = first if collected is None or first.table.is_whole else self._parts.open(places[0])
                usable = {file: part for file, part in ready.items() if part.suffices_for(roles)}
                parts = [
                    usable.get(file) or self._collect(index, start, roles, folder)
                    for index, (file, _sheet) in enumerate(places)
                ]
                collected = joined(parts, roles)
            with first.concerned():
                dataset = _dataset(first, roles, collected, self._model_variables, len(self._constants))
                dataset = numbered(dataset, first.table, prefixes, folder)
                dataset, texts = without_summaries(dataset, collected.texts, roles, settings)
                if not self._evidence.overturns(roles, dataset.values, texts):
                    if collected.points_in_doubt:
                        refuse_points_as_thousands(dataset)
                    return _reading(dataset, first, roles, texts)

    def _roles(self) -> Roles:
        first = self._first
        is_whole = len(self._parts.places) == 1 and first.table.is_whole
        with first.concerned():
            return _roles(first, self._settings, self._model_variables, self._evidence, is_whole)

    def _collect(self, index: int, first: Opened, roles: Roles, folder: Path | None) -> Collected:
        part = self._parts.open(self._parts.places[index]) if index else first
        return collect(part, first, roles, self._settings, folder, f"values{index or ''}")


def _reading(dataset: Dataset, first: Opened, roles: Roles, texts: dict[int, Labels]) -> Reading:
    labels = {first.names[index]: _labelled(first, texts, index) for index in roles.labels}
    stamps = {first.names[index]: texts[index].read() for index in roles.stamps}
    carried = {
        first.names[index]: _labelled(first, texts, index) if index in roles.carried else None
        for index in sorted([*roles.variables, *roles.supplementary, *roles.carried])
    }
    return Reading(dataset, labels, stamps, carried=carried)


def _labelled(first: Opened, texts: dict[int, Labels], index: int) -> pl.Series:
    """With its codes as their labels, where the format has those."""
    labels = first.table.sheet.value_labels.get(first.names[index])
    return texts[index].read().replace(labels) if labels else texts[index].read()


def _roles(
    first: Opened, settings: Settings, model_variables: Sequence[str] | None, evidence: Evidence, is_whole: bool
) -> Roles:
    table, names, body = first.table, first.names, first.table.layout.body
    notes, headings = find_notes(body, np.flatnonzero(body.mostly_numeric), table.layout, ends_file=True)
    body = body.crop(~notes & ~headings)
    below_header = table.layout.around.crop(table.layout.around.rows >= table.layout.header_row)
    refuse_run_together(below_header, int(body.mostly_numeric.sum()))
    if not body.mostly_numeric.any():
        raise no_numbers()
    if table.layout.header is not None and not body.turned:
        _refuse_misaligned(table, body)
    columns = settings.columns
    if settings.read.matrix and columns.variables is None:
        numeric = np.flatnonzero(body.mostly_numeric)[-len(body.rows) :]
        columns = columns.model_copy(update={"variables": [names[index] for index in numeric]})
    roles = Assignment(table, names, body, evidence, is_whole).assign(columns, model_variables, settings.key_columns)
    measured = {*roles.variables, *roles.supplementary}
    roles.labels = [index for index in present(settings.label_columns, names) if index not in measured]
    if "data_with_scores" in settings.export:
        # A legend beside the table is no part of any sample's row.
        left = [name for aside in roles.set_aside if aside.code in ("ignored", "margin") for name in aside.names]
        used = np.flatnonzero(body.filled.any(axis=0) | (np.array(table.layout.names) != "")).tolist()
        roles.carried = [index for index in used if index not in measured and names[index] not in left]
    if len(roles.variables) < 2:
        aside = [name for group in roles.set_aside for name in group.names]
        problem = _(
            "An analysis needs two variables, but the columns {names} give {count}.",
            count=len(roles.variables),
            names=listing(names),
        )
        remedy = _("These were set aside, and `columns.variables` brings them back: {names}.", names=listing(aside))
        raise UserError(paragraph([problem, remedy if aside else _("Check the `read` and `columns` settings.")]))
    return roles


def _refuse_misaligned(table: SheetTable, body: Grid) -> None:
    layout = table.layout
    beyond = np.flatnonzero((layout.grid.slots[layout.header] == 0) & (body.filled.mean(axis=0) < 0.5))
    surplus = np.argwhere(body.numeric[:, beyond])
    if len(surplus) and table.reading["format"] == "text":
        raise surplus_cell(body.address(surplus[0, 0], beyond[surplus[0, 1]]))
    if table.reading.get("separator") == " " and any(np.array(layout.names)[~body.filled.any(axis=0)]):
        raise UserError(
            _(
                "row {row} has more words than the table has columns. Put headings that hold spaces in quotes.",
                row=layout.header_row,
            )
        )


def _dataset(
    first: Opened, roles: Roles, collected: Collected, model_variables: Sequence[str] | None, constants: int
) -> Dataset:
    table, names, texts = first.table, first.names, collected.texts
    variables = list(model_variables or (names[index] for index in roles.variables))
    # A model's constants come last, out of their order, and are dropped before the axis is used.
    axis = np.pad(spectral_axis(variables[: len(variables) - constants], table.is_spectrum), (0, constants))
    if table.is_spectrum and np.isnan(axis).any():
        raise UserError(_("`read.spectrum` needs variables whose names are numbers in order."))
    notes, value_labels = first.units | table.sheet.variable_labels, table.sheet.value_labels
    order = table.sheet.categories | {name: list(words.values()) for name, words in value_labels.items()}

    labels = partial(_labelled, first, texts)
    samples = Labels.blank(collected.values.n) if roles.id is None else texts[roles.id]
    if roles.id is not None and names[roles.id] in value_labels:
        samples = Labels.of(labels(roles.id))
    repeated = [RepeatedColumns(names=first.repeated)] if first.repeated else []
    return Dataset(
        values=collected.values,
        samples=samples,
        variables=variables,
        notes={names[i]: notes[names[i]] for i in (*roles.variables, *roles.supplementary) if notes.get(names[i])},
        axis=None if np.isnan(axis).any() else axis,
        groups={names[index]: labels(index) for index in roles.groups},
        level_order={names[index]: order[names[index]] for index in roles.groups if names[index] in order},
        has_hidden_sheets=collected.has_hidden_sheets,
        supplementary={names[index]: collected.supplementary[index] for index in roles.supplementary},
        below_limit=collected.below_limit,
        limits_ignored=collected.limits_ignored,
        undetected_gaps=collected.undetected_gaps,
        id_column=None if roles.id is None else table.layout.names[roles.id],
        parts=collected.parts,
        rows=collected.counts,
        rows_per_sample=collected.rows_per_sample,
        language=first.language,
        set_aside=first.set_aside + roles.set_aside + collected.set_aside,
        findings=table.layout.doubts + roles.findings + repeated,
    )
