"""Parallel analysis: how large the eigenvalues of an autoscaled table get by chance alone."""

import numpy as np

from pcacore.core import sizes
from pcacore.core.arrays import Floats
from pcacore.core.centred import CentredTable

DRAWS = 199
ROUNDING = 1e-9


class ParallelAnalysis:
    """The 95th percentile of each eigenvalue when the variables are unrelated."""

    def __init__(self, table: CentredTable, seed: int) -> None:
        self._table = table
        self._seed = seed
        self.permuted = table.values is not None and table.n * table.p <= sizes.PERMUTED_CELLS
        self._known = np.empty(0)

    def first(self, count: int) -> Floats:
        """The thresholds of the leading eigenvalues."""
        table = self._table
        rng = np.random.default_rng(self._seed)
        count = min(count, table.n - 1, table.p)
        if count > len(self._known):
            if self.permuted:
                draws = permuted_eigenvalues(table.dense / np.where(table.sd > 0, table.sd, 1), rng)
            else:
                draws = wishart_eigenvalues(table.n, table.p, max(count, 16), rng)
            fresh = np.sort(draws, axis=0)[int(0.95 * (DRAWS + 1)) - 1]
            self._known = np.concatenate([self._known, fresh[len(self._known) :]])
        return self._known[:count]

    def exceeded(self, eigenvalues: Floats) -> int:
        """How many leading eigenvalues stand above chance."""
        count = 16
        while True:
            thresholds = self.first(min(count, len(eigenvalues)))
            above = eigenvalues[: len(thresholds)] > thresholds * (1 + ROUNDING)
            if not above.all() or len(thresholds) < count:
                return int(np.logical_and.accumulate(above).sum())
            count *= 4


def permuted_eigenvalues(z: Floats, rng: np.random.Generator) -> Floats:
    """A row of eigenvalues for each draw, in which every column is shuffled alone."""
    # Sorted first, so that the result does not depend on the order of the rows.
    shuffled = np.sort(z.T, axis=1)
    draws = []
    for _ in range(DRAWS):
        rng.permuted(shuffled, axis=1, out=shuffled)
        draws.append(np.linalg.eigvalsh(shuffled @ shuffled.T if len(shuffled) < len(z) else shuffled.T @ shuffled))
    return np.array(draws)[:, ::-1] / (len(z) - 1)


def wishart_eigenvalues(n: int, p: int, count: int, rng: np.random.Generator) -> Floats:
    """Dumitriu and Edelman's bidiagonal model, whose leading rows carry the leading eigenvalues."""
    from scipy.linalg import eigvalsh_tridiagonal

    short, long = sorted((n - 1, p))
    size = min(short, max(300, 8 * count))
    diagonal = rng.chisquare(long - np.arange(size), (DRAWS, size))
    below = rng.chisquare(short - 1 - np.arange(size - 1), (DRAWS, size - 1))
    main = diagonal + np.pad(below, ((0, 0), (1, 0)))
    side = np.sqrt(diagonal[:, :-1] * below)
    # A correlation matrix has a fixed trace.
    traces = main.sum(axis=1) if size == short else np.full(DRAWS, float(short) * long)
    top = (max(0, size - count), size - 1)
    draws = [eigvalsh_tridiagonal(d, e, "i", top, tol=1e-5 * long) for d, e in zip(main, side, strict=True)]
    # Its diagonal does not vary either, which narrows the spread of the eigenvalues by this factor.
    narrowing = np.sqrt((short - 1) / (short + 1))
    scaled: Floats = p / short + (np.array(draws)[:, ::-1] * p / traces[:, None] - p / short) * narrowing
    return scaled
