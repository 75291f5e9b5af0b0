"""First-component reconstruction: each value beside what PC1 alone rebuilds of it."""

from collections.abc import Iterator

import numpy as np

from pcacore.core.arrays import Floats, Ints, evenly
from pcacore.eigen.results import TableFit
from pcacore.eigen.samples import Samples
from pcacore.report.blocks import Block, Column, Figure, Table, Text
from pcacore.report.figures import variables as figures
from pcacore.report.sections.context import Context, fixed_columns
from pcacore.support.i18n import _, clauses, listing, n_, paragraph
from pcacore.wording import numbers, terms

UNCUT_VARIABLES = 6
CUT_VARIABLES = 3
MOST_PLOTTED = 200


def blocks(context: Context[TableFit]) -> Iterator[Block]:
    """The section on reconstruction, for each scaling."""
    guide = _("A PC1 score times the first eigenvector rebuilds the sample: the closer, the more PC1 explains.")
    yield Text(guide, "guide")
    for samples in context.results.by_scaling:
        yield from _for_scaling(context, samples)


def _for_scaling(context: Context[TableFit], samples: Samples) -> Iterator[Block]:
    model = samples.model
    scaling = terms.scaling(model.scaling)
    rows = context.sample_rows(samples.worst_rebuilt)
    shown = context.variable_rows(model, UNCUT_VARIABLES, CUT_VARIABLES, model.loadings[:, :1])
    names = context.variable_names(shown)
    shares = model.communalities(1)[shown]
    part = model.of_variables(shown)
    raw = context.results.prepared.values.with_columns(shown).take(rows)
    first = samples.scores.take(rows)[:, 0]
    observed = part.scaled(raw.copy())
    rebuilt = part.rebuilt(first[:, None])
    worst = context.results.names(np.sort(samples.worst_rebuilt))
    yield Text(terms.capital(scaling), "heading")
    carried = [
        _("{share} for {name}", share=numbers.percent(100 * s, 2), name=name)
        for name, s in zip(names, shares, strict=True)
    ]
    sentences = [
        _("The share of the variance that PC1 rebuilds is {shares}.", shares=clauses(carried)),
        _(
            "The variance of the PC1 scores is the first eigenvalue, {value}.",
            value=numbers.column([model.eigenvalues[0]], 5)[0],
        ),
        n_("Sample {names} is rebuilt worst.", "Samples {names} are rebuilt worst.", len(worst), names=listing(worst))
        if worst
        else "",
    ]
    yield Text(paragraph(sentences))
    if len(shown) < len(model.variables):
        every = context.variable_rows(model, loadings=model.loadings[:, :1])
        shares_rebuilt = fixed_columns(100 * model.communalities(1)[every, None], 2, [_("Share rebuilt (%)")])
        caption = _("The share of each variable's variance that PC1 rebuilds, {scaling}", scaling=scaling)
        yield Table(
            caption, [context.variable_column(every), *shares_rebuilt], context.showing(variables=every), is_detail=True
        )

    marked = np.flatnonzero(np.isin(rows, samples.worst_rebuilt)).tolist()
    note = paragraph([_("Shaded samples are rebuilt worst.") if marked else "", context.showing(rows, shown)])
    columns = [
        context.sample_column(rows, _("Variance"), _("Share rebuilt")),
        Column(_("PC1 score"), [*_with_variance(first, model.eigenvalues[0]), ""]),
    ]
    for index, (name, variance) in enumerate(zip(names, model.variances[shown], strict=True)):
        rebuilt_cells = _with_variance(rebuilt[:, index], variance * shares[index])
        columns.append(Column(name, [*_with_variance(observed[:, index], variance), ""]))
        columns.append(Column(_("from PC1"), [*rebuilt_cells, numbers.percent(100 * shares[index], 2)]))
    caption = _("Values and their reconstruction from PC1, {scaling}", scaling=scaling)
    yield Table(
        caption,
        columns,
        note,
        context.csv("reconstruction_pc1", model),
        2,
        marked,
        paired_from=2,
        unfolded=samples is context.results.samples,
    )

    columns = [context.sample_column(rows)]
    for name, given, back in zip(names, raw.T, part.unscaled(rebuilt).T, strict=True):
        columns += [Column(name, numbers.as_given(given)), Column(_("from PC1"), numbers.column(back, 3))]
    caption = _("The same in the units before scaling, from the {scaling} model", scaling=scaling)
    yield Table(caption, columns, note, marked_rows=marked, paired_from=1, is_detail=True)
    yield _figure(context, samples, shown)


def _with_variance(values: Floats, variance: float) -> list[str]:
    return [*numbers.column(values, 5), *numbers.column([variance], 5)]


def _figure(context: Context[TableFit], samples: Samples, shown: Ints) -> Figure:
    results, model = context.results, samples.model
    rows, part = evenly(results.n, MOST_PLOTTED), model.of_variables(shown)
    observed = part.scaled(results.prepared.values.with_columns(shown).take(rows))
    rebuilt = part.rebuilt(samples.scores.take(rows)[:, :1])
    caption = _(
        "Observed against rebuilt, {scaling}. Points on the line are rebuilt exactly.",
        scaling=terms.scaling(model.scaling),
    )
    return context.figures.draw(
        f"reconstruction_{model.scaling}",
        paragraph([caption, context.showing(rows)]),
        lambda canvas: figures.observed_against_rebuilt(
            canvas, observed, rebuilt, context.variable_names(shown), results.names(rows)
        ),
    )
