"""Centred or autoscaled? The models side by side."""

from collections.abc import Iterator

from pcacore.core.arrays import largest
from pcacore.core.model import EXTREME, OUTLIER, Model
from pcacore.eigen.findings import DominantVariable
from pcacore.eigen.results import Fit, TableFit
from pcacore.report.blocks import Block, Column, Table, Text
from pcacore.report.sections import components, variables, views
from pcacore.report.sections.context import Context
from pcacore.report.sections.equations import equations
from pcacore.support.i18n import _, paragraph
from pcacore.wording import numbers, terms

ALIKE = 0.95


def blocks(context: Context[Fit]) -> Iterator[Block]:
    """The section on scalings; empty if there is only one."""
    results = context.results
    if len(results.models) == 1:
        return
    yield Text(
        _("Centring lets the variables with large numbers weigh more; autoscaling gives all the same weight."), "guide"
    )
    rows = [_describe(model) for model in results.models]
    if isinstance(results, TableFit):
        others = zip(results.models[1:], results.likeness[1:], strict=True)
        yield Text(paragraph(_verdict(results.model, other, likeness) for other, likeness in others))
        for row, seen in zip(rows, results.by_scaling, strict=True):
            row[_("Extreme samples")] = f"{seen.status_counts[EXTREME]:,}"
            row[_("Outliers")] = f"{seen.status_counts[OUTLIER]:,}"
    yield from context.notes(DominantVariable)
    columns = [
        Column(terms.capital(terms.scaling(model.scaling)), list(row.values()))
        for model, row in zip(results.models, rows, strict=True)
    ]
    yield Table(_("The models side by side"), [Column(_("Measure"), list(rows[0]), numeric=False), *columns])
    for index, model in enumerate(results.models[1:], 1):
        yield Text(terms.capital(terms.scaling(model.scaling)), "heading")
        yield components.contribution_table(context, results.solutions[index])
        yield variables.eigenvector_table(context, model)
        yield from equations(model, leads=False)
        if isinstance(results, TableFit):
            yield views.first_figure(Context(results, context.figures), results.by_scaling[index])


def _verdict(lead: Model, other: Model, likeness: float) -> str:
    values = {"first": terms.scaling(lead.scaling), "second": terms.scaling(other.scaling), "r": likeness}
    shift = abs(lead.percent[0] - other.percent[0])
    if likeness < ALIKE:
        verdict = _(
            "The choice matters: the {first} and {second} PC1 order the samples differently (|r| = {r:.2f}).", **values
        )
    elif shift > 10:
        verdict = _(
            "The {first} and {second} PC1 order the samples alike (|r| = {r:.2f}), but carry different "
            "shares of the variance.",
            **values,
        )
    else:
        verdict = _(
            "The choice hardly matters: the {first} and {second} PC1 order the samples alike (|r| = {r:.2f}).", **values
        )
    return verdict


def _describe(model: Model) -> dict[str, str]:
    top = int(largest(model.contributions[:, 0], 1)[0])
    return {
        _("Retained components"): str(model.k),
        _("Variance retained"): numbers.percent(model.retained_percent),
        _("First eigenvalue"): numbers.number(model.eigenvalues[0], 6),
        _("Contribution of PC1"): numbers.percent(model.percent[0]),
        _("Heaviest variable in PC1"): model.variables[top],
        _("Its share of PC1"): numbers.percent(model.contributions[top, 0]),
    }
