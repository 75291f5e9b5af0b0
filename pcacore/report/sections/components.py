"""Components: how much each carries, and how many to keep."""

from collections.abc import Iterator

import numpy as np

from pcacore.eigen.results import Fit
from pcacore.report.blocks import Block, Column, Figure, Table, Text
from pcacore.report.figures import variables as figures
from pcacore.report.sections.context import CUT_ROWS, UNCUT_ROWS, Context, fixed_columns
from pcacore.support.i18n import _, n_, paragraph
from pcacore.wording import numbers, terms


def blocks(context: Context) -> Iterator[Block]:
    results, fit = context.results, context.results.lead
    yield Text(
        _("An eigenvalue is the variance along one component; its contribution is its share of the total."), "guide"
    )
    yield contribution_table(context, fit)
    if fit.samples:
        yield scree(context)
    retained = n_(
        "One component is retained, by {rule}.",
        "{n} components are retained, by {rule}.",
        fit.model.k,
        rule=terms.rule(results.settings.rule),
    )
    if fit.rules.get(str(results.settings.rule)) == 0:
        retained = _(
            "By {rule} no component would be retained; 1 is kept, to show the samples.",
            rule=terms.rule(results.settings.rule),
        )
    yield Text(retained)
    meanings = {
        "auto": _("Autoscaled eigenvalues above the 95th percentile of unrelated variables"),
        "kaiser": _("Eigenvalues above their mean"),
        "85%": _("Enough to reach 85% of the variance"),
        "cv": _("Best at predicting cells that were left out"),
    }
    columns = [
        Column(_("Rule"), [terms.capital(terms.rule(rule)) for rule in fit.rules], numeric=False),
        Column(_("What it keeps"), [meanings[rule] for rule in fit.rules], numeric=False),
        Column(_("Number kept"), [numbers.BLANK if k is None else str(k) for k in fit.rules.values()]),
    ]
    note = _("A dash: the rule needs the samples, or on a large table is worked out only when `components` names it.")
    yield Table(_("What each rule would keep"), columns, note if None in fit.rules.values() else "")
    yield from context.notes("no_structure", "too_few_samples", "fewer_components", "close_eigenvalues")


def contribution_table(context: Context, fit: Fit) -> Table:
    model, total = fit.model, len(fit.model.eigenvalues)
    count = total if total <= UNCUT_ROWS else min(UNCUT_ROWS, max(CUT_ROWS, model.k))
    shares = np.column_stack([model.percent, np.cumsum(model.percent)])[:count]
    columns = [
        Column(_("Component"), terms.components(count), numeric=False),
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
        "" if fit.complete else _("Only the leading {count} were computed.", count=total),
    ]
    caption = _("Eigenvalues and contributions, {scaling}", scaling=terms.scaling(model.scaling))
    return Table(
        caption,
        columns,
        paragraph(notes),
        context.csv("eigenvalues", fit),
        marked_rows=list(range(min(count, model.k))),
        unfolded=fit is context.results.lead,
    )


def scree(context: Context) -> Figure:
    outcome = context.results.outcome
    caption = _("Scree plot.")
    if outcome.noise is not None:
        caption = _("Scree plot. Unrelated variables would exceed the dashed line 1 time in 20.")
    return context.figures.figure(
        "scree",
        caption,
        lambda canvas: figures.scree(canvas, outcome.fits[0], outcome.noise, outcome.autoscaled_eigenvalues),
    )
