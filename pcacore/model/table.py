"""A complete table about its means, with the products of it that the solvers share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcacore import progress
from pcacore.arrays import Floats, correlation_of
from pcacore.matrix import Matrix
from pcacore.model.moments import Moments
from pcacore.parallel import ordered_map

ORDINARY_CELLS = 1_000_000
ORDINARY_WORK = 200_000_000  # cells times the shorter side, which is what an SVD costs
SHORT_SIDE = 1000
PANEL_CELLS = 8_000_000


def is_ordinary(n: int, p: int) -> bool:
    return n * p <= ORDINARY_CELLS and n * p * min(n, p) <= ORDINARY_WORK


@dataclass(frozen=True)
class CentredTable:
    values: Matrix | None  # None when only the covariance matrix is known
    n: int
    mean: Floats
    sd: Floats
    given_covariance: Floats | None = None

    @staticmethod
    def of(values: Matrix, moments: Moments | None = None) -> "CentredTable":
        moments = moments or Moments.of(values)
        return CentredTable(values, values.n, moments.mean, np.where(moments.constant, 0, moments.sd))

    @staticmethod
    def of_covariance(covariance: Floats, n: int) -> "CentredTable":
        return CentredTable(None, n, np.zeros(len(covariance)), np.sqrt(np.diag(covariance)), covariance)

    @property
    def p(self) -> int:
        return len(self.mean)

    @property
    def rows(self) -> Matrix:
        assert self.values is not None
        return self.values

    @property
    def is_ordinary(self) -> bool:
        """Small enough for the SVD, and for the methods that fit many times over."""
        return self.values is not None and is_ordinary(self.n, self.p)

    def split(self, cut: int) -> tuple["CentredTable", Matrix]:
        """The rows before the cut about their own means, and the others. Only the others are read."""
        held = self.rows.with_rows(np.arange(cut, self.n))
        theirs, total = Moments.of(held), self.sd**2 * (self.n - 1)
        shift = (self.mean - theirs.mean) * held.n / cut
        squares = total - theirs.squares - shift**2 * cut * self.n / held.n
        sd = np.sqrt(np.where(squares > 1e-10 * total, squares, 0) / (cut - 1))
        return CentredTable(self.rows.with_rows(np.arange(cut)), cut, self.mean + shift, sd), held

    def centre(self, block: Floats) -> Floats:
        block -= self.mean
        return block

    @cached_property
    def dense(self) -> Floats:
        return self.centre(self.rows.read())

    @cached_property
    def covariance(self) -> Floats:
        if self.given_covariance is not None:
            return self.given_covariance
        if self.p <= SHORT_SIDE:
            return self.rows.sum(lambda block, _: self.centre(block).T @ block) / (self.n - 1)
        # A p x p product for each block would fill the memory, so the workers share one, strip by strip.
        total, height = np.zeros((self.p, self.p)), max(1, PANEL_CELLS // self.p)
        strips = [slice(start, start + 250) for start in range(0, self.p, 250)]
        for start in range(0, self.n, height):
            progress.reached(start / self.n)
            panel = self.centre(self.rows.read(slice(start, start + height)))

            def add(strip: slice, panel: Floats = panel) -> None:
                total[strip, : strip.stop] += panel[:, strip].T @ panel[:, : strip.stop]

            list(ordered_map(add, strips))
        return _mirrored(total) / (self.n - 1)

    @property
    def correlation(self) -> Floats:
        return correlation_of(self.covariance)

    def gram(self, scale: Floats) -> Floats:
        """Z Zᵀ / (n - 1), which has the same eigenvalues as the covariance matrix."""
        total, height = np.zeros((self.n, self.n)), max(1, 2 * PANEL_CELLS // self.p)
        for start in range(0, self.n, height):
            stop = min(start + height, self.n)
            panel = self.centre(self.rows.read(slice(start, stop)))
            panel /= scale**2

            def product(block: Floats, _: slice, panel: Floats = panel) -> Floats:
                return self.centre(block) @ panel.T

            total[start:, start:stop] = np.vstack(list(self.rows.with_rows(np.arange(start, self.n)).map(product)))
        return _mirrored(total) / (self.n - 1)

    def times_covariance(self, vectors: Floats, scale: Floats) -> Floats:
        """Zᵀ Z V / (n - 1) in one pass. The scales go into the vectors, so that Z is never formed."""
        weights = np.ascontiguousarray(vectors.T / scale)
        total = self.rows.sum(lambda block, _: (weights @ self.centre(block).T) @ block)
        return (total / (scale * (self.n - 1))).T


def _mirrored(lower: Floats) -> Floats:
    return np.tril(lower) + np.tril(lower, -1).T
