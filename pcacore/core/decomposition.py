"""Decomposes a table under each scaling, and counts the components to retain."""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from pcacore.core.arrays import Floats
from pcacore.core.blocks import Matrix
from pcacore.core.centred import CentredTable, precision_of
from pcacore.core.count import rules
from pcacore.core.count.cross_validation import approximate_q2, best_count, cross_validated_q2
from pcacore.core.count.parallel_analysis import ParallelAnalysis
from pcacore.core.model import Subspace
from pcacore.core.moments import Moments, scale_for
from pcacore.core.scaling import Scaling
from pcacore.core.solvers import Eigendecomposition, choose_solver, solve

CUMULATIVE = "85%"


class Decomposition:
    """`rule` is a count, a share such as "85%", or one of "auto", "kaiser" and "cv"."""

    def __init__(self, table: CentredTable, rule: int | str, seed: int, every_eigenvalue: bool = False) -> None:
        self.table = table
        self.parallel_analysis = ParallelAnalysis(table, seed)
        self._rule = rule
        self._seed = seed
        self._solver = choose_solver(table, every_eigenvalue)
        self._solved: dict[Scaling, Eigendecomposition] = {}

    def solved(self, scaling: Scaling) -> Eigendecomposition:
        """The eigenvalues and eigenvectors, which are computed once."""
        if scaling not in self._solved:
            count = partial(self._count, self._rule, scaling)
            self._solved[scaling] = solve(self.table, scale_for(scaling, self.table.sd), count, self._solver)
        return self._solved[scaling]

    def subspace(self, scaling: Scaling) -> Subspace:
        """With the components that the rule retains, and at least one."""
        solved = self.solved(scaling)
        scale = scale_for(scaling, self.table.sd)
        k = int(np.clip(self._count(self._rule, scaling, solved.eigenvalues), 1, solved.vectors.shape[1]))
        variances = (self.table.sd / scale) ** 2
        return Subspace(scaling, self.table.mean, scale, variances, solved.eigenvalues, solved.vectors, k)

    def counts_by_rule(self, scaling: Scaling) -> dict[str, int | None]:
        """What each rule would keep. On a large table, a rule that would cost another fit is left open."""
        return {rule: self._count_if_known(rule, scaling) for rule in ("auto", "kaiser", CUMULATIVE, "cv")}

    def _count_if_known(self, rule: str, scaling: Scaling) -> int | None:
        source: Scaling = "autoscale" if rule == "auto" else scaling
        is_cheap = self.table.is_small or (rule != "cv" and (source in self._solved or self.table.values is None))
        if not is_cheap and rule != self._rule:
            return None
        solved = self.solved(source)
        known = np.append(solved.eigenvalues, [solved.following] if solved.following else [])
        kept = self._count(rule, source, known)
        return min(kept, len(known)) if solved.following is None or rule == "cv" or kept < len(known) else None

    def q2(self, fit: Subspace) -> Floats:
        """The share of a held-out cell's variance that the leading one, two and more components predict."""
        if not self.table.is_small:
            return approximate_q2(fit, self.table.n)
        if fit.scaling == "autoscale":
            return self._autoscaled_q2
        return cross_validated_q2(self.table, fit.scaling, self._seed)

    @cached_property
    def _autoscaled_q2(self) -> Floats:
        return cross_validated_q2(self.table, "autoscale", self._seed)

    def _count(self, rule: int | str, scaling: Scaling, eigenvalues: Floats) -> int:
        if isinstance(rule, int):
            return rule
        if rule == "cv":
            return best_count(self._autoscaled_q2)
        if rule == "auto":
            # On unscaled data one large variable defeats permutation, so every scaling takes the autoscaled count.
            autoscaled = eigenvalues if scaling == "autoscale" else self.solved("autoscale").eigenvalues
            return self.parallel_analysis.exceeded(autoscaled)
        total = float(((self.table.sd / scale_for(scaling, self.table.sd)) ** 2).sum())
        if rule == "kaiser":
            return rules.kaiser(eigenvalues, total, self.table.p)
        return rules.reaching(eigenvalues, total, float(rule.removesuffix("%")))


def fit_subspace(values: Matrix, scaling: Scaling, rule: int | str, seed: int) -> Subspace:
    """The retained components of a complete table. Constant columns take no part, and get weights of zero."""
    with np.errstate(invalid="ignore"):
        moments = Moments.of(values)
    if not (moments.is_of_all(values.n) and np.isfinite([moments.low, moments.high]).all()):
        raise ValueError("the values contain NaN or infinity")
    varying = np.flatnonzero(~moments.constant & (moments.sd > 0))
    if not len(varying):
        raise ValueError("no column varies")
    columns = values.with_columns(varying)
    table = replace(CentredTable.of(columns, moments.select(varying)), precision=precision_of(columns))
    found = Decomposition(table, rule, seed).subspace(scaling)
    scale = np.ones(values.p)
    variances = np.zeros(values.p)
    vectors = np.zeros((values.p, found.k))
    scale[varying] = found.scale
    variances[varying] = found.variances
    vectors[varying] = found.eigenvectors[:, : found.k]
    return replace(found, mean=moments.mean, scale=scale, variances=variances, eigenvectors=vectors)
