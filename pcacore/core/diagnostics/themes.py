"""What each component is about, and what makes the components hard to read."""

from dataclasses import dataclass

import numpy as np

from pcacore.core.arrays import Floats
from pcacore.core.diagnostics.causes import Band, peaks
from pcacore.core.model import Model

MOST_DRIVERS = 4
CLEAR_CONTRAST = 0.7  # of the largest loading
DOMINANT_SHARE = 0.8


@dataclass(frozen=True)
class Theme:
    """Either an overall level of nearly all variables, or the variables that drive it on either side."""

    level: int  # how many variables move together, or 0
    rising: list[Band]
    falling: list[Band]


def theme_of(loadings: Floats, is_spectrum: bool) -> Theme:
    """What one component's loadings say."""
    side = loadings * np.sign(np.sign(loadings).sum() or 1)
    low, high = np.quantile(side, [0.1, 0.9], method="nearest")
    # A few variables that carry much of the weight are the theme, however evenly the others move.
    heaviest = np.sort(side**2)[-max(1, len(side) // 20) :]
    if low > 0 and low >= high / 2 and heaviest.mean() <= 4 * (side**2).mean():
        return Theme(int((side > 0).sum()), [], [])
    drivers = peaks(np.abs(loadings), is_spectrum, 3 if is_spectrum else MOST_DRIVERS)
    opposed = np.maximum(-loadings * np.sign(loadings[drivers[0].peak]), 0)
    if not any(opposed[driver.peak] for driver in drivers) and opposed.max() >= CLEAR_CONTRAST * np.abs(loadings).max():
        # The strongest all lie on one side, but to name only those would hide a contrast.
        drivers = drivers[: MOST_DRIVERS - 1] + peaks(opposed, is_spectrum, 1 if is_spectrum else 2)
    return Theme(0, [d for d in drivers if loadings[d.peak] > 0], [d for d in drivers if loadings[d.peak] < 0])


def close_eigenvalues(model: Model) -> tuple[int, float] | None:
    """The first component within sampling error (North's rule) and a tenth of the next, and their relative gap."""
    values = model.eigenvalues[: model.k + 1]
    gaps = 1 - values[1:] / values[:-1]
    close = np.flatnonzero(gaps < min(0.1, np.sqrt(2 / model.n)))
    return (int(close[0]), float(gaps[close[0]])) if len(close) else None


def dominant_variable(model: Model) -> tuple[int, float] | None:
    """A variable that is nearly all of PC1 by its unit alone, and its share of the variance."""
    share = model.variances / model.total_variance
    top = int(np.argmax(share))
    weight = float(model.eigenvectors[top, 0] ** 2)
    if model.scaling == "autoscale" or weight < DOMINANT_SHARE or share[top] < max(0.5, 1.6 / len(share)):
        return None
    return top, float(share[top])
