"""The sections that only a monitoring report has."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from pcacore.core.arrays import Floats, largest
from pcacore.core.limits.formulas import OUTLIER_ALPHA
from pcacore.eigen.findings import NoLimit, OtherScalingAlarms
from pcacore.eigen.results import Monitoring
from pcacore.report.blocks import Block, Figure, Text
from pcacore.report.figures import variables as figures
from pcacore.report.figures.distances import DistancePlots
from pcacore.report.sections import samples, views
from pcacore.report.sections.context import Context
from pcacore.support.i18n import _, paragraph
from pcacore.wording import terms

MOST_BARS = 10


def control_charts(context: Context[Monitoring]) -> Figure:
    """The lead figure of a monitoring report."""
    results = context.results
    outer = terms.limit_values(results.model.new_outlier_limits)
    sentences = [
        _("Control charts."),
        samples.limits_sentence(results.samples),
        _("Dotted lines are those at {alpha}: {limits}.", alpha=OUTLIER_ALPHA, limits=outer) if outer else "",
        _("The upright line marks {name}, where the alarms set in.", name=results.onset.name) if results.onset else "",
        context.drawn().note,
    ]
    return context.figures.draw("control_charts", paragraph(sentences), DistancePlots(context.drawn()).control_charts)


def alarms(context: Context[Monitoring]) -> Iterator[Block]:
    """The section on what is behind the alarms; empty if there are none."""
    results, profile = context.results, context.results.alarm_profile
    seconded = {finding.scaling for finding in results.found(OtherScalingAlarms)}
    if profile is None and not seconded and not results.prepared.departures:
        return
    yield Text(
        _("A Q alarm means that a sample breaks the usual relations; a T² alarm, that it follows them too far."),
        "guide",
    )
    if profile is not None:
        yield _shares(context, profile)
        yield from _trends(context)
    yield from samples.flagged(context, results.samples)
    for other in results.by_scaling[1:]:
        if other.model.scaling in seconded:
            yield Text(terms.capital(terms.scaling(other.model.scaling)), "heading")
            yield from samples.flagged(context, other)


def _trends(context: Context[Monitoring]) -> Iterator[Figure]:
    results = context.results
    plots = DistancePlots(context.drawn())
    for number, band in enumerate(results.alarm_causes if results.n > 1 else [], 1):
        caption = _(
            "The trend of {name}. The band is the model's mean, less and plus two standard deviations.",
            name=results.variables[band.peak],
        )
        yield context.figures.draw(
            f"trend_{number}", paragraph([caption, plots.drawn.note]), partial(plots.trend, variable=band.peak)
        )


def _shares(context: Context[Monitoring], profile: Floats) -> Figure:
    caption = _("Each variable's share in the worst alarms.")
    title = _("Share of the alarms (%)")
    axis = context.results.axis
    if axis is not None:
        shares = 100 * profile[np.newaxis]
        return context.figures.draw("alarm_causes", caption, lambda canvas: figures.curves(canvas, axis, shares, title))
    top = largest(profile, MOST_BARS)
    names = context.variable_names(top)
    return context.figures.draw(
        "alarm_causes", caption, lambda canvas: figures.bars(canvas, 100 * profile[top], names, title)
    )


def new_samples(context: Context[Monitoring]) -> Iterator[Block]:
    """The section on the new samples' scores."""
    yield Text(_("Good new samples fall among the model's own; the score plot cannot show a Q alarm."), "guide")
    yield views.first_figure(context, context.results.samples)
    yield from views.further_figures(context)
    yield from context.notes(NoLimit)
    yield samples.score_table(context, context.results.samples)
