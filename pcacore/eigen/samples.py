"""Projects the samples on a model and describes those that stand out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from pcacore.core.arrays import Floats, Ints, largest
from pcacore.core.blocks import Matrix
from pcacore.core.diagnostics import groups
from pcacore.core.diagnostics.causes import MOST_CAUSES, Explanation, explain, moved_constant
from pcacore.core.model import OUTLIER, Limits, Model, Subspace
from pcacore.eigen.results import Samples
from pcacore.ingest.dataset import Dataset
from pcacore.preprocess import Prepared
from pcacore.support.matrix_file import MatrixWriter

MOST_EXPLAINED = 20


@dataclass(frozen=True)
class Projected:
    scores: Matrix
    t2: Floats
    q: Floats
    worst_rebuilt: Ints


def project_all(model: Model, values: Matrix, folder: Path | None) -> Projected:
    t2, q, beyond_first = np.empty(values.n), np.empty(values.n), np.empty(values.n)

    def project(block: Floats, span: slice) -> Floats:
        seen = model.project(block)
        later = seen.scores[:, 1 : model.k]
        t2[span], q[span], beyond_first[span] = seen.t2, seen.q, seen.q + np.einsum("ij,ij->i", later, later)
        return seen.scores

    writer = MatrixWriter(folder, f"scores_{model.scaling}", model.eigenvectors.shape[1])
    for scores in values.map(project):
        writer.append(scores)
    # With nothing left over, the residuals are rounding errors.
    q[q < 1e-24 * (model.total_variance + float(((model.mean / model.scale) ** 2).sum()) * 1e-6)] = 0
    worst = largest(beyond_first, 1 if values.n < 6 else 2 if values.n < 20 else 3)
    return Projected(writer.finish(), t2, q, worst[beyond_first[worst] > 1e-12 * model.total_variance])


def _explained(prepared: Prepared, model: Model, rows: Ints, fit: Subspace, yardstick: Limits) -> Iterator[Explanation]:
    """Only measured cells are quoted. An imputed one is no cause; a non-detect can be, but has no value."""
    selection, values = prepared.selection, prepared.values.take(rows)
    own = selection.in_dataset(rows)
    cells = selection.filled[np.isin(selection.filled[:, 0], own)]
    filled = np.array([np.isin(selection.columns, cells[cells[:, 0] == row, 1]) for row in own])
    if model.transforms.half_minima is None:
        values[filled] = np.nan
    for row, gaps, found in zip(
        rows, filled, explain(fit, values, yardstick, model.transforms.is_spectrum), strict=True
    ):
        moved = [
            moved_constant(d.name, float(value), d.usual)
            for d in prepared.departures
            for value in d.values[d.rows == row]
        ]
        causes = [replace(cause, value=np.nan) if gaps[cause.band.peak] else cause for cause in found.causes]
        yield Explanation("constant", moved[:MOST_CAUSES]) if moved else Explanation(found.by, causes)


def describe(
    dataset: Dataset,
    prepared: Prepared,
    model: Model,
    seen: Projected,
    status: Ints,
    limits: Limits,
    robust: tuple[Subspace, Limits] | None = None,
) -> Samples:
    """An outlier has pulled the model towards itself, so it is explained by the robust fit where there is one."""
    rows = np.flatnonzero(status)
    excess = np.maximum(seen.t2[rows] / (limits.t2 or np.inf), seen.q[rows] / (limits.q or np.inf))
    outlying = status[rows] == OUTLIER
    if prepared.screening:
        excess[outlying] = prepared.screening.excess
    for departure in prepared.departures:
        excess[np.searchsorted(rows, departure.rows)] = np.finfo(np.float32).max
    outliers, others = (rows[part][largest(excess[part], MOST_EXPLAINED)] for part in (outlying, ~outlying))
    others = others[: max(MOST_EXPLAINED - len(outliers), 3)]
    explanations = [
        explanation
        for chosen, (fit, yardstick) in ((outliers, robust or (model, limits)), (others, (model, limits)))
        if len(chosen)
        for explanation in _explained(prepared, model, chosen, fit, yardstick)
    ]
    return Samples(
        seen.scores,
        seen.t2,
        seen.q,
        status,
        limits,
        np.concatenate([outliers, others]),
        explanations,
        seen.worst_rebuilt,
        {
            name: groups.describe_groups(prepared.selection.kept(cells), seen.scores, dataset.level_order.get(name, ()))
            for name, cells in dataset.groups.items()
        },
        {
            name: groups.correlations(prepared.selection.kept(pl.Series(values)).to_numpy(), seen.scores)
            for name, values in dataset.supplementary.items()
        },
        robust is not None,
    )
