"""Samples: their scores, their groups, and those that stand out."""

from collections.abc import Iterator

import numpy as np

from pcacore.core.diagnostics.permanova import PERMUTATIONS, Permanova
from pcacore.core.model import OUTLIER
from pcacore.eigen.findings import (
    Autocorrelated,
    Dominated,
    ExclusionEffect,
    ExtremeSamples,
    NoLimit,
    Outliers,
    Skewed,
    SmallGroups,
)
from pcacore.eigen.results import Exclusion, Monitoring, SampleAnalysis, TableFit
from pcacore.eigen.samples import Samples
from pcacore.eigen.space import ScoreSpace
from pcacore.report.blocks import Block, Column, Table, Text
from pcacore.report.figures import variables as figures
from pcacore.report.figures.distances import DistancePlots
from pcacore.report.sections import views
from pcacore.report.sections.context import (
    CUT_ROWS,
    MOST_COMPONENTS,
    UNCUT_ROWS,
    Context,
    like_columns,
    number_columns,
    shown_components,
    some_samples,
)
from pcacore.support.i18n import _, paragraph
from pcacore.wording import numbers, reading, terms

MOST_EXPLAINED = 10


def blocks(context: Context[TableFit]) -> Iterator[Block]:
    """The section on fitted samples."""
    results, samples = context.results, context.results.samples
    yield Text(_("A score is a sample's position along a component; samples with like scores are alike."), "guide")
    yield from views.further_figures(context)
    if results.axis is None and samples.scores.p > 1:
        yield views.biplot(context)
    yield score_table(context, samples)
    if samples.model.rotation:
        yield _rotated_scores(context, samples.shown)
    yield from _groups(context, samples)
    if results.permanova:
        yield _permanova(results.permanova)
    yield Text(_("Unusual samples"), "heading")
    yield Text(
        _(
            "T² measures how far a sample lies along the retained components, and Q how much of it they "
            "leave unexplained."
        )
    )
    yield from context.notes(Outliers, Dominated, Skewed, ExtremeSamples, NoLimit, Autocorrelated)
    plots = DistancePlots(context.drawn())
    if samples.limits.q or samples.q[:].any():
        masked = _("An outlier can lie within them, because outliers pull the model their way.")
        caption = paragraph(
            [
                _("T² against Q."),
                limits_sentence(samples),
                masked if samples.has_masked_outliers else "",
                plots.drawn.note,
            ]
        )
        yield context.figures.draw("distances", caption, plots.influence)
    if results.time:
        caption = paragraph([_("Control charts of the fitted samples."), limits_sentence(samples), plots.drawn.note])
        yield context.figures.draw("control_charts", caption, plots.control_charts)
    yield from flagged(context, samples)
    if results.exclusion:
        yield from _exclusion(context, results.exclusion)


def limits_sentence(samples: Samples) -> str:
    """What a figure's dashed lines are."""
    limits = terms.limit_values(samples.limits)
    sentence = _("Dashed lines are the limits at α = {alpha}: {limits}.", alpha=samples.model.alpha, limits=limits)
    return sentence if limits else ""


def score_table(context: Context[SampleAnalysis], samples: Samples) -> Table:
    """The scores, distances and status of all samples, or of the notable ones."""
    results = context.results
    rows = context.sample_rows()
    count = min(6, shown_components(samples.model))
    columns = [
        context.sample_column(rows),
        *number_columns(terms.components(count), samples.scores.take(rows)[:, :count], 5 if count <= 4 else 3),
        *number_columns(["T²", "Q"], np.column_stack([samples.t2[rows], samples.q[rows]]), 3),
        Column(_("Status"), [terms.status(code) for code in samples.status[rows]], numeric=False),
        *(
            Column(name, cells.gather(rows).to_list(), numeric=False)
            for name, cells in list(results.groups.items())[:1]
        ),
    ]
    if results.missing_cells is not None:
        columns.append(Column(_("Missing cells"), [str(count) for count in results.missing_cells[rows]]))
    caption = _("Scores, {scaling}", scaling=terms.scaling(samples.model.scaling))
    marked = np.flatnonzero(samples.status[rows]).tolist()
    return Table(
        caption,
        columns,
        context.showing(rows),
        context.csv("scores", samples.model),
        marked_rows=marked,
        landmark=_("Scores"),
    )


def _rotated_scores(context: Context[TableFit], space: ScoreSpace) -> Table:
    rows, count = context.sample_rows(), min(space.retained, MOST_COMPONENTS)
    columns = number_columns(terms.components(count, space.prefix), space.scores.take(rows)[:, :count])
    note = paragraph(
        [_("Each has variance 1."), terms.in_spss("FAC1_1, FAC2_1, …"), context.showing(rows, components=count)]
    )
    file = context.csv("rotated_scores", context.results.model)
    return Table(_("Rotated scores"), [context.sample_column(rows), *columns], note, file)


def flagged(context: Context[SampleAnalysis], samples: Samples) -> Iterator[Block]:
    """What makes each flagged sample unusual."""
    results, total = context.results, samples.flagged_count
    chosen = samples.flagged if len(samples.flagged) == total else samples.flagged[:MOST_EXPLAINED]
    if not len(chosen):
        return
    lines = [
        (name, terms.status(samples.status[row]), terms.statistic(explanation.by), cause)
        for name, row, explanation in zip(results.names(chosen), chosen, samples.explanations, strict=False)
        for cause in explanation.causes
    ]
    causes = [line[3] for line in lines]
    pairs = [numbers.against(cause.value, cause.expected) for cause in causes]
    columns = [
        *(
            Column(h, [str(line[i]) for line in lines], numeric=False, is_partial=len(chosen) < total)
            for i, h in enumerate((_("Sample"), _("Status"), _("Mainly by")))
        ),
        Column(
            _("Variable"),
            [terms.cause(cause, results.variables) for cause in causes],
            numeric=False,
        ),
        Column(_("Value"), [value for value, _expected in pairs]),
        Column(_("Expected"), [expected for _value, expected in pairs]),
        Column(_("Difference"), [numbers.number(cause.value - cause.expected, 3) for cause in causes]),
        Column("z", numbers.fixed([cause.z for cause in causes], 1)),
        Column(_("Share (%)"), numbers.fixed([100 * cause.share for cause in causes], 0)),
    ]
    expected = _("Expected: under Q, what the sample's other values suggest; under T², the mean.")
    robust = samples.robustly_explained and (samples.status[chosen] == OUTLIER).any()
    note = _("z: standard deviations from the mean. Share: the variable's part in that distance.")
    others = _("An outlier is compared with a fit of the most typical samples.")
    yield Table(
        _("What makes each flagged sample unusual"),
        columns,
        paragraph([expected, note, others if robust else "", some_samples(len(chosen), total)]),
        context.csv("causes") if samples is results.samples else None,
        unfolded=isinstance(results, Monitoring),
        landmark=_("Unusual samples") if samples is results.samples else "",
    )
    axis = results.axis
    if axis is not None:
        relative = samples.model.relative_residuals(results.prepared.values.take(chosen[:3]))
        yield context.figures.draw(
            f"residual_spectra_{samples.model.scaling}",
            _("Where the most unusual spectra depart from the model, in multiples of the usual residual."),
            lambda canvas: figures.curves(canvas, axis, relative, _("Relative residual"), results.names(chosen[:3])),
        )


def _groups(context: Context[SampleAnalysis], samples: Samples) -> Iterator[Block]:
    count = min(6, shown_components(samples.model), samples.shown.scores.p)
    is_rotated = samples.model.rotation is not None
    spread = 1 if is_rotated else samples.model.eigenvalues[0] ** 0.5
    for name, grouping in [item for item in samples.shown.groups.items() if len(item[1].levels) > 1][:5]:
        levels, centroids = grouping.levels[:UNCUT_ROWS], grouping.centroids[:UNCUT_ROWS, :count]
        columns = [
            Column(name, [*levels, "η²"], numeric=False, is_partial=len(levels) < len(grouping.levels)),
            Column(_("Number of samples"), [*(f"{n:,}" for n in grouping.counts[:UNCUT_ROWS]), ""]),
            *(
                Column(column.heading, [*column.cells, f"{effect:.3f}"])
                for column, effect in zip(
                    like_columns(terms.components(count, samples.shown.prefix), centroids, 3, least=spread),
                    grouping.eta_squared,
                    strict=False,
                )
            ),
        ]
        note = _("η² is the share of a component's variance that lies between the groups.")
        if len(levels) < len(grouping.levels):
            note = paragraph([note, _("Showing {shown} of {total:,}.", shown=len(levels), total=len(grouping.levels))])
        yield Table(
            _("Centroids by {group}", group=name),
            columns,
            note,
            None if is_rotated else context.csv("group_centroids", samples.model),
            other_files=[] if is_rotated else context.files("group_eta_squared", samples.model),
            is_detail=True,
            footer_rows=1,
        )
    yield from context.notes(SmallGroups)


def _permanova(tests: dict[str, Permanova]) -> Table:
    columns = [
        Column(_("Grouping"), list(tests), numeric=False),
        Column(_("Number of groups"), [f"{test.levels:,}" for test in tests.values()]),
        Column(_("Number of samples"), [f"{test.n:,}" for test in tests.values()]),
        Column("R²", numbers.fixed([test.r2 for test in tests.values()], 3)),
        Column("F", [numbers.number(test.f, 4) for test in tests.values()]),
        Column("p", numbers.fixed([test.p for test in tests.values()], 3)),
    ]
    note = _(
        "R² is the share of all the variance that lies between the groups. p is from {count} permutations, so it is "
        "never below 0.001, and it is too small where samples are replicates or follow each other in time.",
        count=PERMUTATIONS,
    )
    return Table(_("Do the groups differ? (PERMANOVA)"), columns, note, unfolded=True)


def _exclusion(context: Context[TableFit], effect: Exclusion) -> Iterator[Block]:
    model = context.results.model
    reasons = {
        name: reading.given_reason(aside, name)
        for aside in context.results.set_aside
        if aside.code == "excluded"
        for name in aside.names
    }
    rows = context.results.prepared.excluded_rows
    assert rows is not None
    shown = UNCUT_ROWS if len(rows) <= UNCUT_ROWS else CUT_ROWS
    names = context.results.dataset.samples.gather(rows[:shown]).to_list()
    yield Text(_("Excluded samples"), "heading")
    columns = [
        Column(_("Sample"), names, numeric=False, is_partial=shown < len(rows)),
        Column(_("Reason"), [reasons[name] for name in names], numeric=False),
        *number_columns(["T²", "Q"], np.column_stack([effect.t2, effect.q])[:shown], 3),
    ]
    note = some_samples(shown, len(rows))
    yield Table(_("The excluded samples, projected on the model that leaves them out"), columns, note)
    yield from context.notes(ExclusionEffect)
    if effect.n:
        count = min(len(effect.angles), len(effect.percent), 6)
        measures = [
            _("Number of samples"),
            _("Retained components"),
            *(_("Contribution of PC{i} (%)", i=i + 1) for i in range(count)),
        ]
        columns = [
            Column(_("Measure"), measures, numeric=False),
            Column(
                _("Without them (this report)"),
                [f"{model.n:,}", str(model.k), *numbers.fixed(model.percent[:count], 2)],
            ),
            Column(_("With them"), [f"{effect.n:,}", str(effect.k), *numbers.fixed(effect.percent[:count], 2)]),
            Column(_("Turned by (°)"), ["", "", *numbers.fixed(effect.angles[:count], 1)]),
        ]
        yield Table(_("The results with and without the excluded samples"), columns)
