"""The composite ranking, a part of the section on samples."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pcacore.core.arrays import Ints
from pcacore.core.ranking import RESAMPLES, Ranking
from pcacore.eigen.findings import RankingUnstable
from pcacore.eigen.results import TableFit
from pcacore.report.blocks import Block, Column, Table, Text
from pcacore.report.figures.ranks import rank_plot
from pcacore.report.sections.context import CUT_ROWS, UNCUT_ROWS, Context
from pcacore.report.sections.equations import linear_formula
from pcacore.support.i18n import _, paragraph
from pcacore.wording import numbers, terms

MOST_PLOTTED = 40


def blocks(context: Context[TableFit], ranking: Ranking) -> Iterator[Block]:
    """The composite score's formula, the ranks and the net weights."""
    results, rotated = context.results, context.results.model.rotation is not None
    yield Text(_("Ranking"), "heading")
    if rotated:
        yield Text(
            _("The composite score F weights each standardised rotated score by its share of the retained variance:")
        )
    else:
        yield Text(_("The composite score F weights each component's score by its share of the retained variance:"))
    weights = ranking.component_weights
    yield linear_formula("F", weights, terms.components(len(weights), "RC" if rotated else "PC"))
    yield from context.notes(RankingUnstable)
    order = np.argsort(ranking.rank, kind="stable")
    if len(order) <= UNCUT_ROWS:
        yield _table(context, ranking, order)
    else:
        yield replace(_table(context, ranking, order[:CUT_ROWS]), only_in="html")
        if "docx" in results.settings.export:
            yield replace(_table(context, ranking, order), only_in="docx")
    ranks = _("The first {count} ranks.", count=MOST_PLOTTED) if len(order) > MOST_PLOTTED else _("The ranks.")
    caption = paragraph([ranks, _("Where ranges overlap, the order is uncertain.")])
    yield context.figures.draw("ranking", caption, lambda canvas: rank_plot(canvas, results, ranking, MOST_PLOTTED))
    rows = context.variable_rows(results.model)
    columns = [
        context.variable_column(rows),
        Column(
            _("Better when"), [_("higher") if d > 0 else _("lower") for d in ranking.directions[rows]], numeric=False
        ),
        Column(_("Net weight"), numbers.column(ranking.net_weights[rows])),
    ]
    note = _("What F gains when the scaled variable rises by 1. Where lower is better, it should be negative.")
    yield Table(
        _("Each variable's net weight in the composite score"),
        columns,
        paragraph([note, context.showing(variables=rows)]),
    )


def _table(context: Context[TableFit], ranking: Ranking, rows: Ints) -> Table:
    columns = [
        context.sample_column(rows),
        Column(_("Composite score"), numbers.column(ranking.score[rows])),
        Column(_("Rank"), [str(rank) for rank in ranking.rank[rows]]),
        Column(_("95% range"), [f"{ranking.rank_low[row]}–{ranking.rank_high[row]}" for row in rows]),
    ]
    note = _("The ranges come from {count} bootstrap resamples of the samples.", count=RESAMPLES)
    return Table(
        _("Composite ranking"),
        columns,
        paragraph([note, context.showing(rows)]),
        context.csv("ranking"),
        unfolded=True,
        landmark=_("Ranking"),
    )
