"""T² and Q of rows under a fit without them. A fit hugs its own rows, so theirs would set a limit too low."""

from collections.abc import Callable

import numpy as np

from pcacore.core import sizes
from pcacore.core.arrays import Floats, at_random, ratio
from pcacore.core.blocks import Matrix
from pcacore.core.centred import CentredTable
from pcacore.core.model import Model, Subspace
from pcacore.core.moments import Moments, scale_for
from pcacore.core.parallel import ordered_map
from pcacore.core.solvers import descending, leading

FEWEST_ROWS = 400
FitWithout = Callable[[slice], Subspace]  # a fold


def held_out_distances(table: CentredTable, model: Model, scores: Matrix, seed: int) -> tuple[Floats, Floats]:
    """In the order of the rows. Of a large table, a seeded sample from every fold."""
    if table.is_small:
        fit_without = _refitted(table, model)
    elif table.p <= min(table.n, sizes.CROSS_PRODUCT_VARIABLES):
        fit_without = _from_cross_products(table, model)
    else:
        fit_without = _from_scores(table, model, scores)
    rows = at_random(table.n, max(FEWEST_ROWS, sizes.HELD_OUT_CELLS // table.p), seed)

    def of_fold(fold: slice) -> list[Floats]:
        fit, held = fit_without(fold), table.rows.with_rows(rows[(rows >= fold.start) & (rows < fold.stop)])
        return [np.array([seen.t2, seen.q]) for seen in map(fit.project, map(held.read, held.spans()))]

    t2, q = np.hstack([block for blocks in ordered_map(of_fold, table.folds) for block in blocks])
    return t2, q


def _refitted(table: CentredTable, model: Model) -> FitWithout:
    dense = table.dense

    def fit(fold: slice) -> Subspace:
        rest = np.delete(dense, fold, axis=0)
        moments = Moments.of_block(rest.copy())
        scale = _scale(moments.sd, table, model)
        return _subspace(
            table, model, moments.mean, scale, moments.sd, *leading((rest - moments.mean) / scale, model.k)
        )

    return fit


def _from_cross_products(table: CentredTable, model: Model) -> FitWithout:
    """The same fit, from sums that the solver has already made."""
    by_fold = table.fold_products

    def fit(fold: slice) -> Subspace:
        n, (products, sums) = _without(fold, table, by_fold)
        covariance = (products - np.outer(sums, sums) / n) / (n - 1)
        sd = np.sqrt(np.maximum(np.diag(covariance), 0))
        scale = _scale(sd, table, model)
        eigenvalues, vectors = _leading_of(covariance / np.outer(scale, scale), model)
        return _subspace(table, model, sums / n, scale, sd, eigenvalues, vectors)

    return fit


def _leading_of(covariance: Floats, model: Model) -> tuple[Floats, Floats]:
    """Within the Krylov space of the whole table's components, which costs a fraction of all the eigenvectors."""
    blocks = [np.hstack([model.eigenvectors, covariance[:, np.argsort(-np.diag(covariance))[:2]]])]
    while len(blocks) < 6 and len(blocks) * blocks[0].shape[1] < len(covariance):
        blocks.append(np.linalg.qr(covariance @ blocks[-1])[0])
    basis = np.linalg.qr(np.hstack(blocks))[0]
    eigenvalues, mix = descending(basis.T @ covariance @ basis)
    return eigenvalues[: model.k], basis @ mix[:, : model.k]


def _from_scores(table: CentredTable, model: Model, scores: Matrix) -> FitWithout:
    """One power step from the whole table's scores, over the other rows alone. One pass serves all the folds."""

    def terms(rows: Floats, run: slice) -> tuple[Floats, ...]:
        known = np.column_stack([scores.read(run)[:, : model.k], np.ones(len(rows))])
        return known.T @ rows, known.T @ known, np.einsum("ij,ij->j", rows, rows)

    by_fold = table.sum_by_fold(terms)

    def fit(fold: slice) -> Subspace:
        n, (products, of_scores, squares) = _without(fold, table, by_fold)
        sums, score_sums = products[-1], of_scores[-1, :-1]
        sd = np.sqrt(np.maximum(squares - sums**2 / n, 0) / (n - 1))
        scale = _scale(sd, table, model)
        variances, axes = descending(of_scores[:-1, :-1] - np.outer(score_sums, score_sums) / n)
        # The variables' covariances with uncorrelated scores of variance 1 are their loadings.
        to_standard = ratio(axes, np.sqrt(np.where(variances > 1e-12 * variances[0], variances, 0) * (n - 1)))
        loadings = to_standard.T @ (products[:-1] - np.outer(score_sums, sums) / n) / scale
        eigenvalues, mix = descending(loadings @ loadings.T)
        vectors = ratio(loadings.T @ mix, np.sqrt(np.maximum(eigenvalues, 0)))
        return _subspace(table, model, sums / n, scale, sd, eigenvalues, vectors)

    return fit


def _without(fold: slice, table: CentredTable, by_fold: list[Floats]) -> tuple[int, list[Floats]]:
    """Summed afresh, because a gross error in one fold would swallow the others' digits in a difference."""
    others = np.array([other != fold for other in table.folds], dtype=np.float64)
    return table.n - (fold.stop - fold.start), [np.tensordot(others, sums, 1) for sums in by_fold]


def _scale(sd: Floats, table: CentredTable, model: Model) -> Floats:
    """A variable that moves only within the fold keeps the whole table's scale."""
    return np.where(sd > 1e-7 * table.sd, scale_for(model.scaling, sd), model.scale)


def _subspace(
    table: CentredTable, model: Model, shift: Floats, scale: Floats, sd: Floats, values: Floats, vectors: Floats
) -> Subspace:
    k = int((values > 1e-13 * values.max(initial=0)).sum())
    return Subspace(model.scaling, table.mean + shift, scale, (sd / scale) ** 2, values[:k], vectors[:, :k], k)
