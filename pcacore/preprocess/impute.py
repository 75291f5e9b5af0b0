"""Regularised iterative PCA (Josse and Husson): fit, fill the gaps from the fit, and repeat."""

from pathlib import Path

import numpy as np

from pcacore.core import sizes
from pcacore.core.arrays import Floats
from pcacore.core.blocks import Matrix
from pcacore.core.centred import CentredTable
from pcacore.core.count.parallel_analysis import ParallelAnalysis
from pcacore.core.model import Subspace, keeping_sign
from pcacore.core.moments import Moments
from pcacore.core.refit import refit
from pcacore.preprocess.selection import Selection

MOST_ROUNDS = 200
TOLERANCE = 1e-4  # of a standard deviation


def impute(selection: Selection, components: int | None, seed: int, folder: Path | None) -> Selection:
    """Fills the gaps from a fit of so many components, or of those above chance."""
    values = selection.values
    most = max(50, sizes.IMPUTED_CELLS // values.p)
    rows = values.sampled(most if values.p <= sizes.IMPUTED_SIDE else min(most, sizes.IMPUTED_SIDE), seed).read()
    gaps = np.isnan(rows)
    observed = Moments.of(values)
    rows = np.where(gaps, observed.mean, rows)
    # Every scaling is filled from the autoscaled fit, so that all models describe the same table.
    if components is None:
        eigenvalues = refit(rows, "autoscale", min(rows.shape)).eigenvalues
        components = ParallelAnalysis(CentredTable.of(Matrix.of(rows)), seed).exceeded(eigenvalues)
    k = max(1, min(components, values.p - 1, len(rows) - 2))
    for _ in range(MOST_ROUNDS):
        fit = refit(rows, "autoscale", k)
        if not fit.k:
            return selection  # every variable is constant, which the next step reports
        filled = _filled(np.where(gaps, np.nan, rows), fit, observed.signs)
        change = np.abs((filled - rows) / fit.scale).max()
        rows = filled
        if change < TOLERANCE:
            break
    return selection.rewritten(lambda block, _: _filled(block, fit, observed.signs), folder, "imputed")


def _filled(block: Floats, fit: Subspace, signs: Floats) -> Floats:
    expected = fit.scaled(block.copy()) * np.where(fit.variances > 0, fit.scale, 0) + fit.mean
    return np.where(np.isnan(block), keeping_sign(expected, signs), block)
