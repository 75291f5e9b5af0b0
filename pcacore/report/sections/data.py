"""Data: how the file was read, what was left out, and what the numbers look like before the analysis."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from pcacore.core.arrays import Floats, correlation_of, evenly
from pcacore.eigen.findings import BartlettNotSignificant, CorrelatedPairs, DependentVariables, FewSamples, LowKmo
from pcacore.eigen.results import Analysis, Fit, MatrixFit, Monitoring, SampleAnalysis, TableFit
from pcacore.ingest.findings import Averaged, AxesAligned, SheetJoined
from pcacore.preprocess.findings import FilledCells
from pcacore.report.blocks import Block, Column, Table, Text, in_chapter
from pcacore.report.figures import variables as figures
from pcacore.report.sections.context import (
    CUT_ROWS,
    UNCUT_ROWS,
    Context,
    correlation_columns,
    like_columns,
    number_columns,
)
from pcacore.support.i18n import _, listing, paragraph
from pcacore.support.terminal import text_width
from pcacore.wording import numbers, reading, terms

MOST_SPECTRA = 30


def of_table(context: Context[TableFit]) -> Iterator[Block]:
    """The section for a fit of samples."""
    yield from of_samples(context)
    yield from _matrices(context)
    yield _preprocessed(context)
    yield from in_chapter("adequacy", *_adequacy(context))


def of_matrix(context: Context[MatrixFit]) -> Iterator[Block]:
    """The section for a fit of a matrix."""
    yield from _input(context)
    yield from _matrices(context)
    yield from in_chapter("adequacy", *_adequacy(context))


def of_samples(context: Context[SampleAnalysis]) -> Iterator[Block]:
    """What is said of any samples, fitted or new."""
    yield from _input(context)
    yield from _description(context)


def _input(context: Context[Analysis]) -> Iterator[Block]:
    yield Text(_("Check here that the table was read as you meant: everything else rests on it."), "guide")
    yield from _reading(context.results)
    yield from context.notes(AxesAligned, SheetJoined, Averaged)
    yield _account(context.results)
    yield from _variable_account(context.results)
    yield from _set_aside(context.results)
    yield from context.notes(FilledCells, FewSamples)


def _reading(results: Analysis) -> Iterator[Block]:
    dataset = results.dataset
    values = {"files": listing([part.file for part in dataset.parts]), "variables": len(dataset.variables)}
    if dataset.matrix_kind:
        kind = terms.matrix(dataset.matrix_kind)
        read = _(
            "{files} gave the {kind} of {variables:,} variables in {n:,} samples.", kind=kind, n=results.n, **values
        )
    else:
        read = _("{files} gave {n:,} samples and {variables:,} variables.", n=dataset.samples_read, **values)
    used = _("Of these, {n:,} samples and {p:,} variables are analysed.", n=results.n, p=len(results.variables))
    same = dataset.matrix_kind or (results.n, len(results.variables)) == (dataset.samples_read, dataset.values.p)
    steps = [terms.transform(step) for step in results.model.transforms.steps]
    below = int(dataset.below_limit.sum())
    yield Text(
        paragraph(
            [
                read,
                _("Each sample stands in a column of the file.") if dataset.is_turned else "",
                "" if same else used,
                reading.of_spectra(dataset.parts[0].reading) if dataset.is_of_spectrum_files else "",
                _("The samples' time is {column}.", column=dataset.time.name) if dataset.time else "",
                reading.non_detects(below, results.settings.read.below_limit) if below else "",
                _("Each sample is transformed by {steps}; the tables show the result.", steps=listing(steps))
                if steps
                else "",
                "" if dataset.is_of_spectrum_files else _("The reading amounts to these settings:"),
            ]
        )
    )
    if not dataset.is_of_spectrum_files:
        yield Text(reading.as_settings(dataset.parts[0].reading), "code")


def _account(results: Analysis) -> Table:
    counts = results.rows
    shown = [*(name for name in counts if counts[name] and name != "total"), "total"]
    caption, heading = _("Every row accounted for"), _("Rows of the input")
    if results.dataset.is_turned:
        caption, heading = _("Every column accounted for"), _("Columns of the input")
    elif results.dataset.is_of_spectrum_files:
        caption, heading = _("Every spectrum accounted for"), _("Spectra")
    columns = [
        Column(_("What became of them"), list(map(reading.row_class, shown)), numeric=False),
        Column(heading, [f"{counts[name]:,}" for name in shown]),
    ]
    return Table(caption, columns, footer_rows=1)


def _variable_account(results: Analysis) -> Iterator[Block]:
    counts = results.variable_account
    cells = [f"{count:,}" if name in ("read", "analysed") else f"{count:+,}" for name, count in counts.items()]
    if len(counts) > 2:
        columns = [
            Column(_("Step"), list(map(reading.variable_class, counts)), numeric=False),
            Column(_("Number of variables"), cells),
        ]
        yield Table(_("Every variable accounted for"), columns, footer_rows=1)


def _set_aside(results: Analysis) -> Iterator[Block]:
    total = sum(aside.count for aside in results.set_aside)
    most = UNCUT_ROWS if total <= UNCUT_ROWS else CUT_ROWS // 3
    rows = [
        (reading.called(aside, name), reading.kind(aside), reading.reason(aside, name), reading.remedy(aside))
        for aside in results.set_aside
        for name in islice(aside.names, most)
    ]
    if rows:
        headings = _("Name"), _("Kind"), _("Why"), _("Setting that changes it")
        columns = [
            Column(h, list(cells), numeric=False, is_partial=len(rows) < total)
            for h, cells in zip(headings, zip(*rows, strict=True), strict=True)
        ]
        note = _("Showing {shown} of {total:,}; results.json lists them all.", shown=len(rows), total=total)
        if any(len(aside.names) < aside.count for aside in results.set_aside):
            note = _("Showing {shown} of {total:,}.", shown=len(rows), total=total)
        yield Table(_("What is left out of the analysis"), columns, note if len(rows) < total else "")


def _description(context: Context[SampleAnalysis]) -> Iterator[Block]:
    results = context.results
    moments = results.prepared.moments
    rows = context.variable_rows(results.model)
    known = np.where(moments.count > 0, 0, np.nan)
    table = np.column_stack([moments.mean, moments.sd, moments.low, moments.high])[rows] + known[rows, None]
    headings = [_("Mean"), _("Standard deviation"), _("Minimum"), _("Maximum")]
    if isinstance(results, Monitoring):
        model = results.model
        headings += [_("Model's mean"), _("Model's standard deviation")]
        table = np.column_stack([table, model.mean[rows], model.sd[rows]])
    columns = [context.variable_column(rows), *like_columns(headings, table, 3, least=moments.sd[rows].min())]
    notes = [results.dataset.notes.get(name, "") for name in columns[0].cells]
    if any(notes):
        columns.insert(1, Column(_("Unit or label"), notes, numeric=False))
    note = paragraph([_("Of {n:,} samples.", n=results.n), context.showing(variables=rows)])
    yield Table(_("Descriptive statistics"), columns, note, chapter="descriptives")
    if results.axis is not None:
        yield from _spectra(context, results.axis)


def _spectra(context: Context[SampleAnalysis], axis: Floats) -> Iterator[Block]:
    results = context.results
    rows = evenly(results.n, MOST_SPECTRA)
    counts = {"shown": len(rows), "total": results.n}
    if results.model.transforms.steps and results.dataset.axis is not None:
        as_read = results.dataset.values.take(results.prepared.selection.in_dataset(rows))
        plot = partial(figures.curves, axis=results.dataset.axis, values=as_read, title=_("Signal"))
        yield context.figures.draw(
            "spectra_before", _("The spectra before the transforms ({shown} of {total:,}).", **counts), plot
        )
    plot = partial(figures.curves, axis=axis, values=results.prepared.values.take(rows), title=_("Signal"))
    yield context.figures.draw("spectra", _("The spectra as analysed ({shown} of {total:,}).", **counts), plot)


def _matrices(context: Context[Fit]) -> Iterator[Block]:
    results = context.results
    if results.covariance is None:
        p = len(results.variables)
        yield Text(_("The matrices of {p:,} variables are left out; `export: [all_tables]` writes them.", p=p), "note")
        return
    rows = context.variable_columns(results.model)
    names = context.variable_names(rows)
    note = context.showing(variables=rows)
    covariance = results.covariance[np.ix_(rows, rows)]
    correlation = correlation_of(covariance)
    stub = context.variable_column(rows)
    if sum(map(text_width, names)) > 60:
        # As in a journal, the columns go by number when their names would not fit.
        names = [str(number) for number in range(1, len(rows) + 1)]
        stub = replace(stub, cells=[f"{number}. {name}" for number, name in zip(names, stub.cells, strict=True)])
    if results.dataset.matrix_kind != "correlation":
        shown = np.where(np.abs(correlation) < 1e-12, 0, covariance)
        columns = like_columns(names, shown, 5 if len(rows) <= 6 else 2, least=shown.diagonal().min())
        yield Table(_("Covariance matrix"), [stub, *columns], note, context.csv("covariance"), is_detail=True)
    columns = correlation_columns(correlation, 5 if len(rows) <= 6 else 3, names)
    yield Table(_("Correlation matrix"), [stub, *columns], note, context.csv("correlation"), unfolded=True)
    yield from context.notes(CorrelatedPairs)


def _preprocessed(context: Context[TableFit]) -> Table:
    results, model = context.results, context.results.model
    filled = results.filled_cells
    rows = context.sample_rows(filled[:CUT_ROWS, 0] if len(filled) else None)
    shown = context.variable_columns(results.model)
    values = model.of_variables(shown).scaled(results.prepared.values.with_columns(shown).take(rows))
    columns = [
        replace(column, marked=np.flatnonzero(np.isin(rows, filled[filled[:, 1] == variable, 0])).tolist())
        for column, variable in zip(
            number_columns(context.variable_names(shown), values, 5 if len(shown) <= 6 else 3), shown, strict=True
        )
    ]
    note = paragraph([context.showing(rows, shown), _("Filled cells are in bold.") if len(filled) else ""])
    caption = _("The {scaling} table", scaling=terms.scaling(model.scaling))
    return Table(
        caption,
        [context.sample_column(rows), *columns],
        note,
        context.csv("preprocessed", results.model),
        is_detail=True,
    )


def _adequacy(context: Context[Fit]) -> Iterator[Block]:
    adequacy = context.results.adequacy
    if adequacy:
        tests = [
            _("Kaiser-Meyer-Olkin measure (KMO)"),
            _("Bartlett's χ²"),
            _("Degrees of freedom"),
            _("Significance (p)"),
        ]
        kmo = numbers.BLANK if adequacy.kmo is None else f"{adequacy.kmo:.3f}"
        values = [kmo, f"{adequacy.chi2:.3f}", str(adequacy.df), numbers.p_value(adequacy.p).removeprefix("= ")]
        note = _("KMO above 0.6 and p below 0.05 are the usual signs that the variables share enough to summarise.")
        if len(context.results.variables) == 2:
            note = _("With 2 variables KMO is always 0.5, so only Bartlett's test tells anything.")
        yield Table(
            _("KMO and Bartlett's test"),
            [Column(_("Measure"), tests, numeric=False), Column(_("Value"), values)],
            note,
            landmark=_("KMO and Bartlett's test"),
        )
    yield from context.notes(DependentVariables, LowKmo, BartlettNotSignificant)
