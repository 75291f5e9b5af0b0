"""Ranking: the composite score, each variable's weight in it, and the ranks."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pcacore.core.arrays import Ints
from pcacore.core.ranking import RESAMPLES, Ranking
from pcacore.eigen.findings import ComponentFlips, RankingUnstable
from pcacore.eigen.panel import Panel
from pcacore.eigen.results import TableFit
from pcacore.report.blocks import Block, Column, Table, Text, in_chapter
from pcacore.report.figures.ranks import MOST_COURSES, course_plot, rank_plot
from pcacore.report.sections.context import CUT_ROWS, UNCUT_ROWS, Context, number_columns
from pcacore.report.sections.equations import linear_formula
from pcacore.support.i18n import _, paragraph
from pcacore.wording import numbers, terms

MOST_PLOTTED = 40
MOST_TABULATED_PERIODS = 30


def blocks(context: Context[TableFit]) -> Iterator[Block]:
    """The section on the ranking; empty without one."""
    results, ranking = context.results, context.results.ranking
    if ranking is None:
        return
    panel = results.ranks_within and results.ranks_within.panel
    yield from in_chapter(
        "ranking",
        Text(_("The composite score F is a weighted sum of the components:")),
        composite_formula(results, ranking),
        Text(formula_terms(results)),
        *context.notes(RankingUnstable, ComponentFlips),
        _indicator_weights(context, ranking),
        *(_panel(context, panel) if panel else ()),
    )
    order = np.argsort(ranking.rank, kind="stable")
    yield replace(_ranks(context, ranking, order if len(order) <= UNCUT_ROWS else order[:CUT_ROWS]), only_in="html")
    if "docx" in results.settings.export:
        # A thesis prints a panel by unit and period, and leaves the long list to its appendix.
        yield replace(_ranks(context, ranking, order), only_in="docx", chapter=None if panel else "ranking")
    ranks = _("The first {count} ranks.", count=MOST_PLOTTED) if len(order) > MOST_PLOTTED else _("The ranks.")
    caption = paragraph([ranks, _("Where ranges overlap, the order is uncertain.")])
    yield context.figures.draw("ranking", caption, lambda canvas: rank_plot(canvas, results, ranking, MOST_PLOTTED))


def composite_formula(results: TableFit, ranking: Ranking) -> Text:
    """F, from the components' scores."""
    weights = ranking.component_weights
    return linear_formula("F", weights, terms.components(len(weights), results.samples.shown.prefix))


def formula_terms(results: TableFit) -> str:
    """What the formula's scores and weights are."""
    scores = _("PC1 and the others are the component scores, whose variances are their eigenvalues.")
    if results.model.rotation:
        scores = _("RC1 and the others are the rotated scores, each of variance 1.")
    weights = _(
        "Each weight is the component's contribution divided by their sum, {share}.",
        share=numbers.percent(results.model.retained_percent, 2),
    )
    if results.settings.ranking and results.settings.ranking.weights == "total":
        weights = _("Each weight is the component's contribution to the total variance.")
    return paragraph([scores, weights])


def _indicator_weights(context: Context[TableFit], ranking: Ranking) -> Table:
    rows = context.variable_rows(context.results.model)
    better = [
        _("higher is better") if direction > 0 else _("lower is better") for direction in ranking.directions[rows]
    ]
    columns = [
        context.variable_column(rows),
        Column(_("Direction"), better, numeric=False),
        Column(_("Coefficient in F"), numbers.column(ranking.net_weights[rows])),
        Column(_("Weight (%)"), numbers.fixed(ranking.indicator_weights[rows], 2)),
    ]
    note = _(
        "A coefficient is what F gains when the scaled variable rises by 1. A weight is the coefficient, reversed "
        "where lower is better, as a share of all of them."
    )
    note = paragraph([note, context.showing(variables=rows)])
    return Table(_("Indicator weights"), columns, note, context.csv("indicator_weights"), unfolded=True)


def _ranks(context: Context[TableFit], ranking: Ranking, rows: Ints) -> Table:
    space, within = context.results.samples.shown, context.results.ranks_within
    scores = space.scores.take(rows)[:, : space.retained]
    columns = [
        context.sample_column(rows),
        Column(_("Rank"), [str(rank) for rank in ranking.rank[rows]]),
        Column(_("95% range"), [f"{ranking.rank_low[row]}–{ranking.rank_high[row]}" for row in rows]),
        Column(_("Composite score"), numbers.column(ranking.score[rows])),
        Column(_("From 0 to 100"), numbers.fixed(ranking.score_100[rows], 2)),
        *number_columns(terms.components(space.retained, space.prefix), scores),
    ]
    if within:
        cells = within.rank.gather(rows).cast(str).fill_null(numbers.BLANK).to_list()
        columns.insert(3, Column(_("Rank within {by}", by=within.by), cells))
    notes = [
        _("The ranges come from {count} bootstrap resamples of the samples.", count=RESAMPLES),
        _("From 0 to 100 is 100 (F - least F) / (greatest F - least F)."),
        context.showing(rows),
    ]
    return Table(
        _("Composite ranking"),
        columns,
        paragraph(notes),
        context.csv("ranking"),
        unfolded=True,
        landmark=_("Composite ranking"),
        other_files=context.files("rotated_scores" if space.prefix == "RC" else "scores", context.results.model),
    )


def _panel(context: Context[TableFit], panel: Panel) -> Iterator[Block]:
    by = context.results.ranks_within.by if context.results.ranks_within else ""
    if len(panel.periods) <= MOST_TABULATED_PERIODS:
        total = len(panel.units)
        yield replace(_panel_table(context, panel, by, total if total <= UNCUT_ROWS else CUT_ROWS), only_in="html")
        if "docx" in context.results.settings.export:
            yield replace(_panel_table(context, panel, by, total), only_in="docx")
    named = _("Only the {count} with the highest means are named.", count=MOST_COURSES)
    caption = paragraph([_("The course of the composite scores."), named if panel.units[MOST_COURSES:] else ""])
    yield context.figures.draw("ranking_course", caption, lambda canvas: course_plot(canvas, panel, by))


def _panel_table(context: Context[TableFit], panel: Panel, by: str, count: int) -> Table:
    columns = [Column(panel.unit_heading, panel.units[:count], numeric=False, is_partial=count < len(panel.units))]
    periods = zip(panel.periods, panel.scores.T, panel.ranks.T, strict=True)
    for over, scores, ranks in [*periods, (_("Mean"), panel.mean, panel.mean_ranks)]:
        columns.append(Column(_("score"), numbers.column(scores[:count], 3), over=over))
        columns.append(Column(_("rank"), numbers.fixed(ranks[:count], 0), over=over))
    shown = _("Showing {shown} of {total:,}.", shown=count, total=len(panel.units)) if columns[0].is_partial else ""
    return Table(
        _("Composite scores and ranks by {unit} and {by}", unit=panel.unit_heading, by=by),
        columns,
        paragraph([_("One model gives all the scores, so they compare across {by}.", by=by), shown]),
        context.csv("panel_scores"),
        paired_from=1,
        unfolded=True,
        other_files=list(filter(None, [context.csv("panel_ranks")])),
    )
