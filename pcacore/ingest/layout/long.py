"""A long table, which has a row for each sample and variable: recognising it, and pivoting it."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from pcacore.core.arrays import Ints
from pcacore.ingest import limits
from pcacore.ingest import vocabulary as words
from pcacore.ingest.dataset import RowCounts, locate, present
from pcacore.ingest.grid import Grid, Kind
from pcacore.ingest.layout.header import are_units
from pcacore.ingest.layout.region import Layout, described, mixed_units
from pcacore.ingest.questions import Question, Remedy, reading
from pcacore.ingest.sequences import is_whole
from pcacore.ingest.vocabulary import says
from pcacore.settings.schema import Columns, Long
from pcacore.support.errors import UserError
from pcacore.support.findings import SetAside
from pcacore.support.i18n import _, listing

MOST_COLUMNS = 30  # of a table that is suspected


def refuse_undeclared(layout: Layout, ignore: list[str]) -> None:
    """Its headings say so, or all its columns but one are keys that cross."""
    body, names = layout.body, layout.names
    used = np.setdiff1d(np.flatnonzero(body.filled.any(axis=0)), present(ignore, names)).tolist()
    if layout.header is None or not 3 <= len(used) <= MOST_COLUMNS or not all(names[index] for index in used[1:]):
        return
    body = body.crop(np.flatnonzero(body.numeric.any(axis=1))[:20_000])
    numeric = [index for index in used if body.mostly_numeric[index]]
    texts = [index for index in used if index not in numeric and names[index]]
    measured = [index for index in numeric if _is_measured(body, index)]
    variables = [index for index in texts if says(names[index], words.LONG_VARIABLE)]
    values = [index for index in numeric if says(names[index], words.LONG_VALUE)]
    called_so = bool(variables and values)
    if not called_so and (len(measured) != 1 or not texts):
        return
    cells = _frame(body, used)
    variable = min(variables or texts, key=lambda i: (says(names[i], words.IDENTIFIER), cells[str(i)].n_unique()))
    value = (values if called_so else measured)[0]
    levels = cells[str(variable)].n_unique()
    about = [
        index for index in used if index not in (variable, value) and not _follows(cells, str(index), str(variable))
    ]
    # The fewest columns that tell the samples apart; one with gaps, such as a flag, is no key.
    candidates = [index for index in about if index not in measured and body.filled[:, index].all()]
    candidates.sort(
        key=lambda index: (
            not says(names[index], words.IDENTIFIER),
            index in numeric and not is_whole(body.numbers[:, index]),
        )
    )
    keys = [str(key) for key in _naming_keys(cells, [variable, *candidates]) if key != variable]
    if not keys or levels > cells.height / 2:
        return
    samples, pairs = (cells.select(chosen).n_unique() for chosen in (keys, [*keys, str(variable)]))
    crossed = pairs == cells.height and cells.height >= 0.8 * samples * levels and (levels > 1 or called_so)
    if not crossed and not (called_so and samples <= cells.height / 2 and pairs > 0.9 * cells.height):
        return
    varying = [
        index for index in about if str(index) not in keys and cells.select(*keys, str(index)).n_unique() > samples
    ]
    others = [
        names[i]
        for i in about
        if (i in varying or (levels == 1 and i in measured)) and not says(names[i], words.UNIT_ROW)
    ]
    if not called_so and (others or says(names[value], words.IDENTIFIER)):
        return
    changes = {"read": {"long": {"variable": names[variable], "value": names[value]}}}
    raise Question(
        _(
            "The table seems to be a long one, with a row for each sample and variable: {variable} names the "
            "variable, and {value} holds its value.",
            variable=names[variable],
            value=names[value],
        ),
        Remedy(_("To give each sample one row"), changes | ({"columns": {"ignore": others}} if others else {})),
        reading(_("If each row is a sample"), samples_in="rows"),
    )


@dataclass(frozen=True)
class Pivoted:
    """A long table, with one row for each sample."""

    layout: Layout
    row_names: int
    rows_per_sample: Ints
    set_aside: list[SetAside]


def pivot(upright: Layout, long: Long, settings: Columns) -> Pivoted:
    """`upright` holds the whole table. Samples and variables keep the order in which they first appear."""
    names = upright.names
    ignored = present(settings.ignore, upright.names)
    variable, value = locate([long.variable, long.value], names, "read.long")
    body, counts, set_aside = _records(upright, variable, value, bool(settings.ignore))
    others = np.setdiff1d(np.flatnonzero(body.filled.any(axis=0)), [variable, value, *ignored]).tolist()
    cells = _frame(body, [*others, variable])
    units = [
        index
        for index in others
        if says(names[index], words.UNIT_ROW) and are_units(cells[str(index)].unique().to_list(), "")
    ][:1]
    of_variables = [index for index in others if index in units or _follows(cells, str(index), str(variable))]
    keys = [index for index in others if index not in of_variables]
    identifying = present(settings.ids, names)
    if identifying:
        samples = cells.select(map(str, identifying)).n_unique()
        of_variables += [key for key in keys if cells.select(map(str, {key, *identifying})).n_unique() > samples]
        keys = [index for index in others if index not in of_variables]
    if not keys:
        raise UserError(_("A long table needs a column that names the sample, besides those of `read.long`."))
    (sample, first_rows) = _levels(cells, keys)
    (across, first_of_each) = _levels(cells, [variable])
    if len(first_rows) == cells.height:
        raise UserError(
            _(
                "No two rows agree in {names}, so each sample would have one value. "
                "List the columns that do not describe the sample in `columns.ignore`.",
                names=listing([names[key] for key in keys]),
            )
        )
    limits.check_in_memory(len(first_rows), len(first_of_each))
    source = np.full((len(first_rows), len(first_of_each)), -1)
    source[sample, across] = np.arange(cells.height)
    repeated = np.flatnonzero(source[sample, across] != np.arange(cells.height))
    if len(repeated):
        row = int(repeated[0])
        raise UserError(
            _(
                "Rows {first} and {second} both give {name} of one sample. Remove one, or add a column that tells "
                "the replicates apart.",
                first=body.rows[row] + 1,
                second=body.rows[source[sample[row], across[row]]] + 1,
                name=cells[row, str(variable)],
            )
        )

    naming = _naming_keys(cells[first_rows], keys)
    headings = [names[key] for key in keys] + cells[str(variable)].gather(first_of_each).to_list()
    rows = np.hstack([first_rows[:, None].repeat(len(keys), axis=1), source])
    grid = body.gathered(rows, np.array(keys + [value] * len(first_of_each)))
    joined = len(naming) > 1
    if joined:
        grid = grid.with_text_before(
            cells[first_rows].select(pl.concat_str(map(str, naming), separator=" ")).to_series()
        )
        headings.insert(0, " ".join(names[key] for key in naming))
    notes = [""] * (len(keys) + joined) + _units(cells, variable, units[0]) if units else None
    left_out = [names[index] for index in of_variables if index not in units]
    set_aside += [SetAside("column", left_out, "of_variables")] if left_out else []
    # The header stands in no row of this grid.
    layout = replace(upright, grid=grid, header=None, top=0, start=0, names=headings, units=notes, counts=counts)
    layout = replace(layout, annotations=frozenset(range(len(keys) + joined)), is_pivoted=True)
    return Pivoted(layout, 0 if joined else keys.index(naming[0]), np.bincount(sample), set_aside)


def _records(upright: Layout, variable: int, value: int, discreet: bool) -> tuple[Grid, RowCounts, list[SetAside]]:
    """The rows that name a variable. Any other must be a note, or the header again."""
    body = upright.body
    named, has_value = body.filled[:, variable], body.numeric[:, value]
    headings = (body.column(variable) == upright.names[variable]).to_numpy() & ~has_value
    notes = ~has_value & (~named | ((body.filled.sum(axis=1) == 1) & (body.first_filled == variable)))
    nameless = np.flatnonzero(~named & has_value)
    if len(nameless):
        raise UserError(_("cell {cell} names no variable. Fill it in.", cell=body.address(int(nameless[0]), variable)))
    counts = upright.counts + RowCounts(header=int(headings.sum()), set_aside=int((notes & ~headings).sum()))
    return body.crop(~headings & ~notes), counts, described(body.crop(notes & ~headings), "note", discreet)


def _units(cells: pl.DataFrame, variable: int, unit: int) -> list[str]:
    """Each variable's one unit."""
    stated = pl.col(str(unit)).filter(pl.col(str(unit)) != "").unique(maintain_order=True)
    units = []
    for name, written in cells.group_by(str(variable), maintain_order=True).agg(stated).iter_rows():
        if len(set(map(words.unit_spelling, written))) > 1:
            raise mixed_units(name, written[0], written[-1])
        units.append(written[0] if written else "")
    return units


def _is_measured(body: Grid, column: int) -> bool:
    values = body.numbers[body.kinds[:, column] == Kind.NUMBER, column]
    return len(np.unique(values)) > len(values) / (2 if is_whole(values) else 3)


def _frame(body: Grid, columns: list[int]) -> pl.DataFrame:
    return pl.DataFrame({str(index): body.column(index) for index in columns})


def _follows(cells: pl.DataFrame, column: str, other: str, fewest_levels: int = 2) -> bool:
    """Whether the other column settles this one, as a compound settles its unit."""
    return (
        cells[column].n_unique() >= fewest_levels and cells.select(column, other).n_unique() == cells[other].n_unique()
    )


def _levels(cells: pl.DataFrame, columns: list[int]) -> tuple[Ints, Ints]:
    """Each row's combination, numbered in order of appearance, and the first row of each."""
    first = cells.select(pl.int_range(pl.len()).alias("row"), *map(str, columns))
    first_rows, codes = np.unique(
        first.select(pl.col("row").min().over(map(str, columns))).to_series().to_numpy(), return_inverse=True
    )
    return codes, first_rows


def _naming_keys(samples: pl.DataFrame, keys: list[int]) -> list[int]:
    """One key that tells all the samples apart or else, in order, those that help to."""
    alone = [key for key in keys if samples[str(key)].n_unique() == samples.height]
    if alone:
        return alone[:1]
    naming: list[int] = []
    told_apart = 1
    for key in keys:
        count = samples.select(map(str, [*naming, key])).n_unique()
        if count > told_apart:
            naming, told_apart = [*naming, key], count
    return naming
