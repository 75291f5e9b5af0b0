"""`PCA`, a scikit-learn transformer on the same core as the workflow."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from pcacore.core.arrays import EPSILON, Floats
from pcacore.core.blocks import Matrix
from pcacore.core.decomposition import fit_subspace
from pcacore.core.parallel import repeatable
from pcacore.core.scaling import POWERS, Scaling
from pcacore.wording.terms import components


class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Principal component analysis with scalings, rules for the number of components, T² and Q.

    Parameters
    ----------
    n_components : int, float, {"auto", "kaiser", "cv"} or None, default=None
        A count, a share of the variance such as 0.95, or a rule: parallel analysis, Kaiser's, or cross-validation.
        None keeps all. Components without variance are never kept.
    scaling : {"center", "autoscale", "pareto"}, default="center"
        Whether centred variables are divided by nothing, by their standard deviation, or by its square root.
    whiten : bool, default=False
        Whether the scores are given a variance of 1.
    random_state : int, default=0
        Seeds the rules "auto" and "cv".
    """

    def __init__(
        self,
        n_components: float | str | None = None,
        *,
        scaling: Scaling = "center",
        whiten: bool = False,
        random_state: int | None = 0,
    ) -> None:
        self.n_components = n_components
        self.scaling = scaling
        self.whiten = whiten
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Fits the components to the rows of X."""
        if self.scaling not in POWERS:
            raise ValueError(f"scaling must be one of {', '.join(POWERS)}, not {self.scaling!r}")
        # The fit's first pass finds what is not finite, which spares one of its own.
        values = Matrix.of(validate_data(self, X, dtype=np.float64, ensure_min_samples=2, ensure_all_finite=False))
        with repeatable():
            self._subspace = fit_subspace(values, self.scaling, self._rule(values.n, values.p), self.random_state or 0)
        fitted = self._subspace
        self.n_samples_ = values.n
        self.n_components_ = self._n_features_out = fitted.k
        self.mean_ = fitted.mean
        self.scale_ = fitted.scale
        self.components_ = fitted.eigenvectors.T
        self.explained_variance_ = fitted.eigenvalues[: fitted.k]
        self.explained_variance_ratio_ = self.explained_variance_ / fitted.total_variance
        self.singular_values_ = np.sqrt(self.explained_variance_ * (values.n - 1))
        left_over = max(0.0, fitted.total_variance - self.explained_variance_.sum())
        discarded = min(values.n, values.p) - fitted.k
        self.noise_variance_ = left_over / discarded if discarded else 0.0
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """The scores."""
        scores = self._by_block(X, lambda block: self._subspace.scaled(block) @ self._subspace.eigenvectors)
        return self._subspace.standardised(scores) if self.whiten else scores

    def inverse_transform(self, X: ArrayLike) -> Floats:
        """The values that these scores stand for, in the variables' own units."""
        check_is_fitted(self)
        scores = check_array(X, dtype=np.float64)
        if scores.shape[1] != self.n_components_:
            raise ValueError(f"X has {scores.shape[1]} columns, but there are {self.n_components_} components")
        if self.whiten:
            scores = scores * np.sqrt(self.explained_variance_)
        return self._subspace.unscaled(self._subspace.rebuilt(scores))

    def t2(self, X: ArrayLike) -> Floats:
        """Hotelling's T²: each row's squared distance within the components, in standard deviations."""
        return self._by_block(X, lambda block: self._subspace.project(block).t2)

    def q(self, X: ArrayLike) -> Floats:
        """Q: each row's squared distance from the components, in scaled units."""
        return self._by_block(X, lambda block: self._subspace.project(block).q)

    def score_samples(self, X: ArrayLike) -> Floats:
        """Each row's log-likelihood under probabilistic PCA (Tipping and Bishop)."""
        distances = self.t2(X)
        spread = np.log(2 * np.pi * self.scale_**2).sum() + np.log(self.explained_variance_).sum()
        beyond = self.n_features_in_ - self.n_components_
        if beyond:
            noise = max(self.noise_variance_, EPSILON * self.explained_variance_[0])
            distances += self.q(X) / noise
            spread += beyond * np.log(noise)
        return np.asarray(-(distances + spread) / 2)

    def score(self, X: ArrayLike, y: object = None) -> float:
        """The mean log-likelihood, by which a grid search can choose the count."""
        return float(self.score_samples(X).mean())

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """PC1, PC2 and so on."""
        count = len(super().get_feature_names_out(input_features))
        return np.array(components(count), dtype=object)

    def _rule(self, n: int, p: int) -> int | str:
        given = self.n_components
        if given is None:
            return min(n, p)
        if isinstance(given, Integral) and 1 <= int(given) <= min(n, p):
            return int(given)
        if isinstance(given, Real) and 0 < float(given) < 1:
            return f"{100 * float(given)}%"
        if given in ("auto", "kaiser", "cv"):
            return str(given)
        raise ValueError(
            f"n_components={given!r} must be a count from 1 to min(n_samples, n_features)={min(n, p)}, "
            "a share between 0 and 1, 'auto', 'kaiser', 'cv' or None"
        )

    def _by_block(self, X: ArrayLike, function: Callable[[Floats], Floats]) -> Floats:
        check_is_fitted(self)
        values = Matrix.of(validate_data(self, X, dtype=np.float64, reset=False))
        with repeatable():
            return np.concatenate(list(values.map(lambda block, _: function(block))))
