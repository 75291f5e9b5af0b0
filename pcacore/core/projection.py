"""A whole table projected on a model, block by block."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from pcacore.core.arrays import Floats, Ints, largest
from pcacore.core.blocks import Matrix
from pcacore.core.model import Subspace


@dataclass(frozen=True)
class ProjectedTable:
    """Every sample's scores and distances."""

    scores: Matrix
    t2: Floats
    q: Floats
    worst_rebuilt: Ints  # by the first component alone


def project_table(model: Subspace, values: Matrix, keep: Callable[[Iterable[Floats]], Matrix]) -> ProjectedTable:
    """`keep` stores the blocks of scores."""
    t2 = np.empty(values.n)
    q = np.empty(values.n)
    beyond_first = np.empty(values.n)

    def project(block: Floats, span: slice) -> Floats:
        seen = model.project(block)
        later = seen.scores[:, 1 : model.k]
        t2[span] = seen.t2
        q[span] = seen.q
        beyond_first[span] = seen.q + np.einsum("ij,ij->i", later, later)
        return seen.scores

    scores = keep(values.map(project))
    # With nothing left over, the residuals are rounding errors.
    q[q < 1e-24 * (model.total_variance + float(((model.mean / model.scale) ** 2).sum()) * 1e-6)] = 0
    worst = largest(beyond_first, 1 if values.n < 6 else 2 if values.n < 20 else 3)
    return ProjectedTable(scores, t2, q, worst[beyond_first[worst] > 1e-12 * model.total_variance])
