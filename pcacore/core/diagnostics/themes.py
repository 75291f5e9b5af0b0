"""What each component is about, and what makes the components hard to read."""

from dataclasses import dataclass

import numpy as np

from pcacore.core.arrays import Floats
from pcacore.core.diagnostics.causes import Band, peaks
from pcacore.core.model import Model
from pcacore.support.findings import Finding, info, warning

MOST_DRIVERS = 4
CLEAR_CONTRAST = 0.7  # of the largest loading
DOMINANT_SHARE = 0.8


@dataclass(frozen=True)
class Theme:
    """Either an overall level of nearly all variables, or the variables that drive it on either side."""

    level: int  # how many variables move together, or 0
    rising: list[Band]
    falling: list[Band]


def theme(loadings: Floats, is_spectrum: bool) -> Theme:
    side = loadings * np.sign(np.sign(loadings).sum() or 1)
    low, high = np.quantile(side, [0.1, 0.9], method="nearest")
    if low > 0 and low >= high / 2:
        return Theme(int((side > 0).sum()), [], [])
    drivers = peaks(np.abs(loadings), is_spectrum, 3 if is_spectrum else MOST_DRIVERS)
    opposed = np.maximum(-loadings * np.sign(loadings[drivers[0].peak]), 0)
    if not any(opposed[driver.peak] for driver in drivers) and opposed.max() >= CLEAR_CONTRAST * np.abs(loadings).max():
        # The strongest all lie on one side, but to name only those would hide a contrast.
        drivers = drivers[: MOST_DRIVERS - 1] + peaks(opposed, is_spectrum, 1 if is_spectrum else 2)
    return Theme(0, [d for d in drivers if loadings[d.peak] > 0], [d for d in drivers if loadings[d.peak] < 0])


def close_eigenvalues(model: Model) -> list[Finding]:
    """Neighbours that differ by less than their sampling error (North's rule) and by less than a tenth."""
    values = model.eigenvalues[: model.k + 1]
    gaps = 1 - values[1:] / values[:-1]
    close = np.flatnonzero(gaps < min(0.1, np.sqrt(2 / model.n)))
    return [info("close_eigenvalues", first=int(i) + 1, gap=float(gaps[i]), count=len(close)) for i in close[:1]]


def dominant_variable(model: Model, leads: bool) -> list[Finding]:
    share = model.variances / model.total_variance
    top = int(np.argmax(share))
    weight = float(model.eigenvectors[top, 0] ** 2)
    if model.scaling == "autoscale" or weight < DOMINANT_SHARE or share[top] < max(0.5, 1.6 / len(share)):
        return []
    values = {"name": model.variables[top], "share": float(share[top]), "weight": weight, "scaling": model.scaling}
    return [(warning if leads else info)("dominant_variable", **values)]
