"""What the screen's outliers mean for a fit. Only what changes the conclusion is a warning."""

import numpy as np

from pcacore.core.arrays import Floats, Ints
from pcacore.core.centred import CentredTable
from pcacore.core.model import HeldOutliers, Limits, Model, Subspace
from pcacore.core.moments import scale_for
from pcacore.core.refit import refit
from pcacore.core.solvers import choose_solver, solve
from pcacore.eigen.findings import Closed, Dominated, Outliers, Skewed
from pcacore.eigen.fitting import Fitting
from pcacore.eigen.samples import Samples
from pcacore.preprocess.screening import Screening
from pcacore.support.findings import MOST_NAMED, Finding, warning_if

FEW = 0.05  # of the samples
GROSS = 1.5  # times the cut-off
TURNED = 30  # degrees
SKEWED_SHARE = 0.25  # of the variables


def typical_fit(fitting: Fitting, k: int) -> tuple[Subspace, Limits] | None:
    """A fit without the outliers, which have pulled the model towards themselves, and its usual distances."""
    screening = fitting.prepared.screening
    if screening is None or not len(screening.outliers):
        return None
    rows = fitting.table.rows.with_rows(screening.typical).read()
    fit = refit(rows, "autoscale", max(1, min(k, fitting.table.p - 1)))
    seen = fit.project(rows)
    return fit, Limits(float(np.median(seen.t2)), max(float(np.median(seen.q)), 1e-10 * fit.total_variance))


def findings(fitting: Fitting, samples: Samples) -> tuple[list[Finding], HeldOutliers | None]:
    """Also what the model remembers of its outliers."""
    model, screening = samples.model, fitting.prepared.screening
    found: list[Finding] = []
    if screening is None:
        return found, None
    is_raw = not model.transforms.steps
    if is_raw and screening.closed_total is not None:
        found.append(Closed(total=screening.closed_total))
    count = len(screening.outliers)
    if not count:
        return found, None
    names = fitting.prepared.selection.sample_names(fitting.dataset, samples.flagged[: min(count, MOST_NAMED)])
    angle = _turn(fitting, model, samples, screening.outliers)
    is_few = count <= max(3, FEW * model.n)
    is_skewed = screening.skewed_share >= SKEWED_SHARE and not is_few
    has_gross = _has_gross(screening, is_few) and not is_skewed and not fitting.prepared.excluded_outliers
    severity = warning_if(has_gross and angle is None)
    found.append(Outliers(names=names, count=count, total=model.n, few=is_few, severity=severity))
    if angle is not None:
        found.append(Dominated(names=names, count=count, total=model.n, angle=angle))
    if is_skewed:
        skewed = [model.variables[column] for column in screening.skewed[:MOST_NAMED]]
        takes_log = is_raw and bool(fitting.prepared.moments.low.min() > 0)
        severity = warning_if(angle is not None)
        found.append(Skewed(names=skewed, share=screening.skewed_share, takes_log=takes_log, severity=severity))
    return found, HeldOutliers(count, names, matter=has_gross or angle is not None)


def _has_gross(screening: Screening, is_few: bool) -> bool:
    """A few that are well beyond the cut-off or, of many, some that are three times as far as all the others."""
    ordered = np.append(1, np.sort(screening.excess))
    return bool(ordered[-1] >= GROSS if is_few else (ordered[1:] > 3 * ordered[:-1]).any())


def _turn(fitting: Fitting, model: Model, samples: Samples, outliers: Ints) -> float | None:
    """The angle by which the outliers turn PC1, if that makes it another component."""
    carried = (samples.scores.with_rows(outliers).read() ** 2).sum(axis=0) / (model.n - 1)
    share = carried / model.eigenvalues[: len(carried)]
    # A second fit of a large table is costly, and needless unless the outliers carry much of some variance.
    if (
        not fitting.table.is_small
        and max(share.max(), _variance_share(fitting.table, outliers)) < len(outliers) / model.n + 0.15
    ):
        return None
    rest = CentredTable.of(fitting.table.rows.with_rows(np.delete(np.arange(model.n), outliers)))
    if not rest.sd.any():
        return None
    without = solve(rest, scale_for(model.scaling, rest.sd), lambda _: 1, choose_solver(rest))
    cosines: Floats = model.eigenvectors[:, 0] @ without.vectors
    angle = float(np.degrees(np.arccos(min(1, abs(cosines[0])))))
    # Components of nearly equal variance swap at a touch, which changes no conclusion.
    kept = cosines**2 @ without.eigenvalues[: len(cosines)] / without.eigenvalues[0]
    return angle if angle >= TURNED and (kept < 0.8 or share[0] > 0.5) else None


def _variance_share(table: CentredTable, outliers: Ints) -> float:
    """The part of a variable's variance that the outliers carry, on average."""
    squares = table.rows.with_rows(outliers).sum(lambda block, _: (table.centre(block) ** 2).sum(axis=0))
    return float(np.mean(squares / table.sd**2) / (table.n - 1))
