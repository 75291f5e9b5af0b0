"""What preprocessing noticed."""

from pcacore.preprocess.findings import (
    ConstantsUnchecked,
    DroppedSamples,
    DroppedVariables,
    FilledCells,
    IncompleteSamples,
    MostlyBelowLimit,
    NotMissingAtRandom,
)
from pcacore.support.i18n import _, listing, n_, paragraph
from pcacore.wording.findings.dispatch import describe


@describe.register
def _dropped_samples(found: DroppedSamples) -> str:
    if found.variables is None:
        return n_(
            "{n} of {total:,} samples has no values and was dropped: {names}.",
            "{n} of {total:,} samples have no values and were dropped: {names}.",
            found.count,
            total=found.total,
            names=listing(found.names, found.count),
        )
    dropped = n_(
        "{n} of {total:,} samples lacks values of {variables} and was dropped: {names}.",
        "{n} of {total:,} samples lack values of {variables} and were dropped: {names}.",
        found.count,
        total=found.total,
        variables=listing(found.variables.names, found.variables.count, most=4, either=True),
        names=listing(found.names, found.count),
    )
    return _offering_imputation(dropped) if found.at_random else dropped


@describe.register
def _dropped_variables(found: DroppedVariables) -> str:
    dropped = n_(
        "{n} of {total:,} variables has missing values and was dropped: {names}.",
        "{n} of {total:,} variables have missing values and were dropped: {names}.",
        found.count,
        total=found.total,
        names=listing(found.names, found.count, most=5),
    )
    return _offering_imputation(dropped) if found.at_random else dropped


def _offering_imputation(text: str) -> str:
    return paragraph([text, _("`missing: impute` fills the gaps instead.")])


@describe.register
def _filled_cells(found: FilledCells) -> str:
    how = _("by regularised iterative PCA") if found.how == "impute" else _("with half the variable's least value")
    filled = n_(
        "{n} missing value of {total:,}, in {names}, was filled {how}.",
        "{n} missing values of {total:,}, in {names}, were filled {how}.",
        found.count,
        total=found.total,
        names=listing(found.variables.names, found.variables.count),
        how=how,
    )
    above = _(
        "That can exceed a limit such as <0.5; `{setting}` takes half the limit.", setting="read: {below_limit: half}"
    )
    return paragraph([filled, above if found.non_detects else ""])


@describe.register
def _not_missing_at_random(found: NotMissingAtRandom) -> str:
    cause = {
        "below_limit": _("Values of {names} are below a detection limit.", names=listing(found.names, found.count)),
        "weak_signal": _("The gaps fall mostly in the weak signals: {names}.", names=listing(found.names, found.count)),
        "group": _(
            "The gaps in {names} depend on {group}.", names=listing(found.names, found.count), group=found.group
        ),
    }[found.pattern]
    bias = _("They are not missing at random, so dropping or imputing them biases the result.")
    if found.pattern == "below_limit":
        advice = _(
            "Where the cells give the limit, as in <0.5, use `{setting}`; where not, `missing: half_minimum`.",
            setting="read: {below_limit: half}",
        )
    else:
        advice = _("If they stand for small amounts, use `missing: half_minimum`.")
    return paragraph([cause, bias, advice])


@describe.register
def _constants_unchecked(found: ConstantsUnchecked) -> str:
    return _(
        "The model's samples were constant in {names}, which the new ones lack, so a change there goes unseen.",
        names=listing(found.names, found.count),
    )


@describe.register
def _incomplete_samples(found: IncompleteSamples) -> str:
    return n_(
        "{n} sample has missing values and is judged on the cells it has, which can hide a fault: {names}.",
        "{n} samples have missing values and are judged on the cells they have, which can hide a fault: {names}.",
        found.count,
        names=listing(found.names, found.count),
    )


@describe.register
def _mostly_below_limit(found: MostlyBelowLimit) -> str:
    names = listing(found.names, found.count)
    if found.is_stated:
        cause = _("Over half the values of {names} are below the detection limit.", names=names)
    else:
        cause = _(
            "In {names}, over half the samples share the least value, as when a number stands for “below the "
            "detection limit”.",
            names=names,
        )
    return paragraph(
        [cause, _("Such a variable says little, and may make outliers of the rest. Consider leaving it out.")]
    )
