"""The rotated components, a part of the section on variables."""

from collections.abc import Iterator

import numpy as np

from pcacore.core.arrays import Floats
from pcacore.core.rotation import Rotation
from pcacore.eigen.results import Fit
from pcacore.report.blocks import Block, Column, Table, Text, in_chapter
from pcacore.report.sections.context import MOST_COMPONENTS, Context, fixed_columns, number_columns
from pcacore.report.sections.equations import rotated_equations
from pcacore.report.sections.loadings import by_component, loading_columns, loading_figure, marks_note
from pcacore.support.i18n import _, paragraph
from pcacore.wording import answer, numbers, terms


def blocks(context: Context[Fit], rotation: Rotation) -> Iterator[Block]:
    """SPSS's tables, each under its name there."""
    results, model = context.results, context.results.model
    names = terms.components(min(model.k, MOST_COMPONENTS), "RC")
    yield Text(_("Rotation by {method}", method=terms.rotation(rotation.method)), "heading")
    yield _contributions(rotation)
    yield from in_chapter("matrices", *_matrices(context, rotation, names))
    rows = context.variable_rows(model, loadings=rotation.pattern[:, : len(names)])
    yield Table(
        _("Rotated score coefficients"),
        [context.variable_column(rows), *number_columns(names, rotation.score_coefficients[rows, : len(names)])],
        paragraph(
            [
                terms.in_spss(_("Component Score Coefficient Matrix")),
                context.showing(variables=rows, components=len(names)),
            ]
        ),
        context.csv("rotated_score_coefficients", model),
        is_detail=True,
        chapter="scores",
    )
    yield from in_chapter("scores", *rotated_equations(results.model, rotation))
    yield loading_figure(context, "rotated_loadings", _("Rotated loadings."), rotation)


def _contributions(rotation: Rotation) -> Table:
    shares = np.column_stack([rotation.percent, rotation.cumulative_percent])
    columns = [
        Column(_("Rotated component"), terms.components(len(shares), "RC"), numeric=False),
        Column(_("Variance"), numbers.column(rotation.variances, 5)),
        *fixed_columns(shares, 2, [_("Contribution (%)"), _("Cumulative contribution (%)")]),
    ]
    spss = terms.in_spss(_("Rotation Sums of Squared Loadings"))
    if not rotation.is_oblique:
        return Table(_("Contributions after rotation"), columns, spss)
    columns.append(Column(_("Sum of squared structure"), numbers.column(rotation.squared_structure, 5)))
    note = _(
        "A variance is the sum of pattern times structure, which splits what correlated components share. "
        "The last column, which counts it for each, is what SPSS reports."
    )
    return Table(_("Contributions after rotation"), columns, note, chapter="extraction")


def _matrices(context: Context[Fit], rotation: Rotation, names: list[str]) -> Iterator[Block]:
    results, model = context.results, context.results.model
    count = len(names)
    rows = by_component(context, context.variable_rows(model, loadings=rotation.pattern[:, :count]), rotation.pattern)

    def of_variables(caption: str, values: Floats, note: str, file: str, landmark: str = "") -> Table:
        columns = [context.variable_column(rows), *loading_columns(context, values[rows, :count], names)]
        note = paragraph([marks_note(context), note, context.showing(variables=rows, components=count)])
        return Table(caption, columns, note, context.csv(file, model), landmark=landmark, unfolded=bool(landmark))

    def of_components(caption: str, stub: list[str], values: Floats, note: str, file: str) -> Table:
        first = Column(_("Component"), stub, numeric=False, is_partial=count < model.k)
        note = paragraph([note, context.showing(components=count)])
        return Table(caption, [first, *fixed_columns(values[:count, :count], 3, names)], note, context.csv(file, model))

    if rotation.is_oblique:
        weights = _("Each variable's regression weights on the components.")
        note = paragraph([weights, terms.in_spss(_("Pattern Matrix"))])
        yield of_variables(_("Pattern matrix"), rotation.pattern, note, "rotated_loadings", _("Rotated loadings"))
        covariances = _("Each scaled variable's covariance with each component; once autoscaled, its correlation.")
        note = paragraph([covariances, terms.in_spss(_("Structure Matrix"))])
        yield of_variables(_("Structure matrix"), rotation.structure, note, "structure")
        note = terms.in_spss(_("Component Correlation Matrix"))
        yield of_components(_("Component correlations"), names, rotation.correlations, note, "component_correlations")
    else:
        caption, note = _("Rotated component matrix"), terms.in_spss(_("Rotated Component Matrix"))
        yield of_variables(caption, rotation.pattern, note, "rotated_loadings", _("Rotated loadings"))
    yield Text(answer.meanings(results, results.solution, range(count)))
    spss = "" if rotation.is_oblique else terms.in_spss(_("Component Transformation Matrix"))
    note = paragraph([_("The loadings times this matrix are the rotated loadings."), spss])
    yield of_components(
        _("Transformation matrix"), terms.components(count), rotation.matrix, note, "transformation_matrix"
    )
