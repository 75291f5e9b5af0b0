"""Rotation of the retained components."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from pcacore.core.arrays import Floats, ratio
from pcacore.core.signs import benefit_signs, signs


@dataclass(frozen=True)
class Rotation:
    """Retained components, turned. Its formulas hold whether or not they stay at right angles."""

    method: str
    matrix: Floats  # takes the loadings to the pattern
    loadings: Floats  # before rotation
    total_variance: float

    @cached_property
    def pattern(self) -> Floats:
        """The rotated loadings: each variable's weights on the components."""
        return self.loadings @ self.matrix

    @property
    def correlations(self) -> Floats:
        """Among the components."""
        return self._from_standardised.T @ self._from_standardised

    @property
    def structure(self) -> Floats:
        """Each scaled variable's covariance with each component."""
        return self.pattern @ self.correlations

    @property
    def score_coefficients(self) -> Floats:
        """The scaled variables' weights that give rotated scores of variance 1."""
        return np.asarray((self.loadings / self._eigenvalues) @ self._from_standardised)

    @property
    def variances(self) -> Floats:
        """The variance that each component carries: the sum of its squared structure."""
        return np.asarray((self.structure**2).sum(axis=0))

    @property
    def percent(self) -> Floats:
        """Each component's share of the total variance."""
        return 100 * self.variances / self.total_variance

    @property
    def cumulative_percent(self) -> Floats:
        """The running sum of the shares."""
        return np.cumsum(self.percent)

    def scores(self, unrotated: Floats) -> Floats:
        """Rotated scores of variance 1, from the scores of the retained components and any after them."""
        standardised = unrotated[:, : len(self.matrix)] / np.sqrt(self._eigenvalues)
        return np.asarray(standardised @ self._from_standardised)

    @cached_property
    def _eigenvalues(self) -> Floats:
        return np.asarray((self.loadings**2).sum(axis=0))

    @cached_property
    def _from_standardised(self) -> Floats:
        return np.asarray(np.linalg.inv(self.matrix).T, dtype=np.float64)


def rotate(
    method: str, loadings: Floats, total_variance: float, directions: Floats | None = None, tolerance: float = 1e-11
) -> Rotation:
    """With `directions`, which are -1 where lower is better, better values raise each component on the whole."""
    matrix = varimax(loadings, tolerance)
    pattern = loadings @ matrix
    matrix *= signs(pattern) if directions is None else benefit_signs(pattern, directions)
    return Rotation(method, matrix, loadings, total_variance)


def varimax(loadings: Floats, tolerance: float) -> Floats:
    """Kaiser's rotation matrix, its columns sorted by the variance they carry.

    Planes are turned one at a time, as in SPSS. The common SVD iteration never leaves a symmetric start,
    which every two-variable table has.
    """
    k = loadings.shape[1]
    normal = ratio(loadings, np.linalg.norm(loadings, axis=1, keepdims=True))
    rotation = np.eye(k)
    for _ in range(2000):
        largest = 0.0
        for a, b in combinations(range(k), 2):
            doubled = (normal[:, a] + 1j * normal[:, b]) ** 2
            pull = doubled @ doubled - doubled.sum() ** 2 / len(doubled)
            if abs(pull) > 1e-12:
                angle = float(np.angle(pull)) / 4
                turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
                normal[:, [a, b]], rotation[:, [a, b]] = normal[:, [a, b]] @ turn, rotation[:, [a, b]] @ turn
                largest = max(largest, abs(angle))
        if largest < tolerance:
            break
    variances = ((loadings @ rotation) ** 2).sum(axis=0)
    return rotation[:, np.argsort(-variances.astype(np.float32), kind="stable")]
