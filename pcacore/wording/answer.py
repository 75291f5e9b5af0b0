"""The answer: a few sentences on what was found and how far to trust it."""

import numpy as np

from pcacore.core.diagnostics.causes import Band, Cause, Explanation
from pcacore.core.diagnostics.themes import Theme
from pcacore.core.model import OUTLIER
from pcacore.eigen.results import Fit, Results, Samples
from pcacore.support.findings import Summary
from pcacore.support.i18n import _, listing, n_, paragraph
from pcacore.wording import findings, reading, terms
from pcacore.wording.numbers import against, number, percent

FEWEST_FOR_FIRM_LIMITS = 30


def summarise(results: Results) -> Summary:
    sentences = _verdict(results) if results.is_monitoring else _answer(results)
    warnings = [
        findings.describe(f) for f in results.findings if f.severity == "warning" and not f.code.endswith("alarms")
    ]
    return Summary(list(filter(None, sentences)), warnings, list(reading.set_aside_lines(results.set_aside)))


def theme(results: Results, name: str, about: Theme) -> str:
    names = results.variables
    rising, falling = (_bands(side, names) for side in (about.rising, about.falling))
    if about.level and len(names) == 2 and (correlation := results.correlation) is not None:
        return _(
            "Along {name}, {names} rise together (r = {r:.2f}).", name=name, names=listing(names), r=correlation[0, 1]
        )
    if about.level == len(names):
        return _(
            "{name} is an overall level: all {total:,} variables move together along it.", name=name, total=len(names)
        )
    if about.level:
        return _(
            "{name} is an overall level: {count:,} of {total:,} variables move together along it.",
            name=name,
            count=about.level,
            total=len(names),
        )
    if rising and falling:
        return _("{name} sets {rising} against {falling}.", name=name, rising=rising, falling=falling)
    return _("{name} follows mainly {names}.", name=name, names=rising or falling)


def why(results: Results, fit: Fit, explanation: Explanation) -> str:
    """The variables behind a flagged sample, with the values that show it."""
    names = results.variables
    parts = []
    for cause in explanation.causes[:2]:
        if cause.constant:
            parts.append(_moved(cause, is_transformed=bool(fit.model.transforms.steps)))
            continue
        excess = cause.relative if explanation.by == "q" else cause.z
        values = {"name": terms.band_in_words(cause.band, names)}
        if fit.model.transforms.is_spectrum or fit.model.transforms.steps or np.isnan(cause.value):
            parts.append(_("{name} is high", **values) if excess > 0 else _("{name} is low", **values))
            continue
        values["value"], values["expected"] = against(cause.value, cause.expected)
        if explanation.by == "q":
            parts.append(_("{name} is {value} where its other values suggest {expected}", **values))
        else:
            parts.append(_("{name} is {value} against a usual {expected}", **values))
    return _("; ").join(parts)


def _moved(cause: Cause, is_transformed: bool) -> str:
    if np.isnan(cause.expected):
        return _(
            "{name} is {value}, where the model's samples had none", name=cause.constant, value=number(cause.value, 6)
        )
    if is_transformed:
        return _("{name} differs from its one value in the model's samples", name=cause.constant)
    value, usual = against(cause.value, cause.expected)
    return _(
        "{name} is {value}, where the model's samples all had {usual}", name=cause.constant, value=value, usual=usual
    )


def _answer(results: Results) -> list[str]:
    fit, said = results.lead, {finding.code: findings.describe(finding) for finding in results.findings}
    model = fit.model
    size = n_(
        "One component carries {share} of the variance in {samples:,} samples and {variables:,} {scaling} variables.",
        "{n} components carry {share} of the variance in {samples:,} samples and {variables:,} {scaling} variables.",
        model.k,
        share=percent(model.percent[: model.k].sum()),
        samples=results.n,
        variables=len(results.variables),
        scaling=terms.scaling(model.scaling),
    )
    prefix, themes = ("RC", fit.rotated_themes) if fit.rotated_themes else ("PC", fit.themes)
    named = zip(terms.components(3, prefix), themes, strict=False)
    # Components that are no larger than chance have no meaning to give.
    meaning = "" if fit.rules["auto"] == 0 else paragraph(theme(results, name, about) for name, about in named)
    if meaning and fit.rotated_themes:
        meaning = _("After varimax rotation, {meaning}", meaning=meaning)
    use = _ranking(results) or (_groups(fit.samples, model.k) if fit.samples else "")
    trust = paragraph([said.get("rules_disagree", ""), said.get("exclusion_effect", ""), _checks(results)])
    return [size, meaning, use, _samples(results, fit.samples) if fit.samples else "", trust]


def _samples(results: Results, samples: Samples) -> str:
    count = int(np.count_nonzero(samples.status))
    if (samples.status == OUTLIER).any():
        (outliers,) = (finding for finding in results.findings if finding.code == "outliers")
        told = outliers.severity == "warning" or any(finding.code == "dominated" for finding in results.findings)
        apart = n_(
            "One sample lies apart from the rest.", "{n} samples lie apart from the rest.", outliers.values["count"]
        )
        return paragraph(["" if told else apart, _stands_out(results, samples)])
    if results.lead.model.k == 1 and results.n < 20 and len(worst := np.sort(samples.worst_rebuilt)):
        return n_(
            "PC1 rebuilds sample {names} least well.",
            "PC1 rebuilds samples {names} least well.",
            len(worst),
            names=listing(results.names(worst)),
        )
    if not count:
        return "" if samples.limits.t2 is None else _("None of the {n:,} samples is beyond the limits.", n=results.n)
    (extreme,) = (finding.values for finding in results.findings if finding.code == "extreme_samples")
    beyond = n_(
        "One sample ({share}) is beyond the {limit} limit, where chance puts about {expected}.",
        "{n} samples ({share}) are beyond the {limit} limit, where chance puts about {expected}.",
        count,
        limit=terms.limits(samples.limits),
        share=percent(100 * count / results.n, 0),
        expected=percent(100 * extreme["expected"], 0 if extreme["expected"] > 0.01 else 1),
    )
    return paragraph([beyond, _stands_out(results, samples)])


def _stands_out(results: Results, samples: Samples) -> str:
    name, cause = results.names(samples.flagged[:1])[0], why(results, results.lead, samples.explanations[0])
    return _("Sample {name} stands out most: {cause}.", name=name, cause=cause) if cause else ""


def _groups(samples: Samples, k: int) -> str:
    if not samples.groups:
        return ""
    name, grouping = next(iter(samples.groups.items()))
    if not 1 < len(grouping.levels) <= len(samples.status) / 2:
        return ""
    best = int(np.argmax(grouping.eta_squared[:k]))
    share = percent(100 * grouping.eta_squared[best], 0)
    return _(
        "Grouping by {group} accounts for {share} of the variance along PC{best}, where chance would give {chance}.",
        group=name,
        share=share,
        best=best + 1,
        chance=percent(100 * (len(grouping.levels) - 1) / (grouping.counts.sum() - 1), 0),
    )


def _ranking(results: Results) -> str:
    if (ranking := results.outcome.ranking) is None or ranking.doubts:
        return ""
    first = np.flatnonzero(ranking.rank == 1)
    return _(
        "{name} ranks first of {n:,} (95% range: {low} to {high}).",
        name=listing(results.names(first[:10]), len(first)),
        n=results.n,
        low=ranking.rank_low[first[0]],
        high=ranking.rank_high[first[0]],
    )


def _verdict(results: Results) -> list[str]:
    (alarms,) = (finding for finding in results.findings if finding.code == "alarms")
    samples, model = results.lead.samples, results.lead.model
    assert samples is not None
    causes = []
    if alarms.values["count"] > 1 and alarms.severity == "warning" and results.outcome.alarm_causes:
        causes.append(
            _("The alarms point mainly to {names}.", names=_bands(results.outcome.alarm_causes, results.variables))
        )
    if alarms.values["count"]:
        causes.append(_stands_out(results, samples))
    basis = n_(
        "The model has {n} component, fitted to {samples:,} samples; its limits are at α = {alpha}.",
        "The model has {n} components, fitted to {samples:,} samples; its limits are at α = {alpha}.",
        model.k,
        samples=model.n,
        alpha=model.alpha,
    )
    rough = _("Limits from so few samples are rough.")
    others = [findings.describe(finding) for finding in results.findings if finding.code == "other_scaling_alarms"]
    held = [findings.describe(f) for f in results.findings if (f.code, f.severity) == ("model_holds_outliers", "info")]
    return [
        findings.describe(alarms),
        paragraph(causes),
        paragraph(others),
        paragraph([basis, rough if model.n < FEWEST_FOR_FIRM_LIMITS else "", *held, _checks(results)]),
    ]


def _checks(results: Results) -> str:
    count = len(results.outcome.checks)
    return _("Both numerical checks pass.") if count == 2 else _("All {count} numerical checks pass.", count=count)


def _bands(bands: list[Band], names: list[str]) -> str:
    return listing([terms.band_in_words(band, names) for band in bands])
