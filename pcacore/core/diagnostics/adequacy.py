"""Whether the correlations are fit for a component analysis: KMO, Bartlett's test, and what makes them undefined."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from pcacore.core.arrays import Floats, largest, ratio
from pcacore.support.findings import MOST_NAMED, Finding, info, warning

HIGH_CORRELATION = 0.95
SINGULAR = 1e-11
MOST_VARIABLES = 1000
LOW_KMO = 0.5


@dataclass(frozen=True)
class Adequacy:
    kmo: float | None  # None when nothing is correlated
    kmo_by_variable: Floats
    chi2: float
    df: int
    p: float


def assess(correlation: Floats, n: int, names: list[str], rounding: Floats) -> tuple[Adequacy | None, list[Finding]]:
    """`rounding` is the variance that the precision of the input adds to each autoscaled variable."""
    p = len(correlation)
    findings = _correlated_pairs(correlation, names)
    eigenvalues, vectors = np.linalg.eigh(correlation)
    if (null := eigenvalues < SINGULAR * eigenvalues[-1] + rounding @ vectors**2).any():
        dependent = [
            names[index]
            for index in np.flatnonzero(np.linalg.norm(vectors[:, null], axis=1) > 1e-6 + np.sqrt(rounding.max()))
        ]
        return None, [warning("dependent_variables", names=dependent[:MOST_NAMED], count=len(dependent)), *findings]
    inverse = (vectors / eigenvalues) @ vectors.T
    partial = inverse / np.sqrt(np.outer(np.diag(inverse), np.diag(inverse)))
    plain, partial = (((matrix - np.diag(np.diag(matrix))) ** 2).sum(axis=0) for matrix in (correlation, partial))
    kmo = float(plain.sum() / (plain.sum() + partial.sum())) if plain.sum() > 1e-20 else None
    chi2, df = max(0.0, float(-(n - 1 - (2 * p + 5) / 6) * np.log(eigenvalues).sum())), p * (p - 1) // 2
    adequacy = Adequacy(kmo, ratio(plain, plain + partial), chi2, df, float(chdtrc(df, chi2)))
    # With two variables KMO is one half whatever the data.
    if kmo is not None and kmo < LOW_KMO and p > 2:
        findings.append(info("low_kmo", kmo=kmo))
    if adequacy.p >= 0.05:
        findings.append(info("bartlett_not_significant", p=adequacy.p))
    return adequacy, findings


def _correlated_pairs(correlation: Floats, names: list[str]) -> list[Finding]:
    first, second = np.nonzero(np.triu(np.abs(correlation) >= HIGH_CORRELATION, 1))
    r = correlation[first, second]
    pairs = [[names[first[i]], names[second[i]], float(r[i])] for i in largest(np.abs(r), MOST_NAMED)]
    return [info("correlated_pairs", pairs=pairs, count=len(r))] if pairs else []
