"""Variables that never moved in a model's samples. They have no loading, so a new sample is checked against them."""

import numpy as np

from pcacore.core.arrays import Floats, Ints
from pcacore.ingest.dataset import Dataset
from pcacore.preprocess.selection import Departure, Selection

RELATIVE = 2e-7  # float32 rounds by less


def departures(
    dataset: Dataset, selection: Selection, columns: Ints, constants: dict[str, float | None]
) -> list[Departure]:
    """Among these columns of the selection. A constant of None was always below its detection limit."""
    names = selection.variable_names(dataset, columns)
    columns = columns[[name in constants for name in names]]
    names = [name for name in names if name in constants]
    if not names:
        return []
    usual = np.array([constants[name] or 0 for name in names], dtype=np.float64)

    def moved(block: Floats, span: slice) -> tuple[Ints, Ints, Floats]:
        rows, at = np.nonzero(np.abs(block - usual) > RELATIVE * np.abs(usual) + 1e-12 * np.abs(block))
        return span.start + rows, at, block[rows, at]

    rows, at, values = map(np.concatenate, zip(*selection.values.with_columns(columns).map(moved), strict=True))
    return [Departure(names[i], constants[names[i]], rows[at == i], values[at == i]) for i in np.unique(at)]
