"""How many components: the rules, side by side."""

import numpy as np

from pcacore.core import sizes
from pcacore.core.arrays import Floats
from pcacore.core.centred import CentredTable
from pcacore.core.count.parallel_analysis import ROUNDING
from pcacore.core.refit import refit

FOLDS = 7
MOST_VALIDATED = 30


def kaiser(eigenvalues: Floats, total: float, p: int) -> int:
    """How many eigenvalues exceed their mean."""
    return int((eigenvalues > total / p * (1 + ROUNDING)).sum())


def reaching(eigenvalues: Floats, total: float, percent: float) -> int:
    """One more than there are, when they do not reach the share."""
    if percent == 100 and eigenvalues.sum() >= total * (1 - ROUNDING):
        return int((eigenvalues > 0).sum())
    return 1 + int((np.cumsum(eigenvalues) < total * (percent / 100 - ROUNDING)).sum())


def cross_validate(table: CentredTable, seed: int) -> int:
    """The count that best predicts each cell of a held-out row from the row's other cells (Bro and others, 2008).

    Predicting whole rows would not do: their error only falls as components are added.
    """
    rng = np.random.default_rng(seed)
    values = table.rows
    if not table.is_small:
        columns = np.sort(rng.permutation(table.p)[: sizes.VALIDATED_VARIABLES])
        values = values.sampled(min(20_000, sizes.VALIDATED_CELLS // len(columns)), seed).with_columns(columns)
    rows = values.read()
    sd = rows.std(axis=0)
    z = (rows - rows.mean(axis=0))[:, sd > 0] / sd[sd > 0]
    # Folds follow the values, not the file, so that the order of the rows changes nothing.
    folds = np.empty(len(z), dtype=int)
    folds[np.argsort((z**2).sum(axis=1), kind="stable")] = rng.permutation(len(z)) % FOLDS
    most = max(1, min(MOST_VALIDATED, z.shape[1] - 1, len(z) - 2 - len(z) // FOLDS))
    errors = np.zeros(most)
    for fold in np.unique(folds):
        fit = refit(z[folds != fold], "center", most)
        residuals = z[folds == fold] - fit.mean
        leverage = np.zeros(z.shape[1])
        errors[fit.k :] = np.inf
        for k, vector in enumerate(fit.eigenvectors.T):
            residuals -= np.outer(residuals @ vector, vector)
            leverage += vector**2
            # Leaving one cell out of a least-squares fit enlarges its residual by 1 / (1 - leverage).
            errors[k] += (residuals**2).sum(axis=0) @ np.maximum(1 - leverage, 1e-6) ** -2
    return 1 + int(np.argmax(errors <= errors.min() * (1 + 1e-6) + 1e-12))
