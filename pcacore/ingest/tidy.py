"""The last steps, which need the whole table: summary rows out, and a distinct name for every sample."""

from dataclasses import replace

import numpy as np
import polars as pl

from pcacore.core.arrays import Ints
from pcacore.ingest.cells import kept_apart
from pcacore.ingest.dataset import Dataset
from pcacore.ingest.findings import HiddenSamples, HiddenVariables, RepeatedSamples, SummaryInside, UnprovenTotalRow
from pcacore.ingest.layout.table import SheetTable
from pcacore.ingest.roles.rules import Roles
from pcacore.ingest.roles.summaries import at_edges, find_summaries
from pcacore.settings.schema import Settings
from pcacore.support.findings import MOST_NAMED, Finding, SetAside


def without_summaries(
    dataset: Dataset, texts: dict[int, pl.Series], roles: Roles, settings: Settings
) -> tuple[Dataset, dict[int, pl.Series]]:
    """Each part has its own totals. Also returns what is left of the columns of text."""
    ends = np.cumsum([len(part.sample_lines) for part in dataset.parts])
    found, doubtful, inside = [], [], []
    for start, stop in zip([0, *ends], ends, strict=False):
        values = dataset.values if len(ends) == 1 else dataset.values.with_rows(np.arange(start, stop))
        names, groups = ([texts[index][start:stop] for index in columns] for columns in (roles.naming, roles.groups))
        # A new sample that is far out would "fit" a total, and never be judged.
        summaries, unproven = find_summaries(values, names, groups, exact=settings.model is not None)
        found.append(start + summaries)
        doubtful.append(start + unproven)
        inside.append(start + np.setdiff1d(summaries, at_edges(summaries.tolist(), values.n)))

    def called(rows: Ints) -> list[str]:
        labels = [texts[index] for index in (*roles.naming, *roles.groups[: roles.id is not None])]
        return [next(filter(None, (names[row] for names in labels)), dataset.samples[row]) for row in rows.tolist()]

    def undeclared(rows: list[Ints]) -> Ints:
        """What the user excludes by name, or declares a sample, is not guessed away."""
        joined = np.concatenate(rows)
        return joined[~np.isin(called(joined), [*settings.exclude, *settings.read.keep_rows])]

    summaries = undeclared(found)
    findings = list(dataset.findings)
    for doubt, rows in ((SummaryInside, undeclared(inside)), (UnprovenTotalRow, undeclared(doubtful))):
        if len(rows):
            findings.append(doubt(names=called(rows)))
    if not len(summaries):
        return replace(dataset, findings=findings), texts
    keep = np.delete(np.arange(dataset.values.n), summaries)
    aside = SetAside("row", called(summaries), "summary").in_file(dataset.is_turned)
    dataset = replace(dataset, findings=findings).without_samples(summaries, "set_aside", aside)
    return dataset, {index: column.gather(keep) for index, column in texts.items()}


def without_single_groups(dataset: Dataset) -> Dataset:
    """Only the whole table shows this: one that is sorted by group has a single one in its head."""
    single = [name for name, cells in dataset.groups.items() if (cells == cells.first()).all()]
    groups = {name: cells for name, cells in dataset.groups.items() if name not in single}
    earlier = [
        replace(a, names=[name for name in a.names if name not in single]) if a.code == "as_groups" else a
        for a in dataset.set_aside
    ]
    set_aside = [
        aside for aside in [*earlier, SetAside("column", single, "constant").in_file(dataset.is_turned)] if aside.names
    ]
    return replace(dataset, groups=groups, set_aside=set_aside)


def numbered(dataset: Dataset, table: SheetTable, prefixes: list[str]) -> Dataset:
    """A sample without a name is called by its number; in parts, within its file, so that a new part renames none."""
    blank = dataset.samples == ""
    if not blank.any():
        return dataset
    counts = [pl.int_range(len(part.sample_lines), eager=True) + table.sheet.first_number for part in dataset.parts]
    numbers = pl.concat([prefix + count.cast(pl.String) for prefix, count in zip(prefixes, counts, strict=True)])
    return replace(dataset, samples=numbers.zip_with(blank, dataset.samples))


def with_distinct_names(dataset: Dataset) -> Dataset:
    """Repeated names are numbered, with a warning."""
    names = dataset.samples
    # Sorted hashes show at little cost that nothing is repeated, which is the usual case.
    hashes = names.hash().to_numpy(writable=True)
    hashes.sort()
    repeated = names.filter(names.is_duplicated()) if (hashes[1:] == hashes[:-1]).any() else names.clear()
    if repeated.is_empty():
        return dataset
    repeated = repeated.unique(maintain_order=True)
    finding = RepeatedSamples(names=repeated.head(MOST_NAMED).to_list(), count=len(repeated))
    return replace(dataset, samples=kept_apart(names), findings=[*dataset.findings, finding])


def hidden_cells(dataset: Dataset, settings: Settings) -> list[Finding]:
    """Samples and variables that the workbook hides from its reader. They are analysed like any others."""
    if not any(part.hidden_samples or part.hidden_variables for part in dataset.parts):
        return []
    rows = np.concatenate([np.isin(part.sample_lines, part.hidden_samples) for part in dataset.parts])
    columns = np.any([np.isin(part.variable_lines, part.hidden_variables) for part in dataset.parts], axis=0)
    samples = [name for name in dataset.samples.filter(rows) if name not in settings.exclude]
    variables = [dataset.variables[index] for index in np.flatnonzero(columns)]
    hidden = ((HiddenSamples, samples), (HiddenVariables, variables))
    return [finding(names=names[:MOST_NAMED], count=len(names)) for finding, names in hidden if names]
