"""Variables: what each component is made of."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pcacore.core.arrays import Floats
from pcacore.eigen.results import Fit
from pcacore.report.blocks import Block, Column, Figure, Table, Text
from pcacore.report.figures import variables as figures
from pcacore.report.figures.samples import component_label
from pcacore.report.sections.context import (
    MOST_COMPONENTS,
    Context,
    correlation_columns,
    fixed_columns,
    number_columns,
    shown_components,
)
from pcacore.report.sections.equations import equations
from pcacore.support.i18n import _, paragraph
from pcacore.wording import answer, numbers, terms

STRONG_LOADING = 0.6


def blocks(context: Context) -> Iterator[Block]:
    results, fit = context.results, context.results.lead
    model, rows, count = fit.model, context.variable_rows(fit), shown_components(fit)
    k, names, note = min(model.k, MOST_COMPONENTS), context.variable_column(rows), context.showing(variables=rows)
    yield Text(
        _("Each component is a weighted sum of the variables; the larger a weight, the more it matters."), "guide"
    )
    yield eigenvector_table(context, fit)
    yield from equations(model, leads=True)
    yield Text(_("Loadings"), "heading")
    if fit.rules["auto"] != 0:
        yield Text(paragraph(answer.theme(results, f"PC{i + 1}", theme) for i, theme in enumerate(fit.themes)))
    communality = Column(_("Communality"), numbers.fixed(model.communalities(model.k)[rows], 3))
    explained = _(
        "A loading is the eigenvector's element times √λ. A communality is the share of a variable's variance "
        "that the retained components rebuild."
    )
    columns = [names, *_loading_columns(fit, model.loadings[rows, :count], "PC"), communality]
    yield Table(
        _("Loadings (component matrix) and communalities"),
        columns,
        paragraph([explained, _bold_note(fit), note]),
        context.csv("loadings", fit),
    )
    titles = [component_label(fit, index) for index in range(min(4, max(2, model.k), model.loadings.shape[1]))]
    yield _loading_figure(context, "loadings", _("Loadings."), model.loadings, titles)
    columns = [names, *fixed_columns(100 * model.eigenvectors[rows, :count] ** 2, 2)]
    yield Table(
        _("Each variable's contribution to each component (%)"), columns, note, context.csv("contributions", fit)
    )
    columns = [names, *number_columns(terms.components(k), model.score_coefficients[rows, :k])]
    explained = _("These weights give scores of variance 1, as SPSS saves them.")
    yield Table(_("Score coefficients"), columns, paragraph([explained, note]), context.csv("score_coefficients", fit))
    yield from context.notes("nothing_to_rotate")
    if fit.rotation is not None:
        yield from _rotation(context, fit, fit.rotation)
    if fit.samples and (extra := fit.samples.supplementary):
        columns = [
            Column(_("Variable"), list(extra), numeric=False),
            *fixed_columns(np.array(list(extra.values()))[:, :count], 4),
        ]
        note = _("These variables took no part in the fit.")
        yield Table(_("Correlations of the supplementary variables"), columns, note, context.csv("supplementary", fit))


def eigenvector_table(context: Context, fit: Fit) -> Table:
    rows = context.variable_rows(fit)
    columns = [context.variable_column(rows), *fixed_columns(fit.model.eigenvectors[rows, : shown_components(fit)], 5)]
    signs = _("Signs are arbitrary: other software may reverse a whole column. Here its largest element is positive.")
    if context.results.outcome.ranking:
        signs = _(
            "Signs are arbitrary. For the ranking, each column is turned so that better values raise its "
            "score on the whole."
        )
    caption = _("Eigenvectors, {scaling}", scaling=terms.scaling(fit.model.scaling))
    return Table(
        caption, columns, paragraph([signs, context.showing(variables=rows)]), context.csv("eigenvectors", fit)
    )


def _loading_columns(fit: Fit, loadings: Floats, prefix: str) -> list[Column]:
    headings = terms.components(loadings.shape[1], prefix)
    if fit.model.scaling != "autoscale":
        return number_columns(headings, loadings)
    columns = correlation_columns(loadings, 3, headings)
    return [
        replace(c, marked=np.flatnonzero(np.abs(v).round(3) >= STRONG_LOADING).tolist())
        for c, v in zip(columns, loadings.T, strict=True)
    ]


def _bold_note(fit: Fit) -> str:
    return _("Bold: {size} or more in size.", size=STRONG_LOADING) if fit.model.scaling == "autoscale" else ""


def _loading_figure(context: Context, name: str, caption: str, loadings: Floats, titles: list[str]) -> Figure:
    if (axis := context.results.axis) is not None:
        curves = loadings.T[: len(titles)]
        return context.figures.figure(
            name, caption, lambda canvas: figures.curves(canvas, axis, curves, _("Loading"), titles)
        )
    caption = paragraph([caption, _("Variables that point the same way rise together.")])
    return context.figures.figure(
        name, caption, lambda canvas: figures.loading_plot(canvas, loadings, context.results.variables, titles)
    )


def _rotation(context: Context, fit: Fit, rotation: Floats) -> Iterator[Block]:
    model, rows = fit.model, context.variable_rows(fit)
    rotated, names = model.loadings[:, : model.k] @ rotation, terms.components(model.k, "RC")
    variances = (rotated**2).sum(axis=0)
    shares = 100 * variances / model.total_variance
    yield Text(_("Varimax rotation"), "heading")
    yield Text(
        paragraph(answer.theme(context.results, n, theme) for n, theme in zip(names, fit.rotated_themes, strict=False))
    )
    columns = [
        Column(_("Rotated component"), names, numeric=False),
        Column(_("Variance"), numbers.column(variances, 5)),
        *fixed_columns(
            np.column_stack([shares, shares.cumsum()]), 2, [_("Contribution (%)"), _("Cumulative contribution (%)")]
        ),
    ]
    yield Table(_("Contributions after rotation"), columns)
    note = context.showing(variables=rows)
    columns = [context.variable_column(rows), *_loading_columns(fit, rotated[rows, :MOST_COMPONENTS], "RC")]
    yield Table(
        _("Rotated loadings (rotated component matrix)"),
        columns,
        paragraph([_bold_note(fit), note]),
        context.csv("rotated_loadings", fit),
    )
    score_coefficients = (model.score_coefficients[rows, : model.k] @ rotation)[:, :MOST_COMPONENTS]
    columns = [context.variable_column(rows), *number_columns(names[:MOST_COMPONENTS], score_coefficients)]
    yield Table(_("Rotated score coefficients"), columns, note, context.csv("rotated_score_coefficients", fit))
    titles = [f"{name} ({numbers.percent(share)})" for name, share in zip(names[:4], shares, strict=False)]
    yield _loading_figure(context, "rotated_loadings", _("Rotated loadings."), rotated, titles)
