"""Eigenvalues and eigenvectors, by the method that suits the table's shape."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pcacore.core import sizes
from pcacore.core.arrays import EPSILON, Floats, ratio
from pcacore.core.centred import PANEL_CELLS, CentredTable
from pcacore.core.signs import signs

Solver = Literal["svd", "cross_products", "gram", "krylov"]
# How many components to retain, given the leading eigenvalues.
CountRule = Callable[[Floats], int]

TABULATED = 10  # tables show this many components, even when fewer are retained
RESIDUAL_TOLERANCE = 2e-9


@dataclass(frozen=True)
class Eigendecomposition:
    """What a solver finds."""

    eigenvalues: Floats  # all of them, unless `following` is set
    vectors: Floats  # of the retained components and at least ten, or all that exist
    solver: Solver
    following: float | None = None  # an estimate of the first eigenvalue left out


def choose_solver(table: CentredTable, every_eigenvalue: bool = False) -> Solver:
    """The quickest that is exact for the table's shape."""
    if table.is_small:
        return "svd"
    if table.values is None:
        return "cross_products"
    wide = table.p > table.n
    if (table.n > sizes.GRAM_SAMPLES if wide else table.p > sizes.CROSS_PRODUCT_VARIABLES) and not every_eigenvalue:
        return "krylov"
    return "gram" if wide else "cross_products"


def solve(table: CentredTable, scale: Floats, rule: CountRule, solver: Solver) -> Eigendecomposition:
    """Decomposes the scaled table. `rule` tells how many components are needed."""

    def count(eigenvalues: Floats) -> int:
        return max(TABULATED, rule(eigenvalues))

    following = None
    noise = max(table.n, table.p) * EPSILON
    if solver == "krylov":
        found = _krylov(table, scale, count)
        if found is None:
            return solve(table, scale, rule, choose_solver(table, every_eigenvalue=True))
        eigenvalues, vectors, following = found
    elif solver == "svd":
        _, singular, across = np.linalg.svd(table.dense / scale, full_matrices=False)
        eigenvalues, vectors, noise = singular**2 / (table.n - 1), across.T, noise**2
    elif solver == "gram":
        eigenvalues, left = descending(table.gram(scale))
        left = np.ascontiguousarray(left[:, : count(eigenvalues)].T)
        vectors = (table.rows.sum(lambda block, span: left[:, span] @ table.centre(block)) / scale).T
        vectors = ratio(vectors, np.linalg.norm(vectors, axis=0))
    else:
        eigenvalues, vectors = descending(table.covariance / np.outer(scale, scale))
    if solver != "svd":
        noise = 10 * np.sqrt(max(table.n, table.p)) * EPSILON
    if table.values is not None:
        eigenvalues = eigenvalues[: table.n - 1]
    # Zero within the solver's rounding, or within that of the stored values along the component.
    floor = np.full(len(eigenvalues), noise * eigenvalues[0])
    rounding = table.rounding_variances(scale)
    stored = rounding @ vectors[:, : len(floor)] ** 2
    floor += np.append(stored, np.full(len(floor) - len(stored), np.median(rounding)))
    real = eigenvalues > floor
    real[0] = True
    eigenvalues = np.concatenate([eigenvalues[real], np.zeros((~real).sum())])
    vectors = vectors[:, np.flatnonzero(real[: vectors.shape[1]])[: count(eigenvalues)]]
    # A variable far fainter than a component would get an element of pure rounding error; C v / λ gives its true one.
    kept = eigenvalues[: vectors.shape[1]]
    faint = (table.sd / scale)[:, None] < 1e-8 * np.sqrt(kept)
    if table.values is not None and faint.any():
        vectors[faint] = (table.times_covariance(vectors, scale) / kept)[faint]
    return Eigendecomposition(eigenvalues, vectors * signs(vectors), solver, following)


def descending(symmetric: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues and eigenvectors, the largest first."""
    eigenvalues, vectors = np.linalg.eigh(symmetric)
    return eigenvalues[::-1], vectors[:, ::-1]


def leading(z: Floats, count: int) -> tuple[Floats, Floats]:
    """A quick fit of a centred array, for the methods that refit many times. Omits components that are zero."""
    wide = z.shape[1] > len(z)
    squares, vectors = descending(z @ z.T if wide else z.T @ z)
    count = min(count, int((squares > squares[0] * 1e-13).sum()))
    squares, vectors = squares[:count], vectors[:, :count]
    return squares / max(1, len(z) - 1), z.T @ (vectors / np.sqrt(squares)) if wide else vectors


def _krylov(table: CentredTable, scale: Floats, count: CountRule) -> tuple[Floats, Floats, float] | None:
    """Block Lanczos, one pass over the table a step. None when a direct solver would now be quicker.

    SciPy's solvers take a vector at a time or need the count beforehand, and either costs many more passes.
    """
    short = min(table.n, table.p)
    spare = 4
    rng = np.random.default_rng(0)
    sample = table.centre(table.rows.thinned(int(np.clip(PANEL_CELLS // table.p, 20, 200))).read())
    sample /= scale
    fresh = leading(sample, TABULATED + spare)[1]
    del sample
    basis = images = np.empty((table.p, 0))
    width = TABULATED + spare
    for step in range(5000):
        if short <= sizes.DIRECT_SIDE and (step >= max(10, short // 250) or width > short // 10):
            return None
        fresh = np.hstack([fresh, rng.normal(size=(table.p, width - fresh.shape[1]))])
        fresh = _orthonormal(fresh, basis)
        basis = np.hstack([basis, fresh])
        images = np.hstack([images, table.times_covariance(fresh, scale)])
        values, mix = descending(basis.T @ images)
        vectors = basis @ mix[:, :width]
        fresh = images @ mix[:, :width] - vectors * values[:width]
        errors = np.linalg.norm(fresh, axis=0)
        # An eigenvalue lies within its residual of the estimate: the count is settled when both ends agree.
        counts = count(values[:width]), count(values[:width] + errors * (step > 1))
        wanted = min(max(counts), short - 1)
        allowed = np.minimum(RESIDUAL_TOLERANCE * values[0], 1e-6 * values[:width] + 1e-13 * values[0])
        if wanted < width and counts[0] == counts[1] and (errors <= allowed)[:wanted].all():
            return values[:wanted], vectors[:, :wanted], float(values[wanted])
        if basis.shape[1] >= 8 * width:
            basis, images = basis @ mix[:, : 3 * width], images @ mix[:, : 3 * width]
        width = max(width, wanted + spare + (wanted >= width) * width // 2)
    raise ArithmeticError("the Krylov solver did not converge")


def _orthonormal(fresh: Floats, basis: Floats) -> Floats:
    # Twice is enough (Kahan), also when the first round leaves little but rounding error.
    for _ in range(2):
        fresh = np.linalg.qr(fresh - basis @ (basis.T @ fresh))[0]
    return fresh
