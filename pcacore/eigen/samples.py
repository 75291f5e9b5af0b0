"""Projects the samples on a model and describes those that stand out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import polars as pl

from pcacore.core.arrays import Floats, Ints, largest
from pcacore.core.blocks import Matrix
from pcacore.core.diagnostics import groups
from pcacore.core.diagnostics.causes import MOST_CAUSES, Explanation, explain, moved_constant
from pcacore.core.diagnostics.groups import Grouping
from pcacore.core.model import EXTREME, OK, OUTLIER, Limits, Model, Subspace
from pcacore.core.projection import ProjectedTable, project_table
from pcacore.ingest.dataset import Dataset
from pcacore.preprocess import Prepared
from pcacore.support.matrix_file import stored

MOST_EXPLAINED = 20


@dataclass(frozen=True)
class Samples:
    """The samples as one model sees them."""

    model: Model
    scores: Matrix
    t2: Floats
    q: Floats
    status: Ints
    limits: Limits
    flagged: Ints  # the rows that stand out most, the worst first
    explanations: list[Explanation]  # of the flagged rows
    worst_rebuilt: Ints  # by the first component alone
    groups: dict[str, Grouping]
    supplementary: dict[str, Floats]
    robustly_explained: bool  # the outliers, that is

    @cached_property
    def status_counts(self) -> list[int]:
        """How many are ok, extreme and outliers."""
        return [int(np.count_nonzero(self.status == status)) for status in (OK, EXTREME, OUTLIER)]

    @property
    def flagged_count(self) -> int:
        """How many are not ok."""
        return len(self.status) - self.status_counts[OK]

    @property
    def has_masked_outliers(self) -> bool:
        """Whether an outlier lies within the limits, having pulled the model its way."""
        return bool(((self.status == OUTLIER) & ~self.limits.exceeded(self.t2, self.q)).any())


def project(model: Model, prepared: Prepared, folder: Path | None) -> ProjectedTable:
    """With a folder, the scores go to a file there."""
    keep = partial(stored, folder=folder, name=f"scores_{model.scaling}", width=model.eigenvectors.shape[1])
    return project_table(model, prepared.values, keep)


def _explained(prepared: Prepared, model: Model, rows: Ints, fit: Subspace, yardstick: Limits) -> Iterator[Explanation]:
    """Only measured cells are quoted. An imputed one is no cause; a non-detect can be, but has no value."""
    selection = prepared.selection
    values = prepared.values.take(rows)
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


def describe_samples(
    dataset: Dataset,
    prepared: Prepared,
    model: Model,
    seen: ProjectedTable,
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
        model,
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
