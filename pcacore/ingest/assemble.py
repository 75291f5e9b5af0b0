"""Puts the reading steps together, for one file or for several parts of one table."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from pcacore.dataset import Dataset, Part
from pcacore.errors import UserError, concerning
from pcacore.findings import SetAside, warning
from pcacore.i18n import Language, _, chinese_or_none, language_of, listing, paragraph, speaking
from pcacore.ingest import square
from pcacore.ingest.body import Body, Wanted, surplus_cell
from pcacore.ingest.cells import Sheet
from pcacore.ingest.columns import Assignment, column_names
from pcacore.ingest.formats import read_sheets
from pcacore.ingest.layout import no_numbers
from pcacore.ingest.orientation import spectral_axis
from pcacore.ingest.questions import Question
from pcacore.ingest.roles import Roles
from pcacore.ingest.rows import find_notes
from pcacore.ingest.sheets import choose_sheet
from pcacore.ingest.summaries import find_summaries
from pcacore.ingest.table import Table, find_table
from pcacore.ingest.tidy import numbered, with_distinct_names, without_single_groups, without_summaries
from pcacore.settings import Settings

Source = Path | Callable[[], Sheet]  # a file, or a way to get a caller's frame as often as it is needed
Sources = Mapping[str, Source]  # the parts of one table, by name


def read_dataset(
    sources: Sources, settings: Settings, folder: Path | None, model_variables: Sequence[str] | None = None
) -> Dataset:
    """With a folder, the numbers go to a file there instead of into memory."""

    def attempt(changed: Settings) -> None:
        dataset = _read(sources, changed, folder, model_variables)
        if dataset.values.n < (1 if model_variables else 3):
            raise no_numbers()

    try:
        return _read(sources, settings, folder, model_variables)
    except Question as question:
        raise question.with_tried_remedies(settings, attempt) from None


def _read(sources: Sources, settings: Settings, folder: Path | None, model_variables: Sequence[str] | None) -> Dataset:
    """The first part decides the roles."""
    first, *later = sources
    with _opened(first, sources[first], settings, model_variables) as (table, other_sheets, language):
        names, repeated = column_names(table)
        roles = _roles(table, names, settings, model_variables)
        # The first column is kept as text in any case: it is where a row says that it is a total.
        labels = list(dict.fromkeys([roles.id, *roles.groups, table.layout.body.first_filled]))
        numeric = np.array(roles.variables + roles.supplementary)
        text_columns = [index for index in labels if index is not None and index not in numeric]
        wanted = Wanted(names, numeric, len(roles.variables), text_columns)
        body = Body.begin(settings, wanted.variables, folder)
        parts = [_add_part(body, first, table, wanted)]
    set_aside = other_sheets + table.set_aside + roles.set_aside
    for name in later:
        with _opened(name, sources[name], settings, model_variables) as (part, other_sheets, _language):
            parts.append(_add_part(body, name, part, _same_columns(part, wanted, table, first)))
            set_aside += other_sheets + part.set_aside

    variables = list(model_variables or (names[index] for index in roles.variables))
    texts = {index: pl.concat([piece[i] for piece in body.labels]) for i, index in enumerate(wanted.labels)}
    extras = np.concatenate(body.supplementary).T
    units = dict(zip(names, table.layout.units or (), strict=False))
    axis = spectral_axis(variables)
    dataset = Dataset(
        values=(values := body.values.finish()),
        samples=pl.repeat("", values.n, eager=True) if roles.id is None else texts[roles.id],
        variables=variables,
        notes={name: note for name, note in (units | table.sheet.variable_labels).items() if note},
        axis=None if np.isnan(axis).any() else axis,
        groups={names[i]: _group(texts[i], table.sheet.value_labels.get(names[i], {})) for i in roles.groups},
        supplementary={names[index]: values for index, values in zip(roles.supplementary, extras, strict=True)},
        below_limit=body.below_limit,
        limits_ignored=body.limits_ignored,
        id_column=None if roles.id is None else table.layout.names[roles.id],
        parts=parts,
        rows=body.counts,
        language=language,
        set_aside=set_aside + body.notes,
        findings=table.layout.doubts + roles.findings + [warning("repeated_columns", names=repeated)] * bool(repeated),
    )
    with speaking(language), concerning(first):
        dataset = numbered(dataset, table, by_file=len(parts) > 1 or "*" in settings.data)
        summaries, unproven = find_summaries(dataset.values, body.sums, list(texts.values()))
        dataset = without_summaries(dataset, summaries, unproven, list(texts.values()), settings)
        if kind := settings.read.matrix:
            values = square.declared(dataset.values, kind)
            return replace(dataset, values=values, matrix_kind=kind, matrix_n=settings.read.n)
        if settings.read.samples_in is None and not model_variables:
            square.refuse_undeclared(dataset.values)
        return with_distinct_names(dataset if settings.columns.groups else without_single_groups(dataset))


@contextmanager
def _opened(
    name: str, content: Source, settings: Settings, needed: Sequence[str] | None
) -> Iterator[tuple[Table, list[SetAside], Language]]:
    """The file's table. Errors raised inside name the file, in the table's language."""
    with speaking(settings.language), concerning(name):
        sheets = read_sheets(content, settings.read) if isinstance(content, Path) else [content()]
        opening = [text for sheet in sheets[:1] for text in sheet.cells.text.head(50).drop_nulls()]
        with speaking(settings.language or chinese_or_none(opening)):
            sheet, others = choose_sheet(sheets, settings.read, needed)
            table = find_table(sheet, settings)
            language = settings.language or language_of([*table.layout.names, *sheet.variable_labels.values()])
            with speaking(language):
                yield table, others, language


def _roles(table: Table, names: list[str], settings: Settings, model_variables: Sequence[str] | None) -> Roles:
    body = table.layout.body
    notes, headings = find_notes(body, np.flatnonzero(body.mostly_numeric), table.layout, ends_file=True)
    body = body.crop(~notes & ~headings)
    if not body.mostly_numeric.any():
        raise no_numbers()
    if table.layout.header is not None and not body.turned:
        beyond = np.flatnonzero((table.layout.grid.slots[table.layout.header] == 0) & (body.filled.mean(axis=0) < 0.5))
        for row, column in np.argwhere(body.filled[:, beyond] & body.numeric[:, beyond])[:1]:
            if table.reading["format"] == "text":
                raise surplus_cell(body.address(row, beyond[column]))
        if table.reading.get("separator") == " " and any(np.array(table.layout.names)[~body.filled.any(axis=0)]):
            raise UserError(
                _(
                    "row {row} has more words than the table has columns. Put headings that hold spaces in quotes.",
                    row=table.layout.header_row,
                )
            )
    columns = settings.columns
    if settings.read.matrix and columns.variables is None:
        numeric = np.flatnonzero(body.mostly_numeric)[-len(body.rows) :]
        columns = columns.model_copy(update={"variables": [names[index] for index in numeric]})
    roles = Assignment(table, names, body).assign(columns, model_variables)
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


def _add_part(body: Body, name: str, table: Table, wanted: Wanted) -> Part:
    lines = body.add_table(table, wanted)
    return Part(name, table.reading, lines, table.layout.grid.columns[wanted.numeric[: wanted.variables]])


def _same_columns(part: Table, wanted: Wanted, first: Table, first_name: str) -> Wanted:
    """The same columns in a later part, where they may stand in another order."""
    names, _repeated = column_names(part)
    position = {name: index for index, name in enumerate(names)}
    needed = {wanted.names[index] for index in [*wanted.numeric, *wanted.labels]}
    surplus = set(filter(None, part.layout.names)) - set(first.layout.names)
    if different := sorted(needed - set(position) | surplus):
        raise UserError(
            _(
                "The parts of a table need the same columns, but this one and {first} differ in {names}.",
                first=first_name,
                names=listing(different),
            )
        )
    numeric = np.array([position[wanted.names[index]] for index in wanted.numeric])
    return Wanted(names, numeric, wanted.variables, [position[wanted.names[index]] for index in wanted.labels])


def _group(cells: pl.Series, labels: dict[float, str]) -> pl.Series:
    return cells.replace({f"{code:g}" if isinstance(code, float) else code: word for code, word in labels.items()})
