"""Components: how much each carries, and how many to keep."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

import numpy as np

from pcacore.core.count.cross_validation import MOST_VALIDATED
from pcacore.core.diagnostics.adequacy import LOW_KMO
from pcacore.core.model import Model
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
    communalities = _communalities(context)
    yield replace(communalities, only_in="docx")
    yield _total_variance(solution.model)
    if isinstance(results, TableFit):
        yield scree(context)
    retained = n_(
        "One component is retained, by {rule}.",
        "{n} components are retained, by {rule}.",
        solution.model.k,
        rule=terms.rule(results.settings.rule),
    )
    if results.rule_keeps_none:
        retained = _(
            "By {rule} no component would be retained; 1 is kept, to show the samples.",
            rule=terms.rule(results.settings.rule),
        )
    yield Text(retained, chapter="extraction")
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
    yield replace(communalities, only_in="html")
    yield from context.notes(NoStructure, TooFewSamples, FewerComponents, CloseEigenvalues)


def contribution_table(context: Context[Fit], solution: Solution) -> Table:
    """The eigenvalues, with their contributions and cumulative contributions."""
    model = solution.model
    leads = solution is context.results.solution
    total, count = len(model.eigenvalues), _listed(model)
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
        known = takewhile(np.isfinite, context.results.q2[:count])  # a fold may have had fewer components
        cells = ["< 0" if share < 0 else f"{100 * share:.2f}" for share in known]
        columns.append(Column(_("Cumulative Q² (%)"), cells + [""] * (count - len(cells))))
        notes.append(_("Q² is the share that they predict of values left out; it stops rising where they fit noise."))
    notes.append(terms.in_spss(_("Total Variance Explained")) if leads else "")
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


def _communalities(context: Context[Fit]) -> Table:
    model, adequacy = context.results.model, context.results.adequacy
    rows = context.variable_rows(model)
    columns = [
        context.variable_column(rows),
        Column(_("Communality"), numbers.fixed(model.communalities(model.k)[rows], 3)),
    ]
    notes = [_("A communality is the share of a variable's variance that the retained components rebuild.")]
    spss = _("Communalities")
    if adequacy and adequacy.kmo is not None:
        columns.append(Column("MSA", numbers.fixed(adequacy.kmo_by_variable[rows], 3)))
        notes.append(_("MSA is the variable's own KMO; below {least} it shares little with the rest.", least=LOW_KMO))
        spss = _("Communalities, and the diagonal of the Anti-image Correlation matrix")
    return Table(
        _("Communalities"),
        columns,
        paragraph([*notes, terms.in_spss(spss), context.showing(variables=rows)]),
        context.csv("communalities", model),
        other_files=["results.json"] if columns[2:] else [],
        chapter="extraction",
    )


def _listed(model: Model) -> int:
    total = len(model.eigenvalues)
    return total if total <= UNCUT_ROWS else min(UNCUT_ROWS, max(CUT_ROWS, model.k))


def _total_variance(model: Model) -> Table:
    """Before extraction, after it, and after rotation, in one table as theses print it."""
    count, rotation = _listed(model), model.rotation
    initial = [model.eigenvalues, model.percent, model.cumulative_percent]
    stages = {_("Initial eigenvalues"): initial, _("Extraction sums of squares"): [one[: model.k] for one in initial]}
    notes = [_("Extraction method: principal component analysis.")]
    if count < len(model.eigenvalues):
        notes.append(_("Showing {shown} of {total:,} components.", shown=count, total=len(model.eigenvalues)))
    if rotation and rotation.is_oblique:
        stages[_("Rotation")] = [rotation.squared_structure]
        notes.append(_("After an oblique rotation the sums of squares overlap, and cannot be added."))
    elif rotation:
        stages[_("Rotation sums of squares")] = [rotation.variances, rotation.percent, rotation.cumulative_percent]
    columns = [Column(_("PC"), [str(number + 1) for number in range(count)], numeric=False)]
    for over, stage in stages.items():
        for heading, values in zip((_("Total"), _("% of variance"), _("Cumul. %")), stage, strict=False):
            cells = numbers.column(values[:count], 3) if values is stage[0] else numbers.fixed(values[:count], 3)
            columns.append(Column(heading, cells + [""] * (count - len(cells)), over=over))
    return Table(_("Total variance explained"), columns, paragraph(notes), only_in="docx", chapter="extraction")


def scree(context: Context[Fit]) -> Figure:
    """The eigenvalues against those of chance."""
    results = context.results
    caption = _("Scree plot.")
    if results.scree:
        caption = _("Scree plot. Unrelated variables would exceed the dashed line 1 time in 20.")
    figure = context.figures.draw("scree", caption, lambda canvas: figures.scree(canvas, results.model, results.scree))
    return replace(figure, chapter="extraction")
