"""Centred or autoscaled? The models side by side."""

from collections.abc import Iterator

import numpy as np

from pcacore.core.arrays import largest
from pcacore.core.model import OUTLIER
from pcacore.eigen.results import Fit
from pcacore.report.blocks import Block, Column, Table, Text
from pcacore.report.sections import components, samples, variables
from pcacore.report.sections.context import Context
from pcacore.report.sections.equations import equations
from pcacore.support.i18n import _, paragraph
from pcacore.wording import numbers, terms

ALIKE = 0.95


def blocks(context: Context) -> Iterator[Block]:
    lead, *others = fits = context.results.outcome.fits
    if not others:
        return
    yield Text(
        _("Centring lets the variables with large numbers weigh more; autoscaling gives all the same weight."), "guide"
    )
    if lead.samples:
        yield Text(paragraph(_verdict(lead, other) for other in others))
    yield from context.notes("dominant_variable")
    rows = [_describe(fit) for fit in fits]
    columns = [
        Column(terms.capital(terms.scaling(fit.model.scaling)), list(row.values()))
        for fit, row in zip(fits, rows, strict=True)
    ]
    yield Table(_("The models side by side"), [Column(_("Measure"), list(rows[0]), numeric=False), *columns])
    for fit in others:
        yield Text(terms.capital(terms.scaling(fit.model.scaling)), "heading")
        yield components.contribution_table(context, fit)
        yield variables.eigenvector_table(context, fit)
        yield from equations(fit.model, leads=False)
        if fit.samples:
            yield samples.score_plot(context, fit)


def _verdict(lead: Fit, other: Fit) -> str:
    assert lead.samples and other.samples
    values = {
        "first": terms.scaling(lead.model.scaling),
        "second": terms.scaling(other.model.scaling),
        "r": other.likeness,
    }
    shift = abs(lead.model.percent[0] - other.model.percent[0])
    if other.likeness < ALIKE:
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
    differing = int(((lead.samples.status == OUTLIER) != (other.samples.status == OUTLIER)).sum())
    return paragraph(
        [verdict, _("Samples that are outliers under only one of them: {n:,}.", n=differing) if differing else ""]
    )


def _describe(fit: Fit) -> dict[str, str]:
    model = fit.model
    top = int(largest(model.eigenvectors[:, 0] ** 2, 1)[0])
    described = {
        _("Retained components"): str(model.k),
        _("Variance retained"): numbers.percent(model.percent[: model.k].sum()),
        _("First eigenvalue"): numbers.number(model.eigenvalues[0], 6),
        _("Contribution of PC1"): numbers.percent(model.percent[0]),
        _("Heaviest variable in PC1"): model.variables[top],
        _("Its share of PC1"): numbers.percent(100 * model.eigenvectors[top, 0] ** 2),
    }
    if fit.samples:
        _ok, extreme, outliers = np.bincount(fit.samples.status, minlength=3)
        described |= {_("Extreme samples"): f"{extreme:,}", _("Outliers"): f"{outliers:,}"}
    return described
