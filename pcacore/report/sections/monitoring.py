"""The sections that only a monitoring report has."""

from collections.abc import Iterator

import numpy as np

from pcacore.core.arrays import Floats, largest
from pcacore.report.blocks import Block, Figure, Text
from pcacore.report.figures import variables as figures
from pcacore.report.figures.samples import SamplePlots
from pcacore.report.sections import samples
from pcacore.report.sections.context import Context
from pcacore.support.i18n import _, paragraph
from pcacore.wording import terms

MOST_BARS = 10


def control_charts(context: Context) -> Figure:
    fit = context.results.lead
    assert fit.samples is not None
    caption = [_("Control charts."), samples.limits_sentence(fit, fit.samples), _("Dotted lines are those at 0.001.")]
    return context.figures.figure(
        "control_charts", paragraph(caption), SamplePlots(context.results, fit).control_charts
    )


def alarms(context: Context) -> Iterator[Block]:
    results, profile = context.results, context.results.outcome.alarm_profile
    seconded = {f.values["scaling"] for f in results.findings if f.code == "other_scaling_alarms"}
    if profile is None and not seconded and not results.prepared.departures:
        return
    yield Text(
        _("A Q alarm means that a sample breaks the usual relations; a T² alarm, that it follows them too far."),
        "guide",
    )
    if profile is not None:
        yield _shares(context, profile)
    for fit in results.outcome.fits:
        if fit.samples and (fit is results.lead or fit.model.scaling in seconded):
            if fit is not results.lead:
                yield Text(terms.capital(terms.scaling(fit.model.scaling)), "heading")
            yield from samples.flagged(context, fit, fit.samples)


def _shares(context: Context, profile: Floats) -> Figure:
    caption, title = _("Each variable's share in the worst alarms."), _("Share of the alarms (%)")
    if (axis := context.results.axis) is not None:
        shares = 100 * profile[np.newaxis]
        return context.figures.figure(
            "alarm_causes", caption, lambda canvas: figures.curves(canvas, axis, shares, title)
        )
    top = largest(profile, MOST_BARS)
    names = context.variable_names(top)
    return context.figures.figure(
        "alarm_causes", caption, lambda canvas: figures.bars(canvas, 100 * profile[top], names, title)
    )


def new_samples(context: Context) -> Iterator[Block]:
    fit = context.results.lead
    assert fit.samples is not None
    yield Text(_("Good new samples fall among the model's own; the score plot cannot show a Q alarm."), "guide")
    yield samples.score_plot(context, fit)
    yield from context.notes("no_limit")
    yield samples.score_table(context, fit, fit.samples)
