"""Judges new samples by published models. Nothing is fitted."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pcacore.core import sizes
from pcacore.core.arrays import Floats, Ints, at_random, ratio
from pcacore.core.diagnostics import checks, drift
from pcacore.core.diagnostics.causes import distance_contributions, peaks
from pcacore.core.limits import serial
from pcacore.core.model import EXTREME, OK, OUTLIER, Model
from pcacore.eigen.remarks import on_limits
from pcacore.eigen.results import Fit, Outcome, Samples
from pcacore.eigen.samples import describe, project_all
from pcacore.ingest.dataset import Dataset
from pcacore.preprocess import Prepared
from pcacore.support.findings import MOST_NAMED, Finding, info, warning

NEGLIGIBLE_Q = 1e-9
MOST_DRIFT_ROWS = 1_000_000


def monitor(dataset: Dataset, prepared: Prepared, models: Sequence[Model], folder: Path | None) -> Outcome:
    fits, results = [], []
    for model in models:
        seen = project_all(model, prepared.values, folder)
        status = model.classify_new(seen.t2, seen.q)
        for departure in prepared.departures:
            status[departure.rows] = OUTLIER
        samples = describe(dataset, prepared, model, seen, status, model.new_limits)
        fits.append(Fit(model, samples))
        results += checks.check_projection(model, prepared.values, seen.scores, seen.q)
    model, lead = models[0], fits[0].samples
    assert lead is not None
    findings = drift.unit_suspects(model, prepared.moments) + _alarms(dataset, prepared, model, lead)
    for name, unit in [(name, unit) for name, unit in model.units.items() if dataset.notes.get(name, unit) != unit][
        :MOST_NAMED
    ]:
        findings.append(warning("unit_changed", name=name, now=dataset.notes[name], usual=unit))
    if model.new_limits.q is None and len(off := np.flatnonzero(lead.q > NEGLIGIBLE_Q * model.total_variance)):
        names = prepared.selection.sample_names(dataset, off[:MOST_NAMED])
        findings.append(warning("unjudged_residuals", names=names, count=len(off)))
    for departure in prepared.departures[:MOST_NAMED]:
        names = prepared.selection.sample_names(dataset, departure.rows[:MOST_NAMED])
        about = {"name": departure.name, "usual": departure.usual, "count": len(departure.rows)}
        findings.append(warning("constant_moved", names=names, **about))
    if held := model.outliers:
        values = {"names": held.names, "count": held.count, "total": model.n}
        findings.append((warning if held.matter else info)("model_holds_outliers", **values))
    for other in fits[1:]:
        findings += _second_opinion(dataset, prepared, lead, other)
    findings += _drift(dataset, prepared, model, lead) + on_limits(model.new_limits)
    # Where there are outliers, they are the real alarms; the merely extreme may be chance.
    by_distance = model.classify_new(lead.t2, lead.q)
    worst = np.flatnonzero(by_distance == max(EXTREME, lead.status.max()))
    profile = _profile(prepared, model, worst) if len(worst) else None
    return Outcome(
        fits,
        checks.worst(results),
        findings,
        alarm_causes=[] if profile is None else peaks(profile, model.transforms.is_spectrum),
        alarm_profile=profile,
    )


def _alarms(dataset: Dataset, prepared: Prepared, model: Model, samples: Samples) -> list[Finding]:
    """A warning when there is an outlier, or more alarms than chance gives one time in a hundred."""
    rate, n = model.new_limits.chance(model.alpha), len(samples.status)
    count, outliers = int(np.count_nonzero(samples.status)), int(np.count_nonzero(samples.status == OUTLIER))
    most = drift.most_by_chance(model, n, rate)
    beyond_chance = count > most
    names = prepared.selection.sample_names(dataset, samples.flagged[:MOST_NAMED])
    values = {"names": names, "count": count, "outliers": outliers, "total": n, "expected": rate * n}
    values["in_runs"] = most if model.serial_time >= serial.STRONG else None
    values["by_limits"] = not prepared.departures
    onset = None
    if beyond_chance and (step := drift.alarm_onset(samples.status > OK, rate)):
        row, before, after = step
        onset = {"name": prepared.selection.sample_names(dataset, np.array([row]))[0], "before": before, "after": after}
    return [(warning if outliers or beyond_chance else info)("alarms", **values, onset=onset)]


def _second_opinion(dataset: Dataset, prepared: Prepared, lead: Samples, other: Fit) -> list[Finding]:
    """Outliers that the leading model passes. A centred model of spectra overlooks a narrow band in a quiet region."""
    assert other.samples is not None
    rows = np.flatnonzero((other.samples.status == OUTLIER) & (lead.status == OK))
    # Beside a flood of alarms, a few more are no news.
    if len(rows) <= np.count_nonzero(lead.status == OUTLIER) / 20:
        return []
    model, names = other.model, prepared.selection.sample_names(dataset, rows[:MOST_NAMED])
    bands = peaks(_profile(prepared, model, rows), model.transforms.is_spectrum)
    where = [[model.variables[band.first], model.variables[band.last]] for band in bands]
    return [warning("other_scaling_alarms", scaling=model.scaling, names=names, count=len(rows), where=where)]


def _drift(dataset: Dataset, prepared: Prepared, model: Model, samples: Samples) -> list[Finding]:
    skipped = max(0, samples.scores.n - MOST_DRIFT_ROWS)
    if (run := drift.find_drift(model, samples.scores.read(slice(skipped, None)))) is None:
        return []
    kind, component, start, stop, size = run
    first, last = prepared.selection.sample_names(dataset, skipped + np.array([start, stop - 1]))
    return [warning("drift", kind=kind, component=component + 1, first=first, last=last, count=stop - start, size=size)]


def _profile(prepared: Prepared, model: Model, rows: Ints) -> Floats:
    """Each variable's share of the blame, averaged over these samples."""
    rows = rows[at_random(len(rows), max(20, sizes.ALARM_PROFILE_CELLS // prepared.values.p), seed=0)]
    weights = distance_contributions(model, prepared.values.take(rows), model.new_limits)[0] ** 2
    profile: Floats = ratio(weights, weights.sum(axis=1, keepdims=True)).mean(axis=0)
    return profile
