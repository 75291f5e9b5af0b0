"""A sentence or two for each finding."""

from collections.abc import Callable
from types import SimpleNamespace

from pcacore.support.findings import Finding
from pcacore.support.i18n import _, listing, n_, paragraph
from pcacore.wording import terms
from pcacore.wording.doubts import DOUBTS
from pcacore.wording.numbers import number, p_value, percent

Values = SimpleNamespace


def describe(finding: Finding) -> str:
    text = _SENTENCES[finding.code](Values(**finding.values))
    return paragraph([text, _("`missing: impute` fills the gaps instead.") if finding.values.get("at_random") else ""])


def _names(v: Values) -> str:
    return listing(v.names, getattr(v, "count", None))


def _dropped_samples(v: Values) -> str:
    if v.variables is None:
        return n_(
            "{n} of {total:,} samples has no values and was dropped: {names}.",
            "{n} of {total:,} samples have no values and were dropped: {names}.",
            v.count,
            total=v.total,
            names=_names(v),
        )
    return n_(
        "{n} of {total:,} samples lacks values of {variables} and was dropped: {names}.",
        "{n} of {total:,} samples lack values of {variables} and were dropped: {names}.",
        v.count,
        total=v.total,
        variables=listing(v.variables, v.gappy, most=4),
        names=_names(v),
    )


def _outliers(v: Values) -> str:
    if not v.few:
        return _(
            "{count:,} of {total:,} samples lie far from the bulk, the furthest first: {names}. So many suggest "
            "skewed variables or a group of their own more than errors. They stay in the model.",
            count=v.count,
            total=v.total,
            names=listing(v.names, v.count, most=5),
        )
    return n_(
        "{n} of {total:,} samples is an outlier, far from all the rest: {names}. Check it for errors. It stays in the "
        "model unless you list it under `exclude`.",
        "{n} of {total:,} samples are outliers, far from all the rest: {names}. Check them for errors; a small, "
        "distant group looks the same. They stay in the model unless you list them under `exclude`.",
        v.count,
        total=v.total,
        names=_names(v),
    )


def _skewed(v: Values) -> str:
    cause = _(
        "{share} of the variables have a long upper tail, above all {names}, so a few large values weigh heavily.",
        share=percent(100 * v.share, 0),
        names=listing(v.names[:3]),
    )
    log = _("`transform: log10` would even them out.")
    return paragraph([cause, log if v.takes_log else _("Their logarithms may suit the analysis better.")])


def _not_at_random(v: Values) -> str:
    cause = {
        "below_limit": _("Values of {names} are below a detection limit.", names=_names(v)),
        "weak_signal": _("The gaps fall mostly in the weak signals: {names}.", names=_names(v)),
        "group": _("The gaps in {names} depend on {group}.", names=_names(v), group=getattr(v, "group", "")),
    }[v.pattern]
    bias = _("They are not missing at random, so dropping or imputing them biases the result.")
    if v.pattern == "below_limit":
        advice = _(
            "Where the cells give the limit, as in <0.5, use `{setting}`; where not, `missing: half_minimum`.",
            setting="read: {below_limit: half}",
        )
    else:
        advice = _("If they stand for small amounts, use `missing: half_minimum`.")
    return paragraph([cause, bias, advice])


def _filled(v: Values) -> str:
    how = _("by regularised iterative PCA") if v.how == "impute" else _("with half the variable's least value")
    filled = n_(
        "{n} missing value of {total:,}, in {names}, was filled {how}.",
        "{n} missing values of {total:,}, in {names}, were filled {how}.",
        v.count,
        total=v.total,
        names=listing(v.names, v.gappy),
        how=how,
    )
    above = _(
        "That can exceed a limit such as <0.5; `{setting}` takes half the limit.", setting="read: {below_limit: half}"
    )
    return paragraph([filled, above if getattr(v, "non_detects", False) else ""])


def _rules_disagree(v: Values) -> str:
    agreeing = {k: [terms.rule(rule) for rule in v.others if v.others[rule] == k] for k in sorted(v.others.values())}
    others = [_("{count} by {rules}", count=k, rules=listing(rules)) for k, rules in agreeing.items()]
    return _("Other rules would keep a different number of components: {others}.", others=_("; ").join(others))


def _ranking_unstable(v: Values) -> str:
    causes = []
    if v.flip:
        name = ("RC" if v.rotated else "PC") + str(v.flip["component"])
        causes.append(
            _("{name} turns round in {share} of resamples.", name=name, share=percent(100 * v.flip["share"], 0))
        )
    if v.names:
        causes.append(_("A better value of {names} lowers the composite score.", names=_names(v)))
    advice = _("Check each variable's direction in `ranking.lower_is_better`.")
    rotate = "" if v.rotated else _("`rotation: varimax` may also help.")
    return paragraph([_("The ranking cannot name a winner."), *causes, advice, rotate])


def _exclusion_effect(v: Values) -> str:
    if not hasattr(v, "k_with"):
        return _("The excluded samples cannot be analysed with the others, so their effect is not shown.")
    shares = n_(
        "With the excluded sample, PC1 would carry {before} instead of {after}.",
        "With the {n} excluded samples, PC1 would carry {before} instead of {after}.",
        v.count,
        before=percent(v.percent_with),
        after=percent(v.percent),
    )
    count = _("The number of components would be {before} instead of {after}.", before=v.k_with, after=v.k)
    return paragraph([shares, count if v.k_with != v.k else ""])


def _alarms(v: Values) -> str:
    chance = _("Chance alone would give about {expected} alarms.", expected=number(v.expected, 2))
    if v.in_runs is not None:
        chance = _(
            "Chance alone would give about {expected} alarms, and up to {most:,}, because the model's readings are "
            "serially correlated.",
            expected=number(v.expected, 2),
            most=v.in_runs,
        )
    if not v.count:
        within = n_(
            "The new sample is within the model's limits.",
            "All {n} new samples are within the model's limits.",
            v.total,
        )
        return paragraph([within, chance])
    beyond = n_(
        "{n} of {total:,} new samples is out of limits: {names}.",
        "{n} of {total:,} new samples are out of limits: {names}.",
        v.count,
        total=v.total,
        names=listing(v.names, v.count, most=10 if v.count <= 10 else 5),
    )
    gross = n_(
        "{names} is an outlier, beyond the 0.1% limit.",
        "{names} are outliers, beyond the 0.1% limit.",
        v.outliers,
        names=listing(v.names[: v.outliers]) if v.outliers <= 3 else _("{count:,} of them", count=v.outliers),
    )
    if not v.by_limits:
        gross = n_("{n} of them is an outlier.", "{n} of them are outliers.", v.outliers)
    onset = v.onset and _(
        "From {name} on, {after} are out of limits, against {before} before.",
        name=v.onset["name"],
        before=percent(100 * v.onset["before"], 0),
        after=percent(100 * v.onset["after"], 0),
    )
    return paragraph([beyond, gross if v.outliers else "", chance, onset])


def _drift(v: Values) -> str:
    values = {"count": v.count, "first": v.first, "last": v.last, "component": v.component, "size": f"{v.size:+.1f}"}
    if v.kind == "trend":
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


_SENTENCES: dict[str, Callable[[Values], str]] = {
    "reading_in_doubt": lambda v: DOUBTS[v.about](v),
    "repeated_columns": lambda v: _(
        "Some column names are repeated ({names}). The repeats are kept apart as “name (2)” and so on.", names=_names(v)
    ),
    "repeated_samples": lambda v: _(
        "Some sample names are repeated ({names}). The repeats are kept apart as “name (2)” and so on.", names=_names(v)
    ),
    "hidden_samples": lambda v: _(
        "Samples that are hidden in the workbook are analysed too: {names}. To leave them out, list them under "
        "`exclude`.",
        names=_names(v),
    ),
    "hidden_variables": lambda v: _(
        "Variables that are hidden in the workbook are analysed too: {names}. To leave them out, list them in "
        "`columns.ignore`.",
        names=_names(v),
    ),
    "similar_labels": lambda v: _(
        "Some labels of {group} differ only in case, spacing or character form, and count as different groups: "
        "{labels}. If they mean the same, spell them alike.",
        group=v.group,
        labels=_("; ").join(" / ".join(_("“{name}”", name=word) for word in words) for words in v.spellings),
    ),
    "dropped_samples": _dropped_samples,
    "dropped_variables": lambda v: n_(
        "{n} of {total:,} variables has missing values and was dropped: {names}.",
        "{n} of {total:,} variables have missing values and were dropped: {names}.",
        v.count,
        total=v.total,
        names=listing(v.names, v.count, most=5),
    ),
    "filled_cells": _filled,
    "not_missing_at_random": _not_at_random,
    "too_few_samples": lambda v: _("{n} samples are too few to tell structure from chance.", n=v.n),
    "no_structure": lambda v: _(
        "These {n:,} samples show no structure beyond chance: unrelated variables would give eigenvalues as large.",
        n=v.n,
    ),
    "few_samples": lambda v: _(
        "With only {n} samples for {p} variables, more samples could change the components.", n=v.n, p=v.p
    ),
    "fewer_components": lambda v: _(
        "{asked} components were asked for, but the table has only {k}.", asked=v.asked, k=v.k
    ),
    "rules_disagree": _rules_disagree,
    "close_eigenvalues": lambda v: _(
        "The eigenvalues of PC{first} and PC{second} are within {gap} of each other, so their directions "
        "could mix or swap with other samples. Read them as a pair.",
        first=v.first,
        second=v.first + 1,
        gap=percent(max(0.1, 100 * v.gap)),
    ),
    "dominant_variable": lambda v: _(
        "In the {scaling} model, {name} holds {share} of the variance, so PC1 is little more than that one variable. "
        "If the units differ, rely on the autoscaled model.",
        scaling=terms.scaling(v.scaling),
        name=v.name,
        share=percent(100 * v.share),
    ),
    "nothing_to_rotate": lambda v: _("With 1 component there is nothing to rotate."),
    "no_limit": lambda v: (
        _("T² has no limit, because the components use up all the samples' degrees of freedom.")
        if v.statistic == "t2"
        else _("Q has no limit: there are fewer than 6 samples, or the residuals are all zero or all alike.")
    ),
    "outliers": _outliers,
    "dominated": lambda v: n_(
        "{n} outlier of {total:,} samples turns PC1 by {angle:.0f}°, so the result describes it more than the rest: "
        "{names}. Check it for errors; `outliers: exclude` shows the results with and without it.",
        "{n} outliers of {total:,} samples turn PC1 by {angle:.0f}°, so the result describes them more than the rest: "
        "{names}. Check them for errors; `outliers: exclude` shows the results with and without them.",
        v.count,
        total=v.total,
        angle=v.angle,
        names=listing(v.names, v.count, most=10 if v.count <= 10 else 5),
    ),
    "skewed": _skewed,
    "closed": lambda v: _(
        "Every sample's values sum to about {total}, so one part can rise only if others fall, which invents "
        "correlations. For such a composition, use `transform: clr` with `scaling: center`.",
        total=number(v.total, 3),
    ),
    "constant_moved": lambda v: _(
        "{name} was {usual} in every sample of the model, and is not in {names}.",
        name=v.name,
        usual=_("below its detection limit") if v.usual is None else number(v.usual, 6),
        names=_names(v),
    ),
    "constants_unchecked": lambda v: _(
        "The model's samples were constant in {names}, which the new ones lack, so a change there goes unseen.",
        names=_names(v),
    ),
    "model_holds_outliers": lambda v: n_(
        "The model was fitted to {total:,} samples of which {n} is an outlier: {names}. Faults like it may pass; "
        "to prevent that, refit with `outliers: exclude`.",
        "The model was fitted to {total:,} samples of which {n} are outliers: {names}. Faults like them may pass; "
        "to prevent that, refit with `outliers: exclude`.",
        v.count,
        total=v.total,
        names=listing(v.names, v.count, most=5),
    ),
    "autocorrelated": lambda v: _(
        "Successive samples resemble each other: about {time:,.0f} in a row are worth one independent sample. If they "
        "are readings in time, alarms will come in runs, which monitoring allows for, and the limits rest on less "
        "evidence than the number of samples suggests.",
        time=v.time,
    ),
    "extreme_samples": lambda v: n_(
        "Sample {names} lies beyond the limits: {share} of the samples, where chance puts about {expected}.",
        "Samples {names} lie beyond the limits: {share} of the samples, where chance puts about {expected}.",
        v.count,
        share=percent(100 * v.count / v.total),
        expected=percent(100 * v.expected, 0 if v.expected > 0.01 else 1),
        names=_names(v),
    ),
    "small_groups": lambda v: _(
        "In {group}, groups of fewer than 4 samples get no ellipse: {names}.", group=v.group, names=_names(v)
    ),
    "dependent_variables": lambda v: _(
        "{names} are linearly dependent: one follows exactly from the others. The correlation matrix is singular, "
        "so KMO and Bartlett's test are undefined.",
        names=_names(v),
    ),
    "correlated_pairs": lambda v: n_(
        "One pair of variables has |r| ≥ 0.95 and carries nearly the same information: {pairs}.",
        "{n} pairs of variables have |r| ≥ 0.95 and carry nearly the same information: {pairs}.",
        v.count,
        pairs=listing([_("{a} with {b} ({r:.3f})", a=a, b=b, r=r) for a, b, r in v.pairs], v.count),
    ),
    "low_kmo": lambda v: _(
        "KMO is {kmo:.3f}, below 0.5: the correlations lie between single pairs rather than in shared factors.",
        kmo=v.kmo,
    ),
    "bartlett_not_significant": lambda v: _(
        "Bartlett's test finds no evidence that the variables are correlated (p {p}).", p=p_value(v.p)
    ),
    "ranking_unstable": _ranking_unstable,
    "exclusion_effect": _exclusion_effect,
    "incomplete_samples": lambda v: n_(
        "{n} sample has missing values and is judged on the cells it has, which can hide a fault: {names}.",
        "{n} samples have missing values and are judged on the cells they have, which can hide a fault: {names}.",
        v.count,
        names=_names(v),
    ),
    "alarms": _alarms,
    "other_scaling_alarms": lambda v: n_(
        "The {scaling} model finds {n} outlier that the leading model passes: {names}. The cause lies in {where}.",
        "The {scaling} model finds {n} outliers that the leading model passes: {names}. The cause lies in {where}.",
        v.count,
        scaling=terms.scaling(v.scaling),
        names=_names(v),
        where=listing(["–".join(dict.fromkeys(ends)) for ends in v.where]),
    ),
    "unjudged_residuals": lambda v: _(
        "The model has no Q limit, so it cannot judge what it leaves unexplained in {names}. Look at their Q yourself.",
        names=_names(v),
    ),
    "unit_changed": lambda v: _(
        "{name} is given in “{now}”, but the model's was in “{usual}”. Nothing is converted.",
        name=v.name,
        now=v.now,
        usual=v.usual,
    ),
    "drift": _drift,
    "unit_suspect": lambda v: _(
        "Every new sample is far off in {names}: {first} averages {now}, against {usual} in the model. "
        "Check the unit and the values.",
        names=listing(v.names, v.count, most=5),
        first=v.names[0],
        now=number(v.now),
        usual=number(v.usual),
    ),
}
