"""Components: how much each carries, and how many to keep."""

from collections.abc import Iterator

import numpy as np

from pcacore.core.count.cross_validation import MOST_VALIDATED
from pcacore.eigen.findings import CloseEigenvalues, FewerComponents, NoStructure, TooFewSamples
from pcacore.eigen.results import Fit, Solution, TableFit
from pcacore.report.blocks import Block, Column, Figure, Table, Text
from pcacore.report.figures import variables as figures
from pcacore.report.sections.context import CUT_ROWS, UNCUT_ROWS, Context, fixed_columns
from pcacore.support.i18n import _, n_, paragraph
from pcacore.wording import numbers, terms


def blocks(context: Context[Fit]) -> Iterator[Block]:
    """The section on components."""
    results, solution = context.results, context.results.solution
    yield Text(
        _("An eigenvalue is the variance along one component; its contribution is its share of the total."), "guide"
    )
    yield contribution_table(context, solution)
    if isinstance(results, TableFit):
        yield scree(context)
    retained = n_(
        "One component is retained, by {rule}.",
        "{n} components are retained, by {rule}.",
        solution.model.k,
        rule=terms.rule(results.settings.rule),
    )
    if solution.counts_by_rule.get(str(results.settings.rule)) == 0:
        retained = _(
            "By {rule} no component would be retained; 1 is kept, to show the samples.",
            rule=terms.rule(results.settings.rule),
        )
    yield Text(retained)
    meanings = {
        "auto": _("Autoscaled eigenvalues above the 95th percentile of unrelated variables"),
        "kaiser": _("Eigenvalues above their mean"),
        "85%": _("Enough to reach 85% of the variance"),
        "cv": _("Best at predicting cells that were left out, of up to {most}", most=MOST_VALIDATED),
    }
    columns = [
        Column(_("Rule"), [terms.capital(terms.rule(rule)) for rule in solution.counts_by_rule], numeric=False),
        Column(_("What it keeps"), [meanings[rule] for rule in solution.counts_by_rule], numeric=False),
        Column(_("Number kept"), [numbers.BLANK if k is None else str(k) for k in solution.counts_by_rule.values()]),
    ]
    note = _("A dash: the rule needs the samples, or on a large table is worked out only when `components` names it.")
    yield Table(
        _("What each rule would keep"),
        columns,
        note if None in solution.counts_by_rule.values() else "",
        is_detail=True,
    )
    yield from context.notes(NoStructure, TooFewSamples, FewerComponents, CloseEigenvalues)


def contribution_table(context: Context[Fit], solution: Solution) -> Table:
    """The eigenvalues, with their contributions and cumulative contributions."""
    model = solution.model
    leads = solution is context.results.solution
    total = len(solution.model.eigenvalues)
    count = total if total <= UNCUT_ROWS else min(UNCUT_ROWS, max(CUT_ROWS, model.k))
    shares = np.column_stack([model.percent, model.cumulative_percent])[:count]
    columns = [
        Column(_("Component"), terms.components(count), numeric=False, is_partial=count < total),
        Column(_("Eigenvalue"), numbers.column(model.eigenvalues[:count], 5, mixed=True)),
        *fixed_columns(shares, 2, [_("Contribution (%)"), _("Cumulative contribution (%)")]),
    ]
    notes = [
        _(
            "Shaded components are retained. The total variance is {total}.",
            total=numbers.number(model.total_variance, 8),
        ),
        _("Showing {shown} of {total:,} components.", shown=count, total=total) if count < total else "",
        "" if shares[-1, 0] else _("A zero may be an eigenvalue that is lost in rounding beside the first."),
        "" if solution.is_complete else _("Only the leading {count} were computed.", count=total),
    ]
    if isinstance(context.results, TableFit) and leads:
        cells = ["< 0" if share < 0 else f"{100 * share:.2f}" for share in context.results.q2[:count]]
        columns.append(Column(_("Cumulative Q² (%)"), cells + [""] * (count - len(cells))))
        notes.append(_("Q² is the share that they predict of values left out; it stops rising where they fit noise."))
    caption = _("Eigenvalues and contributions, {scaling}", scaling=terms.scaling(model.scaling))
    return Table(
        caption,
        columns,
        paragraph(notes),
        context.csv("eigenvalues", model),
        marked_rows=list(range(min(count, model.k))),
        unfolded=leads,
        landmark=_("Variance table") if leads else "",
        other_files=["results.json"] if len(columns) > 4 else [],
    )


def scree(context: Context[Fit]) -> Figure:
    """The eigenvalues against those of chance."""
    results = context.results
    caption = _("Scree plot.")
    if results.scree:
        caption = _("Scree plot. Unrelated variables would exceed the dashed line 1 time in 20.")
    return context.figures.draw(
        "scree",
        caption,
        lambda canvas: figures.scree(canvas, results.model, results.scree),
    )
