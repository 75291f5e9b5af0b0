"""What a monitoring run noticed."""

from pcacore.core.limits.formulas import OUTLIER_ALPHA
from pcacore.eigen.findings import (
    Alarms,
    ConstantMoved,
    Drift,
    ModelHoldsOutliers,
    OtherScalingAlarms,
    UnitChanged,
    UnitSuspect,
    UnjudgedResiduals,
)
from pcacore.support.i18n import _, listing, n_, paragraph
from pcacore.wording import terms
from pcacore.wording.findings.dispatch import describe
from pcacore.wording.numbers import number, percent


@describe.register
def _constant_moved(found: ConstantMoved) -> str:
    return _(
        "{name} was {usual} in every sample of the model, and is not in {names}.",
        name=found.name,
        usual=_("below its detection limit") if found.usual is None else number(found.usual, 6),
        names=listing(found.names, found.count),
    )


@describe.register
def _model_holds_outliers(found: ModelHoldsOutliers) -> str:
    return n_(
        "The model was fitted to {total:,} samples of which {n} is an outlier: {names}. Faults like it may pass; "
        "to prevent that, refit with `outliers: exclude`.",
        "The model was fitted to {total:,} samples of which {n} are outliers: {names}. Faults like them may pass; "
        "to prevent that, refit with `outliers: exclude`.",
        found.count,
        total=found.total,
        names=listing(found.names, found.count, most=5),
    )


@describe.register
def _alarms(found: Alarms) -> str:
    chance = _("Chance alone would give about {expected} alarms.", expected=number(found.expected, 2))
    if found.in_runs is not None:
        chance = _(
            "Chance alone would give about {expected} alarms, and up to {most:,}, because the model's readings are "
            "serially correlated.",
            expected=number(found.expected, 2),
            most=found.in_runs,
        )
    if not found.count:
        within = n_(
            "The new sample is within the model's limits.",
            "All {n} new samples are within the model's limits.",
            found.total,
        )
        return paragraph([within, chance])
    beyond = n_(
        "{n} of {total:,} new samples is out of limits: {names}.",
        "{n} of {total:,} new samples are out of limits: {names}.",
        found.count,
        total=found.total,
        names=listing(found.names, found.count, most=10 if found.count <= 10 else 5),
    )
    gross = n_(
        "{names} is an outlier, beyond the {level} limit.",
        "{names} are outliers, beyond the {level} limit.",
        found.outliers,
        level=percent(100 * OUTLIER_ALPHA),
        names=listing(found.names[: found.outliers])
        if found.outliers <= 3
        else _("{count:,} of them", count=found.outliers),
    )
    if not found.by_limits:
        gross = n_("{n} of them is an outlier.", "{n} of them are outliers.", found.outliers)
    onset = (
        ""
        if found.onset is None
        else _(
            "From {name} on, {after} are out of limits, against {before} before.",
            name=found.onset.name,
            before=percent(100 * found.onset.before, 0),
            after=percent(100 * found.onset.after, 0),
        )
    )
    return paragraph([beyond, gross if found.outliers else "", chance, onset])


@describe.register
def _other_scaling_alarms(found: OtherScalingAlarms) -> str:
    return n_(
        "The {scaling} model finds {n} outlier that the leading model passes: {names}. The cause lies in {where}.",
        "The {scaling} model finds {n} outliers that the leading model passes: {names}. The cause lies in {where}.",
        found.count,
        scaling=terms.scaling(found.scaling),
        names=listing(found.names, found.count),
        where=listing(["–".join(dict.fromkeys(ends)) for ends in found.where]),
    )


@describe.register
def _unjudged_residuals(found: UnjudgedResiduals) -> str:
    return _(
        "The model has no Q limit, so it cannot judge what it leaves unexplained in {names}. Look at their Q yourself.",
        names=listing(found.names, found.count),
    )


@describe.register
def _unit_changed(found: UnitChanged) -> str:
    return _(
        "{name} is given in “{now}”, but the model's was in “{usual}”. Nothing is converted.",
        name=found.name,
        now=found.now,
        usual=found.usual,
    )


@describe.register
def _drift(found: Drift) -> str:
    values = {
        "count": found.count,
        "first": found.first,
        "last": found.last,
        "component": found.component,
        "size": f"{found.size:+.1f}",
    }
    if found.is_trend:
        return _(
            "Drift: {count:,} samples in a row, from {first} to {last}, move one way along PC{component}, "
            "by {size} standard deviations in all.",
            **values,
        )
    return _(
        "Drift: {count:,} samples in a row, from {first} to {last}, lie on one side of PC{component}, "
        "{size} standard deviations from the model's mean on average.",
        **values,
    )


@describe.register
def _unit_suspect(found: UnitSuspect) -> str:
    return _(
        "Every new sample is far off in {names}: {first} averages {now}, against {usual} in the model. "
        "Check the unit and the values.",
        names=listing(found.names, found.count, most=5),
        first=found.names[0],
        now=number(found.now),
        usual=number(found.usual),
    )
