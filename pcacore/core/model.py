"""A fitted model, and the one projection that fitted, excluded and new samples all go through."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from pcacore.core.arrays import Bools, Floats, Ints, ratio
from pcacore.core.rotation import Rotation
from pcacore.core.scaling import Scaling
from pcacore.core.transforms.chain import TransformChain

Status = Literal["ok", "extreme", "outlier"]
STATUSES: tuple[Status, ...] = ("ok", "extreme", "outlier")
OK, EXTREME, OUTLIER = range(3)


@dataclass(frozen=True)
class Limits:
    """None where a limit degenerates."""

    t2: float | None = None
    q: float | None = None

    def chance(self, alpha: float) -> float:
        """The share of good samples beyond either limit."""
        return 1 - (1 - alpha) ** ((self.t2 is not None) + (self.q is not None))

    def excess(self, t2: Floats, q: Floats) -> Floats:
        """The greater of each sample's distances, in multiples of its limit."""
        return np.asarray(np.maximum(t2 / (self.t2 or np.inf), q / (self.q or np.inf)))

    def exceeded(self, t2: Floats, q: Floats) -> np.ndarray:
        """Whether each sample is beyond either limit."""
        return (t2 > (self.t2 or np.inf)) | (q > (self.q or np.inf))


@dataclass(frozen=True)
class HeldOutliers:
    """The outliers among the samples that a model was fitted to."""

    count: int
    names: list[str]
    matter: bool  # they are gross, or turn the components


@dataclass(frozen=True)
class Projection:
    """A block of rows as a model sees them."""

    scores: Floats
    t2: Floats
    q: Floats
    residuals: Floats


@dataclass(frozen=True)
class Subspace:
    """Where the samples lie: k directions about a centre, in scaled units."""

    scaling: Scaling
    mean: Floats
    scale: Floats
    variances: Floats  # of the scaled variables
    eigenvalues: Floats
    eigenvectors: Floats  # may hold more than k
    k: int

    @property
    def total_variance(self) -> float:
        """Of the scaled variables."""
        return float(self.variances.sum())

    @property
    def sd(self) -> Floats:
        """Of the variables before scaling."""
        return np.sqrt(self.variances) * self.scale

    @property
    def usual_band(self) -> Floats:
        """Two rows: each variable's mean less and plus two standard deviations."""
        return np.array([self.mean - 2 * self.sd, self.mean + 2 * self.sd])

    @property
    def score_coefficients(self) -> Floats:
        """The weights that give scores of variance 1."""
        return self.eigenvectors / np.sqrt(self.eigenvalues[: self.eigenvectors.shape[1]])

    @property
    def loadings(self) -> Floats:
        """The eigenvectors times the roots of their eigenvalues."""
        return self.eigenvectors * np.sqrt(self.eigenvalues[: self.eigenvectors.shape[1]])

    @property
    def percent(self) -> Floats:
        """Each component's share of the total variance."""
        return 100 * self.eigenvalues / self.total_variance

    def axes(self, rotation: Rotation | None) -> tuple[str, Floats, Floats]:
        """The prefix, percentages and loadings of the principal components, or of their rotation."""
        return ("RC", rotation.percent, rotation.pattern) if rotation else ("PC", self.percent, self.loadings)

    @property
    def cumulative_percent(self) -> Floats:
        """The running sum of the components' shares."""
        return np.cumsum(self.percent)

    @property
    def retained_percent(self) -> float:
        """The share of the variance that the retained components carry."""
        return float(self.percent[: self.k].sum())

    @property
    def contributions(self) -> Floats:
        """Each variable's share of each component, in percent."""
        return 100 * self.eigenvectors**2

    def of_variables(self, columns: Ints) -> "Subspace":
        """For scaling and rebuilding just these, of complete rows."""
        mean, scale, variances = self.mean[columns], self.scale[columns], self.variances[columns]
        return Subspace(self.scaling, mean, scale, variances, self.eigenvalues, self.eigenvectors[columns], self.k)

    def standardised(self, scores: Floats) -> Floats:
        """Scores in units of their standard deviations."""
        return scores / np.sqrt(self.eigenvalues[: scores.shape[1]])

    def rebuilt(self, scores: Floats) -> Floats:
        """The scaled values that these leading scores stand for."""
        return scores @ self.eigenvectors[:, : scores.shape[1]].T

    def unscaled(self, z: Floats) -> Floats:
        """Scaled values back in the variables' own units."""
        return z * self.scale + self.mean

    def relative_residuals(self, rows: Floats) -> Floats:
        """In multiples of each variable's usual residual. Overwrites the rows."""
        return ratio(self.project(rows).residuals, self.residual_sd)

    def communalities(self, components: int) -> Floats:
        """The share of each variable's variance that the leading components rebuild."""
        return np.minimum(1, ratio((self.loadings[:, :components] ** 2).sum(axis=1), self.variances))

    @cached_property
    def residual_sd(self) -> Floats:
        """Each scaled variable's usual distance from what the retained components rebuild."""
        return np.sqrt(self.variances * np.maximum(1 - self.communalities(self.k), 1e-12))

    def scaled(self, block: Floats) -> Floats:
        """In place. A missing cell becomes what the row's other cells lead one to expect."""
        block -= self.mean
        block /= self.scale
        incomplete = np.flatnonzero(np.isnan(block @ np.ones(block.shape[1])))
        if len(incomplete):
            z = block if len(incomplete) == len(block) else block[incomplete]
            gaps = np.isnan(z)
            columns = np.flatnonzero(gaps.any(axis=0))
            z[gaps] = 0
            gaps = gaps[:, columns]
            z[:, columns] += gaps * self._expected(z, gaps, columns)
            if z is not block:
                block[incomplete] = z
        return block

    def project(self, block: Floats) -> Projection:
        """Overwrites the block with the residuals."""
        z = self.scaled(block)
        scores = z @ self.eigenvectors
        retained = scores[:, : self.k]
        # A few rows at a time, so that the rebuilt values never leave the processor's cache.
        height = max(4, 50_000 // z.shape[1])
        for start in range(0, len(z), height):
            z[start : start + height] -= retained[start : start + height] @ self._directions
        return Projection(scores, retained**2 @ (1 / self.eigenvalues[: self.k]), np.einsum("ij,ij->i", z, z), z)

    @cached_property
    def _directions(self) -> Floats:
        return np.ascontiguousarray(self.eigenvectors[:, : self.k].T)

    def _expected(self, z: Floats, gaps: Bools, columns: Ints) -> Floats:
        """In the columns that have gaps, at which z is 0.

        They follow from probabilistic PCA, which shrinks weak components instead of trusting them.
        """
        weights, information = self._probabilistic
        own = weights[columns]
        normal = np.tile(information, (len(z), 1, 1))
        for a in range(self.k):
            normal[:, a] -= gaps @ (own * own[:, [a]])
        factors = np.linalg.solve(normal, (z @ weights)[..., None])[..., 0]
        return np.asarray(factors @ own.T)

    @cached_property
    def _probabilistic(self) -> tuple[Floats, Floats]:
        """The weights W of probabilistic PCA, and WᵀW + σ²I."""
        eigenvalues = self.eigenvalues[: self.k]
        noise = max((self.total_variance - eigenvalues.sum()) / max(1, len(self.mean) - self.k), 1e-9 * eigenvalues[-1])
        weights = self.eigenvectors[:, : self.k] * np.sqrt(np.maximum(eigenvalues - noise, 0))
        return weights, weights.T @ weights + noise * np.eye(self.k)


@dataclass(frozen=True)
class Model(Subspace):
    """All that is needed to project and judge new samples."""

    variables: list[str]
    transforms: TransformChain
    n: int
    alpha: float
    limits: Limits  # for the fitted samples
    new_limits: Limits
    new_outlier_limits: Limits
    cloud: Floats  # some fitted samples' first two scores, to draw new samples against
    units: dict[str, str]
    has_samples: bool = True
    rotation: Rotation | None = None
    limit_methods: dict[str, str] = field(default_factory=dict)  # empty in format 1, which did not record them
    correlation_times: Floats = field(default_factory=lambda: np.empty(0))  # in rows: each score's, T²'s and Q's
    outliers: HeldOutliers | None = None
    constants: dict[str, float | None] = field(default_factory=dict)  # None for what was never detected
    signs: Floats = field(default_factory=lambda: np.empty(0))  # 1 or -1 where all of a variable's values had it

    def _expected(self, z: Floats, gaps: Bools, columns: Ints) -> Floats:
        expected = super()._expected(z, gaps, columns)
        if not len(self.signs):
            return expected
        return keeping_sign(expected, self.signs[columns], zero=-self.mean[columns] / self.scale[columns])

    @property
    def columns(self) -> Ints:
        """Where the model's variables stand among the transforms' outputs."""
        return np.flatnonzero(np.isin(self.transforms.outputs, self.variables))

    @property
    def serial_time(self) -> float:
        """The longest correlation time."""
        return float(self.correlation_times.max(initial=1))

    @property
    def has_collapsed_limit(self) -> bool:
        """Format 1 could store a Q limit for new samples that most of the model's own would fail."""
        if self.limit_methods or self.new_limits.q is None:
            return False
        mean_q = (self.total_variance - self.eigenvalues[: self.k].sum()) * (self.n - 1) / self.n
        floor = max(mean_q, (self.limits.q or 0) * 0.7) if self.alpha <= 0.1 else mean_q / 10
        return bool(self.new_limits.q < floor or (self.new_outlier_limits.q or np.inf) < self.new_limits.q)

    def classify_new(self, t2: Floats, q: Floats) -> Ints:
        """The status of each new sample."""
        extreme = self.new_limits.exceeded(t2, q)
        outlier = self.new_outlier_limits.exceeded(t2, q)
        return np.where(outlier, OUTLIER, extreme).astype(np.int8)


def keeping_sign(values: Floats, signs: Floats, zero: Floats | float = 0.0) -> Floats:
    """A concentration that is filled in stops at zero."""
    return np.where((values - zero) * signs < 0, zero, values)


def cosines(first: Model, second: Model) -> Floats:
    """Between like-numbered retained components, over the variables that both models have."""
    _, ours, theirs = np.intersect1d(first.variables, second.variables, return_indices=True)
    count = min(max(first.k, second.k), first.eigenvectors.shape[1], second.eigenvectors.shape[1]) * (len(ours) > 1)
    a, b = first.eigenvectors[ours, :count], second.eigenvectors[theirs, :count]
    return ratio((a * b).sum(axis=0), np.linalg.norm(a, axis=0) * np.linalg.norm(b, axis=0))


def angles(first: Model, second: Model) -> list[float]:
    """In degrees, whatever the signs."""
    return [float(angle) for angle in np.degrees(np.arccos(np.minimum(np.abs(cosines(first, second)), 1)))]
