"""A correlation or covariance matrix given in place of samples."""

import numpy as np

from pcacore.core.arrays import Floats
from pcacore.core.blocks import Matrix
from pcacore.ingest.questions import Question, reading
from pcacore.support.errors import UserError
from pcacore.support.i18n import _

MOST_VARIABLES = 5000


def refuse_undeclared(values: Matrix) -> None:
    """Asks about a table that is square and symmetric."""
    if values.n != values.p or not 3 <= values.p <= MOST_VARIABLES or (matrix := _symmetric(values.read())) is None:
        return
    kind = "correlation" if np.allclose(np.diag(matrix), 1) else "covariance"
    raise Question(
        _("The table is square and symmetric, so it seems to be a correlation or covariance matrix."),
        reading(_("If it is one, with n as the number of samples behind it"), matrix=kind, n=100),
        reading(_("If each row is a sample"), samples_in="rows"),
    )


def declared(values: Matrix, kind: str) -> Matrix:
    """The whole matrix, if it can be one of this kind."""
    if values.n != values.p or values.p > MOST_VARIABLES:
        raise UserError(
            _(
                "`read.matrix` needs a square table of at most {most:,} variables, but this one has "
                "{rows} rows and {columns} columns of numbers.",
                most=MOST_VARIABLES,
                rows=values.n,
                columns=values.p,
            )
        )
    matrix = _symmetric(values.read())
    if matrix is None:
        raise UserError(_("The matrix must be symmetric or a triangle, with a positive diagonal. Check its cells."))
    spread = np.sqrt(np.diag(matrix))
    if kind == "correlation" and not np.allclose(spread, 1):
        raise UserError(_("A correlation matrix has ones on its diagonal. Is this a covariance matrix?"))
    # Rounding the printed entries can push the smallest eigenvalues a little below zero, but no further.
    if np.linalg.eigvalsh(matrix / np.outer(spread, spread))[0] < -0.01 * np.sqrt(len(matrix)):
        raise UserError(_("No set of samples can have this matrix: it has a negative eigenvalue. Check its cells."))
    return Matrix.of(matrix)


def _symmetric(values: Floats) -> Floats | None:
    """The whole matrix, also from one triangle of it."""
    for triangle in (np.triu_indices(len(values), 1), np.tril_indices(len(values), -1)):
        if not np.nan_to_num(values[triangle]).any():
            values[triangle] = values.T[triangle]
    diagonal = np.diag(values)
    if np.isnan(values).any() or (diagonal <= 0).any():
        return None
    mirrored = np.abs(values - values.T) <= 1e-3 * np.sqrt(np.outer(diagonal, diagonal))
    return (values + values.T) / 2 if mirrored.all() else None
