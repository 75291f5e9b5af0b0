"""Outliers in a few dimensions: the minimum covariance determinant, then a forward search from its core."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri

from pcacore.core.arrays import Floats, Ints

CORE_SHARE = 0.75
FALSE_ALARMS = 0.05  # the share of clean normal tables in which some row passes the cut-off
# The search picks the tightest core, which leaves the other rows further out than the F distribution allows for.
SELECTION = 1.15
MOST_STARTS = 200
SEARCH_WORK = 2_000_000  # starts times rows times the square of the dimension
RIDGE = 1e-10  # keeps the covariance of rows that lie exactly in a plane invertible


@dataclass(frozen=True)
class Ellipsoid:
    """The cut-off around the core of the rows."""

    centre: Floats
    whitening: Floats

    def excess(self, rows: Floats) -> Floats:
        """Mahalanobis distances, in multiples of the cut-off."""
        white = (rows - self.centre) @ self.whitening
        return np.asarray(np.sqrt(np.einsum("ij,ij->i", white, white)))


def core_size(n: int) -> int:
    """How many of n rows make the core."""
    return int(np.ceil(CORE_SHARE * n))


def fit_ellipsoid(rows: Floats, judged: int, start: Ints, rng: np.random.Generator) -> Ellipsoid:
    """The core takes in every row that it would predict, until none is left. The cut-off suits `judged` rows.

    The rows should have a spread near 1. `start` is a core worth trying.
    """
    d = rows.shape[1]
    inside = np.zeros(len(rows), dtype=bool)
    if not d:
        return Ellipsoid(np.empty(0), np.empty((0, 0)))
    inside[_tightest_core(rows, start, rng)] = True
    while True:
        m = int(inside.sum())
        cutoff = SELECTION * d * (m * m - 1) / (m * (m - d)) * fdtri(d, m - d, 1 - FALSE_ALARMS / judged)
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(rows[inside].T)))
        ellipsoid = Ellipsoid(rows[inside].mean(axis=0), axes / np.sqrt(np.maximum(variances, RIDGE) * cutoff))
        inside |= ellipsoid.excess(rows) <= 1
        if inside.sum() == m:
            return ellipsoid


def _tightest_core(rows: Floats, start: Ints, rng: np.random.Generator) -> Ints:
    """Rousseeuw and Van Driessen's concentration steps, from many starts at once."""
    n, d = rows.shape
    starts = int(np.clip(SEARCH_WORK // (n * d * d), 4, MOST_STARTS if n < 200 else 20))
    cores = np.vstack([_concentrated(rows, rng.random((starts, n)).argpartition(d, axis=1)[:, : d + 1])[0], start])
    for step in range(30):
        following, volumes = _concentrated(rows, cores)
        if step > 2 and np.array_equal(np.sort(following), np.sort(cores)):
            break
        cores = following[np.argsort(volumes, kind="stable")[: len(cores) if step < 2 else 5]]
    return np.asarray(cores[0])


def _concentrated(rows: Floats, subsets: Ints) -> tuple[Ints, Floats]:
    """For each subset: the core of rows nearest to it, and the logarithm of its own determinant."""
    chosen = rows[subsets]
    centres = chosen.mean(axis=1, keepdims=True)
    chosen -= centres
    scatter = chosen.transpose(0, 2, 1) @ chosen / subsets.shape[1]
    scatter += RIDGE * np.eye(rows.shape[1]) * (1 + 1e-3 * np.einsum("sii->si", scatter))[:, None]
    deviations = rows - centres
    distances = np.einsum("sij,sij->si", deviations @ np.linalg.inv(scatter), deviations)
    h = core_size(len(rows))
    return distances.argpartition(h - 1, axis=1)[:, :h], np.linalg.slogdet(scatter)[1]
