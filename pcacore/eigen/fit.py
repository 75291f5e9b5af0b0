"""Fits a model for each scaling, with its limits, its checks and all that is derived from it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from pcacore.core import ranking, sizes
from pcacore.core.centred import CentredTable
from pcacore.core.diagnostics import adequacy, checks
from pcacore.core.diagnostics.themes import theme
from pcacore.core.model import OUTLIER, HeldOutliers, Model, angles
from pcacore.core.rotation import varimax
from pcacore.core.scaling import Scaling
from pcacore.core.solvers import TABULATED, signs
from pcacore.eigen import outliers, remarks
from pcacore.eigen.calibration import with_limits
from pcacore.eigen.decompose import Decomposition
from pcacore.eigen.results import MOST_TABLE_CELLS, Exclusion, Fit, Outcome, Samples
from pcacore.eigen.samples import describe, project_all
from pcacore.ingest.dataset import Dataset
from pcacore.preprocess import Prepared
from pcacore.settings.schema import Settings
from pcacore.support.errors import UserError
from pcacore.support.findings import Finding
from pcacore.support.i18n import _

CLOUD_POINTS = 500
MOST_MATRIX_VARIABLES = 10_000


def fit_models(dataset: Dataset, prepared: Prepared, settings: Settings, folder: Path | None) -> Outcome:
    if dataset.matrix_kind:
        _refuse_what_needs_samples(dataset, settings)
    work = Decomposition(dataset, prepared, settings)
    table = work.table
    with_matrices = table.p**2 <= MOST_TABLE_CELLS or "all_tables" in settings.export
    _refuse_oversized(table, settings)
    subset = checks.checked_variables(table, settings.seed)
    if with_matrices or table.values is None:
        correlation = table.correlation[np.ix_(subset, subset)]
    else:
        correlation = CentredTable.of(table.rows.with_columns(subset), prepared.moments.select(subset)).correlation
    fits: list[Fit] = []
    results = []
    for scaling in settings.scaling or ():
        fit, of_limits = _fit(work, scaling, folder)
        scores = fit.samples.scores if fit.samples else None
        found, moments = checks.check_fit(table, fit.model, scores, subset, correlation, fit.complete)
        results += found + of_limits
        fits.append(replace(fit, score_moments=moments, likeness=_likeness(fits[0], fit) if fits else 1.0))
    fits = [replace(fit, rules=work.rules(fit.model.scaling)) for fit in fits]
    screened = outliers.findings(work, fits[0].model, fits[0].samples) if fits[0].samples else []
    fits = [replace(fit, model=replace(fit.model, outliers=_held(screened))) for fit in fits]
    lead = fits[0]
    assessable = table.p < table.n and table.p <= (2000 if table.values is None else adequacy.MOST_VARIABLES)
    adequate, findings = (
        adequacy.assess(table.correlation, table.n, work.variables, table.rounding_variances(table.sd))
        if assessable
        else (None, [])
    )
    if prepared.transforms.steps:  # several of which make the variables dependent on purpose
        findings = [replace(finding, severity="info") for finding in findings]
    autoscaled = work.spectrum("autoscale").eigenvalues if lead.rules["auto"] is not None else None
    shown = max(lead.model.k + 5, TABULATED + 5)
    outcome = Outcome(
        fits,
        checks.worst(results),
        findings,
        checked_variables=len(subset),
        noise=None if autoscaled is None else work.noise.first(min(shown, len(autoscaled))),
        autoscaled_eigenvalues=None if autoscaled is None else autoscaled[:shown],
        noise_is_permuted=work.noise.permuted,
        covariance=table.covariance if with_matrices else None,
        adequacy=adequate,
        ranking=None
        if work.directions is None
        else ranking.rank(lead.model, table.rows.read(), work.directions, lead.rotation, settings.seed),
        exclusion=_exclusion(work, lead.model),
    )
    return replace(outcome, findings=screened + remarks.on_fit(dataset, prepared, settings, outcome) + findings)


def _held(screened: list[Finding]) -> HeldOutliers | None:
    about = [finding for finding in screened if finding.code in ("outliers", "dominated")]
    matter = any(finding.severity == "warning" for finding in about)
    return HeldOutliers(about[0].values["count"], about[0].values["names"], matter) if about else None


def _refuse_what_needs_samples(dataset: Dataset, settings: Settings) -> None:
    needing_samples = {
        "exclude": settings.exclude,
        "transform": settings.transform,
        "outliers: exclude": settings.outliers == "exclude",
        "ranking": settings.ranking,
        "components: cv": settings.components == "cv",
        "scaling": dataset.matrix_kind == "correlation" and settings.scaling not in (None, ["autoscale"]),
    }
    for setting in (setting for setting, given in needing_samples.items() if given):
        raise UserError(
            _("`{setting}` needs the samples, and the file is only their matrix. Remove it.", setting=setting)
        )


def _refuse_oversized(table: CentredTable, settings: Settings) -> None:
    if settings.ranking:
        ranking.check_size(table.n, table.p)
    if "all_tables" in settings.export and table.p > MOST_MATRIX_VARIABLES:
        raise UserError(
            _("`all_tables` takes up to {most:,} variables. Remove it from `export`.", most=MOST_MATRIX_VARIABLES)
        )


def _fit(work: Decomposition, scaling: Scaling, folder: Path | None) -> tuple[Fit, list[checks.Check]]:
    model, spectrum = work.model(scaling), work.spectrum(scaling)
    samples, checked = None, list[checks.Check]()
    if model.has_samples:
        model, samples, checked = _with_samples(work, model, folder)
    loadings, is_spectrum = model.loadings[:, : model.k], model.transforms.is_spectrum
    rotation = None
    if work.settings.rotation == "varimax" and model.k > 1:
        rotation = varimax(loadings)
        rotated = loadings @ rotation
        rotation *= signs(rotated) if work.directions is None else ranking.benefit_signs(rotated, work.directions)
    fit = Fit(
        model,
        samples,
        solver=spectrum.solver,
        complete=spectrum.following is None,
        themes=[theme(column, is_spectrum) for column in loadings.T[:TABULATED]],
        rotation=rotation,
        rotated_themes=[] if rotation is None else [theme(c, is_spectrum) for c in (loadings @ rotation).T[:TABULATED]],
    )
    return fit, checked


def _with_samples(work: Decomposition, model: Model, folder: Path | None) -> tuple[Model, Samples, list[checks.Check]]:
    table = work.table
    seen = project_all(model, table.rows, folder)
    if work.spectrum(model.scaling).following is None and not model.eigenvalues[model.k :].any():
        seen.q[:] = 0  # what is left is the rounding of the input
    model, checked = with_limits(work, model, seen)
    model = replace(model, cloud=seen.scores.thinned(CLOUD_POINTS).read()[:, :2])
    status = model.limits.exceeded(seen.t2, seen.q).astype(np.int8)
    if screening := work.prepared.screening:
        status[screening.outliers] = OUTLIER
    robust = outliers.typical_fit(work, model.k)
    return model, describe(work.dataset, work.prepared, model, seen, status, model.limits, robust), checked


def _likeness(lead: Fit, other: Fit) -> float:
    if not (lead.samples and other.samples):
        return float("nan")
    first, second = (
        samples.scores.thinned(sizes.LIKENESS_ROWS).read()[:, 0] for samples in (lead.samples, other.samples)
    )
    return float(abs(first @ second) / (np.linalg.norm(first) * np.linalg.norm(second)))


def _exclusion(work: Decomposition, model: Model) -> Exclusion | None:
    if (rows := work.prepared.excluded_values) is None:
        return None
    seen, blank = model.project(rows.copy()), np.where(np.isnan(rows).all(axis=1), np.nan, 0)
    t2, q = seen.t2 + blank, seen.q + blank
    if work.prepared.with_excluded is None or work.prepared.with_excluded.values.n <= model.n:
        return Exclusion(t2, q)
    full = Decomposition(work.dataset, work.prepared.with_excluded, work.settings).model(model.scaling)
    return Exclusion(t2, q, full.n, full.k, full.percent[: max(TABULATED, full.k)].tolist(), angles(model, full))
