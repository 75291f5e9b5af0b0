"""Whether the correlations are fit for a component analysis: KMO, Bartlett's test, and what makes them undefined."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from pcacore.core.arrays import Floats, Ints, ratio

HIGH_CORRELATION = 0.95
SINGULAR = 1e-11
MOST_VARIABLES = 1000
LOW_KMO = 0.5


@dataclass(frozen=True)
class Adequacy:
    """The Kaiser-Meyer-Olkin measure, and Bartlett's test of sphericity."""

    kmo: float | None  # None when nothing is correlated
    kmo_by_variable: Floats
    chi2: float
    df: int
    p: float


def assess(correlation: Floats, n: int, rounding: Floats) -> tuple[Adequacy | None, Ints]:
    """The tests or, where they are undefined, None and the variables that depend on each other.

    `rounding` is the variance that the precision of the input adds to each autoscaled variable.
    """
    p = len(correlation)
    eigenvalues, vectors = np.linalg.eigh(correlation)
    null = eigenvalues < SINGULAR * eigenvalues[-1] + rounding @ vectors**2
    dependent = np.flatnonzero(np.linalg.norm(vectors[:, null], axis=1) > 1e-6 + np.sqrt(rounding.max()))
    if null.any():
        return None, dependent
    inverse = (vectors / eigenvalues) @ vectors.T
    plain = _squares_off_diagonal(correlation)
    partial = _squares_off_diagonal(inverse / np.sqrt(np.outer(np.diag(inverse), np.diag(inverse))))
    kmo = float(plain.sum() / (plain.sum() + partial.sum())) if plain.sum() > 1e-20 else None
    chi2 = max(0.0, float(-(n - 1 - (2 * p + 5) / 6) * np.log(eigenvalues).sum()))
    df = p * (p - 1) // 2
    return Adequacy(kmo, ratio(plain, plain + partial), chi2, df, float(chdtrc(df, chi2))), dependent


def correlated_pairs(correlation: Floats) -> tuple[Ints, Ints]:
    """The two variables of each pair that is highly correlated."""
    first, second = np.nonzero(np.triu(np.abs(correlation) >= HIGH_CORRELATION, 1))
    return first, second


def _squares_off_diagonal(matrix: Floats) -> Floats:
    return np.asarray(((matrix - np.diag(np.diag(matrix))) ** 2).sum(axis=0))
