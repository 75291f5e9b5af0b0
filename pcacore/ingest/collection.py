"""Collects the same columns from each part of a table, and puts the parts together."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pcacore.core.arrays import Floats, Ints
from pcacore.core.blocks import Matrix
from pcacore.ingest.body import Body, Wanted
from pcacore.ingest.dataset import Part, RowCounts
from pcacore.ingest.layout.table import SheetTable
from pcacore.ingest.parts import Opened
from pcacore.ingest.roles.rules import Roles
from pcacore.ingest.vocabulary import unit_spelling
from pcacore.settings.schema import Settings
from pcacore.support.errors import UserError
from pcacore.support.findings import SetAside
from pcacore.support.i18n import _, listing
from pcacore.support.label_file import Labels


@dataclass(frozen=True)
class Collected:
    """The samples of one part or of several. Columns go by their positions in the first."""

    variables: list[int]
    values: Matrix
    supplementary: dict[int, Floats]
    texts: dict[int, Labels]
    below_limit: Ints
    limits_ignored: bool
    undetected_gaps: list[str]
    parts: list[Part]
    counts: RowCounts
    rows_per_sample: Ints | None
    points_in_doubt: bool  # in some part
    has_hidden_sheets: bool
    set_aside: list[SetAside]  # beyond what stands around the first part's table

    def suffices_for(self, roles: Roles) -> bool:
        """Whether these roles need nothing that was not collected."""
        same_numbers = roles.variables == self.variables and set(roles.supplementary) <= set(self.supplementary)
        return same_numbers and set(_as_text(roles)) <= set(self.texts)


def collect(part: Opened, first: Opened, roles: Roles, settings: Settings, folder: Path | None, name: str) -> Collected:
    """Reads the columns that the roles ask for. Its files go by this name."""
    numeric = np.array(roles.variables + roles.supplementary)
    wanted = Wanted(first.names, numeric, len(roles.variables), _as_text(roles))
    with part.concerned():
        own = wanted if part is first else _same_columns(part, first, wanted, roles)
        body = Body.begin(settings, own, folder, name)
        lines = body.add_table(part.table, own)
    by_name = {part.names[index]: writer.finish() for index, writer in zip(own.labels, body.labels, strict=True)}
    across = part.table.layout.grid.columns[own.numeric[: own.variables]]
    return Collected(
        roles.variables,
        body.values.finish(),
        dict(zip(roles.supplementary, np.concatenate(body.supplementary).T, strict=True)),
        {index: by_name.get(first.names[index]) or Labels.blank(len(lines)) for index in wanted.labels},
        body.below_limit,
        body.limits_ignored,
        sorted(body.undetected_gaps),
        [Part(part.name, part.table.reading, lines, across, *_hidden_lines(part.table))],
        body.counts,
        part.table.rows_per_sample,
        part.table.points_in_doubt,
        part.table.sheet.has_hidden_neighbours,
        ([] if part is first else part.set_aside) + body.notes,
    )


def joined(parts: Sequence[Collected], roles: Roles) -> Collected:
    """The numbers and the labels stay where each part put them."""
    weights = [part.rows_per_sample for part in parts if part.rows_per_sample is not None]
    return Collected(
        roles.variables,
        Matrix.stacked([part.values for part in parts]),
        {index: np.concatenate([part.supplementary[index] for part in parts]) for index in roles.supplementary},
        {index: Labels.joined(part.texts[index] for part in parts) for index in _as_text(roles)},
        np.sum([part.below_limit for part in parts], axis=0),
        any(part.limits_ignored for part in parts),
        sorted({name for part in parts for name in part.undetected_gaps}),
        [file for part in parts for file in part.parts],
        sum((part.counts for part in parts), RowCounts()),
        np.concatenate(weights) if weights else None,
        any(part.points_in_doubt for part in parts),
        any(part.has_hidden_sheets for part in parts),
        [aside for part in parts for aside in part.set_aside],
    )


def _hidden_lines(table: SheetTable) -> tuple[list[int], list[int]]:
    """Of samples, and of variables. A long table's sample goes by its first row, and is hidden if any row is."""
    grid, markup = table.layout.grid, table.sheet.markup
    if grid.source_rows is not None:
        return grid.rows[np.isin(grid.source_rows, markup.hidden_rows).any(axis=1)].tolist(), markup.hidden_columns
    return (markup.hidden_columns, markup.hidden_rows) if grid.turned else (markup.hidden_rows, markup.hidden_columns)


def _as_text(roles: Roles) -> list[int]:
    numeric = {*roles.variables, *roles.supplementary}
    guessed = [index for index in roles.guesses if index not in numeric]
    return list(
        dict.fromkeys(
            index
            for index in [
                roles.id,
                *roles.naming,
                *roles.groups,
                *roles.stamps,
                *roles.labels,
                *roles.carried,
                *guessed,
            ]
            if index is not None
        )
    )


def _same_columns(part: Opened, first: Opened, wanted: Wanted, roles: Roles) -> Wanted:
    """The same columns in a later part, where they may stand in another order."""
    position = {name: index for index, name in enumerate(part.names)}
    needed = {
        first.names[index] for index in [*wanted.numeric, *roles.groups, *roles.labels, roles.id] if index is not None
    }
    surplus = set(filter(None, part.table.layout.names)) - set(first.table.layout.names)
    different = sorted(needed - set(position) | surplus)
    if different:
        raise UserError(
            _(
                "The parts of a table need the same columns, but this one and {first} differ in {names}.",
                first=first.name,
                names=listing(different),
            )
        )
    _refuse_other_units(part, first, needed)
    numeric = np.array([position[first.names[index]] for index in wanted.numeric])
    labels = [position[first.names[index]] for index in wanted.labels if first.names[index] in position]
    return Wanted(part.names, numeric, wanted.variables, labels)


def _refuse_other_units(part: Opened, first: Opened, names: set[str]) -> None:
    usual = first.units
    for name, unit in part.units.items():
        if name in names and unit and usual.get(name) and unit_spelling(unit) != unit_spelling(usual[name]):
            raise UserError(
                _(
                    "{name} is given in “{unit}” here, but in “{usual}” in {first}. Convert one of them.",
                    name=name,
                    unit=unit,
                    usual=usual[name],
                    first=first.name,
                )
            )
