"""The sections that only a monitoring report has."""

from collections.abc import Iterator

import numpy as np

from pcacore.core.arrays import Floats, largest
from pcacore.core.limits.formulas import OUTLIER_ALPHA
from pcacore.eigen.findings import NoLimit, OtherScalingAlarms
from pcacore.eigen.results import Monitoring
from pcacore.report.blocks import Block, Figure, Text
from pcacore.report.figures import variables as figures
from pcacore.report.figures.monitored import MonitoringPlots
from pcacore.report.sections import samples
from pcacore.report.sections.context import Context
from pcacore.support.i18n import _, paragraph
from pcacore.wording import terms

MOST_BARS = 10


def control_charts(context: Context[Monitoring]) -> Figure:
    """The lead figure of a monitoring report."""
    dotted = _("Dotted lines are those at {alpha}.", alpha=OUTLIER_ALPHA)
    caption = paragraph([_("Control charts."), samples.limits_sentence(context.results.samples), dotted])
    return context.figures.draw("control_charts", caption, MonitoringPlots(context.results).control_charts)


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
    yield from samples.flagged(context, results.samples)
    for other in results.by_scaling[1:]:
        if other.model.scaling in seconded:
            yield Text(terms.capital(terms.scaling(other.model.scaling)), "heading")
            yield from samples.flagged(context, other)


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
    yield samples.score_figure(context, MonitoringPlots(context.results))
    yield from context.notes(NoLimit)
    yield samples.score_table(context, context.results.samples)
