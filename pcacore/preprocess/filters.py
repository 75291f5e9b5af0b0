"""The `filter` setting: variables that are too often missing, too unsteady in the QC samples, or too flat."""

import numpy as np

from pcacore.core.arrays import Ints, largest
from pcacore.core.moments import Moments
from pcacore.ingest.dataset import Dataset
from pcacore.preprocess.selection import Selection
from pcacore.settings.study import Filter, share_of


def without_unreliable(dataset: Dataset, selection: Selection, settings: Filter) -> Selection:
    """Before gaps are filled and samples are transformed."""
    if settings.max_missing is not None:
        missing = 1 - Moments.of(selection.values).count / selection.values.n
        columns = np.flatnonzero(missing > share_of(settings.max_missing) + 1e-12)
        selection = selection.without_columns(dataset, columns, "max_missing", limit=settings.max_missing)
    if settings.max_qc_rsd is not None and dataset.qc_rsd is not None:
        # NaN, where too few QC samples have the variable, shows nothing of its steadiness.
        columns = np.flatnonzero(~(dataset.qc_rsd[selection.columns] <= share_of(settings.max_qc_rsd)))
        selection = selection.without_columns(dataset, columns, "max_qc_rsd", limit=settings.max_qc_rsd)
    return selection


def least_variable(moments: Moments, settings: Filter) -> Ints:
    """The columns beyond the `top_variance` that vary most."""
    everything = np.arange(len(moments.mean))
    if settings.top_variance is None:
        return everything[:0]
    return np.setdiff1d(everything, largest(moments.sd, settings.top_variance))
