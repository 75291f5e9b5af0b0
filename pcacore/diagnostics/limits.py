"""Limits for T² and Q: one pair for the samples in a model, and a wider pair for new ones."""

import numpy as np
from scipy.special import betaincinv, chdtri, fdtri, ndtri

from pcacore.arrays import Floats
from pcacore.model.model import Subspace
from pcacore.model.moments import scale_for
from pcacore.model.refit import refit
from pcacore.model.solvers import Spectrum
from pcacore.model.table import CentredTable
from pcacore.settings import Scaling

OUTLIER_ALPHA = 0.001
FEWEST_FOR_Q = 6
FOLDS = 10
FEWEST_FOR_ONE_FOLD = 100  # a tenth of fewer rows is too few to fit a limit to
HELD_OUT_CELLS = 2_000_000


def t2_fitted(n: int, k: int, alpha: float) -> float | None:
    return float((n - 1) ** 2 / n * betaincinv(k / 2, (n - k - 1) / 2, 1 - alpha)) if k < n - 1 else None


def t2_new(n: int, k: int, alpha: float) -> float | None:
    return float(k * (n**2 - 1) / (n * (n - k)) * fdtri(k, n - k, 1 - alpha)) if k < n - 1 else None


def q_box(q: Floats, alpha: float) -> float | None:
    mean, variance = q.mean(), q.var(ddof=1)
    if variance <= 1e-12 * mean**2:
        return None
    return float(variance / (2 * mean) * chdtri(2 * mean**2 / variance, alpha))


def q_jackson_mudholkar(discarded: Floats, alpha: float) -> float:
    unit = discarded.max()
    first, second, third = (float(((discarded / unit) ** power).sum()) for power in (1, 2, 3))
    h0 = max(1 - 2 * first * third / (3 * second**2), 0.001)
    base = ndtri(1 - alpha) * h0 * np.sqrt(2 * second) / first + 1 + second * h0 * (h0 - 1) / first**2
    return float(unit * first * base ** (1 / h0))


def held_out_q(table: CentredTable, scaling: Scaling, fit: Subspace, spectrum: Spectrum) -> Floats:
    """Q of rows under a fit without them. A fit hugs its own rows, so theirs would set the limit too low."""
    if not table.is_ordinary and table.n >= FEWEST_FOR_ONE_FOLD:
        return _one_fold(table, scaling, fit, spectrum)
    rows = table.dense
    folds = np.array_split(np.arange(table.n), min(FOLDS, table.n))
    return np.concatenate(
        [refit(np.delete(rows, fold, axis=0), scaling, fit.k).project(rows[fold]).q for fold in folds]
    )


def _one_fold(table: CentredTable, scaling: Scaling, fit: Subspace, spectrum: Spectrum) -> Floats:
    """The last tenth is held out. Beyond twenty rows a variable, more rows would hardly change the fit."""
    rows = table.rows.thinned(max(20 * table.p, HELD_OUT_CELLS // table.p))
    rest, held = (table if rows.n == table.n else CentredTable.of(rows)).split(rows.n - rows.n // FOLDS)
    scale, vectors, k = scale_for(scaling, rest.sd), fit.eigenvectors[:, : fit.k], fit.k
    following = spectrum.eigenvalues[k] if k < len(spectrum.eigenvalues) else spectrum.following or 0.0
    # From the full fit, each power step sheds the held-out rows' influence by the ratio of these eigenvalues.
    gap = np.clip(following / spectrum.eigenvalues[k - 1], 1e-3, 0.99)
    for _ in range(int(np.clip(np.ceil(np.log(0.1) / np.log(gap)), 1, 6))):
        vectors = np.linalg.qr(rest.times_covariance(vectors, scale))[0]
    refitted = Subspace(rest.mean, scale, (rest.sd / scale) ** 2, fit.eigenvalues, vectors, k)
    return np.concatenate(list(held.map(lambda block, _: refitted.project(block).q)))
