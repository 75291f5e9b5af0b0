"""Q²: how well each cell of a held-out row is predicted from the row's other cells (Bro and others, 2008).

Predicting whole rows would not do: their error only falls as components are added.
"""

import numpy as np

from pcacore.core import sizes
from pcacore.core.arrays import Floats
from pcacore.core.centred import CentredTable
from pcacore.core.model import Subspace
from pcacore.core.moments import scale_for
from pcacore.core.refit import refit
from pcacore.core.scaling import Scaling

FOLDS = 7
MOST_VALIDATED = 30


def cross_validated_q2(table: CentredTable, scaling: Scaling, seed: int) -> Floats:
    """For one component, for two, and so on. Minus infinity where a fold has too few."""
    rng = np.random.default_rng(seed)
    values = table.rows
    if not table.is_small:
        columns = np.sort(rng.permutation(table.p)[: sizes.VALIDATED_VARIABLES])
        values = values.sampled(min(20_000, sizes.VALIDATED_CELLS // len(columns)), seed).with_columns(columns)
    rows = values.read()
    sd = rows.std(axis=0)
    z = (rows - rows.mean(axis=0))[:, sd > 0] / scale_for(scaling, sd[sd > 0])
    # Folds follow the values, not the file, so that the order of the rows changes nothing.
    folds = np.empty(len(z), dtype=int)
    folds[np.argsort((z**2).sum(axis=1), kind="stable")] = rng.permutation(len(z)) % FOLDS
    errors = np.zeros(_most(*z.shape))
    without_components = 0.0
    for fold in np.unique(folds):
        fit = refit(z[folds != fold], "center", len(errors))
        residuals = z[folds == fold] - fit.mean
        without_components += (residuals**2).sum()
        leverage = np.zeros(z.shape[1])
        errors[fit.k :] = np.inf
        for k, vector in enumerate(fit.eigenvectors.T):
            residuals -= np.outer(residuals @ vector, vector)
            leverage += vector**2
            errors[k] += (residuals**2).sum(axis=0) @ _left_out(leverage)
    return 1 - errors / without_components


def approximate_q2(fit: Subspace, n: int) -> Floats:
    """From the fit alone, by the leverages of rows and variables."""
    most = min(_most(n, len(fit.mean)), fit.eigenvectors.shape[1])
    residuals = np.maximum(fit.variances[:, None] - np.cumsum(fit.loadings[:, :most] ** 2, axis=1), 0)
    errors = (residuals * _left_out(np.cumsum(fit.eigenvectors[:, :most] ** 2, axis=1))).sum(axis=0)
    return np.asarray(1 - errors * _left_out(np.arange(1, most + 1) / (n - 1)) / fit.total_variance)


def best_count(q2: Floats) -> int:
    """The fewest components that predict as well as any number does."""
    errors = 1 - q2
    return 1 + int(np.argmax(errors <= errors.min() * (1 + 1e-6) + 1e-16))


def _most(n: int, p: int) -> int:
    return max(1, min(MOST_VALIDATED, p - 1, n - 2 - n // FOLDS))


def _left_out(leverage: Floats) -> Floats:
    """Leaving a value out of a least-squares fit enlarges its squared residual by this factor."""
    return np.asarray(np.maximum(1 - leverage, 1e-6) ** -2)
