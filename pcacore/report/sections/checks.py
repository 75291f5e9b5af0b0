"""Checks: the identities that the numbers must satisfy, each with its measured error."""

from collections.abc import Iterator

import numpy as np

from pcacore.eigen.results import Analysis, Fit, TableFit
from pcacore.report.blocks import Block, Column, Table, Text
from pcacore.report.sections.context import Context, fixed_columns
from pcacore.support.i18n import _, paragraph
from pcacore.wording import numbers, terms

MOST_VARIABLES = 10


def blocks(context: Context[Analysis]) -> Iterator[Block]:
    """The section on checks."""
    results, checks = context.results, context.results.checks
    yield Text(
        _("A version is published only if each of these holds within its tolerance."),
        "guide",
    )
    columns = [
        Column(_("Check"), [terms.check(check.name) for check in checks], numeric=False),
        Column(_("Error"), [f"{check.error:.1e}" for check in checks]),
        Column(_("Tolerance"), [f"{check.tolerance:.1e}" for check in checks]),
        Column(_("Result"), [_("pass") if check.passed else _("fail") for check in checks], numeric=False),
    ]
    notes = [_("Each error is the largest over all scalings, as a share of the size of what is compared.")]
    if any(check.name == "limits" for check in checks):
        notes.append(_("For the limits, it is the share of rows rejected."))
    p = len(results.variables)
    if isinstance(results, Fit) and results.checked_variables < p:
        checked = results.checked_variables
        notes.append(_("Checks on variables use a seeded choice of {checked} of the {p:,}.", checked=checked, p=p))
    if isinstance(results, Fit) and not results.solution.is_complete:
        notes.append(_("With only the leading eigenvalues known, their sum must not exceed the total."))
    yield Table(_("Numerical checks"), columns, paragraph(notes))
    if isinstance(results, TableFit) and p <= MOST_VARIABLES:
        moments = results.score_moments
        variances = moments.variances
        names = terms.components(len(variances))
        columns = [
            Column(_("Score"), names, numeric=False),
            Column(
                _("Mean"),
                numbers.fixed(np.where(np.abs(moments.mean) < 1e-9 * np.sqrt(variances[0]), 0, moments.mean), 5),
            ),
            Column(_("Variance"), numbers.column(variances, 5, mixed=True)),
            Column(_("Eigenvalue"), numbers.column(results.model.eigenvalues[: len(names)], 5, mixed=True)),
            *fixed_columns(moments.correlation, 3, [f"r({name})" for name in names]),
        ]
        yield Table(_("The scores' own means, variances and correlations"), columns)
