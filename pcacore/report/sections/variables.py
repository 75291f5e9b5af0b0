"""Variables: what each component is made of."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pcacore.core.arrays import Ints
from pcacore.core.model import Model
from pcacore.eigen.findings import NothingToRotate
from pcacore.eigen.results import Fit, TableFit
from pcacore.report.blocks import Block, Chapter, Column, Table, Text
from pcacore.report.sections import rotation
from pcacore.report.sections.context import (
    MOST_COMPONENTS,
    Context,
    fixed_columns,
    number_columns,
    shown_components,
)
from pcacore.report.sections.equations import equations
from pcacore.report.sections.loadings import by_component, loading_columns, loading_figure, marks_note
from pcacore.support.i18n import _, paragraph
from pcacore.wording import answer, terms


def blocks(context: Context[Fit]) -> Iterator[Block]:
    """The section on variables."""
    results, model = context.results, context.results.model
    rows = context.variable_rows(model)
    count = shown_components(model)
    k = min(model.k, MOST_COMPONENTS)
    names = context.variable_column(rows)
    note = context.showing(variables=rows, components=k)
    yield Text(
        _("Each component is a weighted sum of the variables; the larger a weight, the more it matters."), "guide"
    )
    # After a rotation, a thesis gives the rotated components' scores instead.
    scores: Chapter | None = None if model.rotation else "scores"
    yield replace(eigenvector_table(context, model), only_in="html")
    yield from (replace(block, only_in="html") for block in equations(model, leads=True))
    yield Text(_("Loadings"), "heading")
    yield from _component_matrix(context, rows)
    yield loading_figure(context, "loadings", _("Loadings."), None)
    columns = [names, *fixed_columns(model.contributions[rows, :count], 2)]
    yield Table(
        _("Each variable's contribution to each component (%)"),
        columns,
        note,
        context.csv("contributions", model),
        unfolded=True,
    )
    columns = [names, *number_columns(terms.components(k), model.score_coefficients[rows, :k])]
    explained = _("These weights give scores of variance 1, as SPSS saves them.")
    spss = "" if model.rotation else terms.in_spss(_("Component Score Coefficient Matrix"))
    yield Table(
        _("Score coefficients"),
        columns,
        paragraph([explained, spss, note]),
        context.csv("score_coefficients", model),
        is_detail=True,
        chapter=scores,
    )
    yield replace(eigenvector_table(context, model, k), only_in="docx", chapter=scores)
    yield from (replace(block, only_in="docx", chapter=scores) for block in equations(model, leads=True, most=k))
    yield from context.notes(NothingToRotate)
    if model.rotation:
        yield from rotation.blocks(context, model.rotation)
    if isinstance(results, TableFit) and results.samples.shown.supplementary:
        space = results.samples.shown
        extra, count = space.supplementary, min(count, space.scores.p)
        columns = [
            Column(_("Variable"), list(extra), numeric=False),
            *fixed_columns(np.array(list(extra.values()))[:, :count], 4, terms.components(count, space.prefix)),
        ]
        note = _("These variables took no part in the fit.")
        yield Table(
            _("Correlations of the supplementary variables"),
            columns,
            note,
            None if model.rotation else context.csv("supplementary", model),
        )


def _component_matrix(context: Context[Fit], rows: Ints) -> Iterator[Block]:
    results, model = context.results, context.results.model
    count = shown_components(model)
    rows = by_component(context, rows, model.loadings[:, : model.k])
    notes = [
        _("A loading is the eigenvector's element times √λ."),
        marks_note(context),
        terms.in_spss(_("Component Matrix")),
        context.showing(variables=rows, components=count),
    ]
    columns = loading_columns(context, model.loadings[rows, :count], terms.components(count))
    table = Table(
        _("Loadings (component matrix)"),
        [context.variable_column(rows), *columns],
        paragraph(notes),
        context.csv("loadings", model),
        unfolded=True,
        landmark=_("Loadings"),
    )
    meanings = answer.meanings(results, results.solution, range(min(max(2, model.k), MOST_COMPONENTS)), rotated=False)
    yield replace(table, columns=table.columns[: 1 + model.k], only_in="docx", chapter="matrices")
    yield Text(meanings, chapter=None if model.rotation else "matrices")
    yield replace(table, only_in="html")


def eigenvector_table(context: Context[Fit], model: Model, count: int | None = None) -> Table:
    """The eigenvectors, with the rule for their signs."""
    rows = context.variable_rows(model)
    vectors = model.eigenvectors[rows, : count or shown_components(model)]
    columns = [context.variable_column(rows), *fixed_columns(vectors, 5)]
    signs = _("Signs are arbitrary: other software may reverse a whole column. Here its largest element is positive.")
    if context.results.settings.ranking:
        signs = _(
            "Signs are arbitrary. For the ranking, each column is turned so that better values raise its "
            "score on the whole."
        )
    caption = _("Eigenvectors, {scaling}", scaling=terms.scaling(model.scaling))
    return Table(
        caption,
        columns,
        paragraph(
            [
                signs,
                context.showing(
                    variables=rows, components=vectors.shape[1] if model is context.results.model else None
                ),
            ]
        ),
        context.csv("eigenvectors", model),
        is_detail=True,
    )
