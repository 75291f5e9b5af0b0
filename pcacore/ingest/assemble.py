"""Puts the reading together: a table or files of spectra, its sample sheet, and the choice among its samples."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from pcacore.ingest import square
from pcacore.ingest.cells import Sources
from pcacore.ingest.collection import Collected
from pcacore.ingest.dataset import Dataset, Reading, present
from pcacore.ingest.layout.region import no_numbers
from pcacore.ingest.non_detects import ask_about_non_detects
from pcacore.ingest.parts import Opened, Parts
from pcacore.ingest.questions import Question
from pcacore.ingest.roles.items import beside_items
from pcacore.ingest.roles.labels import design_codes, similar_labels
from pcacore.ingest.spectra.stack import are_spectra, read_spectra, refuse_own_columns
from pcacore.ingest.study.as_read import as_read
from pcacore.ingest.study.choice import chosen_samples
from pcacore.ingest.study.join import join
from pcacore.ingest.study.panel import ranking_keys, with_panel_ids
from pcacore.ingest.study.sample_sheet import SampleSheet, joined_names
from pcacore.ingest.study.times import timeline
from pcacore.ingest.tables import TableReader
from pcacore.ingest.tidy import hidden_cells, without_single_groups
from pcacore.settings.schema import Settings
from pcacore.support.errors import UserError
from pcacore.support.findings import SetAside
from pcacore.support.i18n import in_language
from pcacore.support.label_file import Labels


@dataclass(frozen=True)
class Request:
    """What is to be read. A sample sheet is the last source."""

    sources: Sources
    settings: Settings
    model_variables: Sequence[str] | None = None
    optional: Sequence[str] = ()  # variables that follow the model's, where the table has them
    asks_about_non_detects: bool = False


def read_dataset(
    request: Request, folder: Path | None, ready: Mapping[str, Collected], show: Callable[[Opened], None] | None
) -> Dataset:
    """With a folder, the numbers go to files there instead of into memory.

    `ready` holds what `read_part` gave for some files. `show` is given the first part as soon as it is laid out.
    """

    def attempt(changed: Settings) -> None:
        dataset = _read(replace(request, settings=changed), folder, {}, None)
        if dataset.values.n < (1 if request.model_variables else 3):
            raise no_numbers()

    try:
        return _read(request, folder, ready, show)
    except Question as question:
        raise question.with_tried_remedies(request.settings, attempt) from None


def read_part(request: Request, file: str, folder: Path | None) -> Collected | None:
    """One file of a table in parts. None if it is none, or cannot be read: reading the whole will then say why."""
    with suppress(UserError):
        study = _Study(request)
        if file in study.sources and not are_spectra(study.sources, study.settings):
            return study.table_reader().read_part(file, folder)
    return None


class _Study:
    """The sources, parted into the sample sheet and the data."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self.settings = settings = request.settings
        self.sources = dict(request.sources)
        self.sheet = None
        if settings.metadata:
            with in_language(settings.language):
                self.sheet = SampleSheet.read(*self.sources.popitem(), settings.metadata, settings.columns.ignore)
        self.own_names = ["file"]
        # The columns that the data do not hold themselves.
        self.elsewhere = [*(self.sheet.names if self.sheet else []), *(["sheet"] if settings.read.stacks else [])]

    def table_reader(self, show: Callable[[Opened], None] | None = None) -> TableReader:
        """Opens the first part, which tells what the table's own columns are."""
        wanted = self._request.model_variables
        parts = Parts(self.sources, self.settings, wanted, self.sheet)
        first = parts.open(parts.places[0])
        if show:
            show(first)
        self.settings = with_panel_ids(first, self.settings)
        self.own_names = [*first.names, *first.table.already_ignored]
        self.elsewhere = [name for name in self.elsewhere if name not in self.own_names]
        own_settings = _without_columns(self.settings, self.elsewhere)
        return TableReader(
            parts, first, own_settings, wanted and _without(wanted, self.elsewhere), self._request.optional
        )


def _read(
    request: Request, folder: Path | None, ready: Mapping[str, Collected], show: Callable[[Opened], None] | None
) -> Dataset:
    study, model_variables = _Study(request), request.model_variables
    if are_spectra(study.sources, study.settings):
        columns = _without_columns(study.settings, study.elsewhere).columns
        refuse_own_columns(columns, is_monitoring=bool(model_variables))
        reading = read_spectra(study.sources, study.settings, folder, model_variables)
    else:
        reading = study.table_reader(show).read(folder, ready)
        if "sheet" in study.elsewhere and study.settings.read.stacks:
            reading = _with_sheet_names(reading, study.settings.read.sheets * len(study.sources), study.settings)
    settings, sheet = study.settings, study.sheet
    with reading.dataset.concerned():
        if settings.read.matrix:
            values = square.declared(reading.dataset.values, settings.read.matrix)
            return replace(reading.dataset, values=values, matrix_kind=settings.read.matrix, matrix_n=settings.read.n)
        if settings.read.samples_in is None and not model_variables:
            square.refuse_undeclared(reading.dataset.values)
        if len(settings.columns.ids) > 1:
            names = joined_names([reading.column(name, "columns.id") for name in settings.columns.ids])
            reading = replace(
                reading,
                dataset=replace(reading.dataset, samples=Labels.of(names), id_column=" ".join(settings.columns.ids)),
            )
    if sheet:
        listed = settings.columns.variables if isinstance(settings.columns.variables, list) else None
        with in_language(reading.dataset.language):
            reading = join(reading, sheet, study.own_names, settings, model_variables or listed, folder)
    with reading.dataset.concerned():
        if request.asks_about_non_detects:
            judged = set(model_variables or ()) - set(request.optional)
            ask_about_non_detects(reading.dataset, judged, settings.read)
        return _finished(reading, settings, folder, is_listed=bool(model_variables or settings.columns.variables))


def _finished(reading: Reading, settings: Settings, folder: Path | None, is_listed: bool) -> Dataset:
    rows = as_read(reading) if "data_with_scores" in settings.export else None
    time, keys = timeline(reading, settings.columns.time), ranking_keys(reading, settings)
    aside = _in_use(reading.dataset.set_aside, time.name) if time else reading.dataset.set_aside
    reading = replace(
        reading, dataset=replace(reading.dataset, time=time, ranking_keys=keys, as_read=rows, set_aside=aside)
    )
    dataset = chosen_samples(reading, settings, folder)
    if not settings.columns.groups:
        dataset = without_single_groups(dataset)
    codes = [] if is_listed or dataset.is_of_spectrum_files else design_codes(dataset) + beside_items(dataset)
    findings = codes + similar_labels(dataset) + hidden_cells(dataset, settings)
    return replace(dataset, findings=dataset.findings + findings)


def _in_use(set_aside: list[SetAside], name: str) -> list[SetAside]:
    """A column that is found to give the times is no longer merely unlisted."""
    others = (
        replace(aside, names=[other for other in aside.names if other != name])
        if aside.code in ("not_in_model", "not_listed")
        else aside
        for aside in set_aside
    )
    return [aside for aside in others if aside.count]


def _with_sheet_names(reading: Reading, names: list[str], settings: Settings) -> Reading:
    dataset = reading.dataset
    cells = pl.Series(names).gather(
        np.repeat(np.arange(len(names)), [len(part.sample_lines) for part in dataset.parts])
    )
    given = settings.columns.groups
    groups = dataset.groups | {"sheet": cells} if given is None or "sheet" in given else dataset.groups
    return replace(reading, dataset=replace(dataset, groups=groups), labels=reading.labels | {"sheet": cells})


def _without_columns(settings: Settings, names: list[str]) -> Settings:
    """The settings for a table that does not hold these columns itself."""
    given = settings.columns
    if not names:
        return settings
    lists = {
        "ignore": given.ignore,
        "groups": given.groups,
        "supplementary": given.supplementary,
        "variables": given.variables,
    }
    changes: dict[str, object] = {
        key: _without(listed, names) for key, listed in lists.items() if isinstance(listed, list)
    }
    if len(given.ids) > 1:
        changes["id"] = _without(given.ids, names) or None
    return settings.model_copy(update={"columns": given.model_copy(update=changes)})


def _without(listed: Sequence[str], names: list[str]) -> list[str]:
    gone = set(present(names, listed))
    return [name for index, name in enumerate(listed) if index not in gone]
