"""The findings that follow from a finished fit."""

import numpy as np

from pcacore.core.diagnostics import themes
from pcacore.core.diagnostics.groups import FEWEST_FOR_ELLIPSE
from pcacore.core.limits import serial
from pcacore.core.model import EXTREME, Limits
from pcacore.eigen.results import Fit, Outcome, Samples
from pcacore.ingest.dataset import Dataset
from pcacore.preprocess import Prepared
from pcacore.settings.schema import Settings
from pcacore.support.findings import MOST_NAMED, Finding, info, warning

FEWEST_TO_TELL = 10


def on_fit(dataset: Dataset, prepared: Prepared, settings: Settings, outcome: Outcome) -> list[Finding]:
    lead = outcome.fits[0]
    findings = _on_count(lead, settings) + themes.close_eigenvalues(lead.model)
    for fit in outcome.fits:
        findings += themes.dominant_variable(fit.model, leads=fit is lead)
    if settings.rotation != "none" and lead.rotation is None:
        findings.append(info("nothing_to_rotate"))
    if lead.samples:
        findings += _on_samples(dataset, prepared, lead, lead.samples) + on_limits(lead.samples.limits)
    if outcome.ranking:
        findings += outcome.ranking.doubts
    if effect := outcome.exclusion:
        values = {"count": (effect.n or 0) - lead.model.n, "k": lead.model.k, "percent": float(lead.model.percent[0])}
        others = {"k_with": effect.k, "percent_with": effect.percent[0]} if effect.n else {}
        findings.append(info("exclusion_effect", **values, **others))
    return findings


def on_limits(limits: Limits) -> list[Finding]:
    return [info("no_limit", statistic=name) for name, limit in (("t2", limits.t2), ("q", limits.q)) if limit is None]


def _on_count(fit: Fit, settings: Settings) -> list[Finding]:
    model, findings = fit.model, []
    n, p = model.n, len(model.variables)
    if fit.rules["auto"] == 0:
        findings.append(warning("too_few_samples" if n < FEWEST_TO_TELL else "no_structure", n=n))
    elif n < FEWEST_TO_TELL or p < n < 2 * p:
        findings.append(info("few_samples", n=n, p=p))
    if isinstance(settings.components, int) and settings.components > model.k:
        findings.append(warning("fewer_components", asked=settings.components, k=model.k))
    if others := {rule: k for rule, k in fit.rules.items() if k is not None and max(1, k) != model.k}:
        findings.append(info("rules_disagree", k=model.k, others=others))
    return findings


def _on_samples(dataset: Dataset, prepared: Prepared, fit: Fit, samples: Samples) -> list[Finding]:
    findings = []
    if count := int(np.count_nonzero(samples.status == EXTREME)):
        rows = samples.flagged[samples.status[samples.flagged] == EXTREME][:MOST_NAMED]
        names, expected = prepared.selection.sample_names(dataset, rows), samples.limits.chance(fit.model.alpha)
        findings.append(info("extreme_samples", names=names, count=count, total=fit.model.n, expected=expected))
    if fit.model.serial_time >= serial.STRONG:
        findings.append(info("autocorrelated", time=fit.model.serial_time))
    for name, grouping in samples.groups.items():
        small = [level for level, n in zip(grouping.levels, grouping.counts, strict=True) if n < FEWEST_FOR_ELLIPSE]
        findings += [info("small_groups", group=name, names=small[:MOST_NAMED], count=len(small))] * bool(small)
    return findings
