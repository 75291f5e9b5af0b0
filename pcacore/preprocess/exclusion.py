"""Leaves out the samples that the settings name, or that their rules match."""

import numpy as np

from pcacore.ingest.dataset import Dataset
from pcacore.ingest.study.matches import named_samples
from pcacore.preprocess.selection import Selection
from pcacore.settings.schema import Settings


def without_excluded(dataset: Dataset, settings: Settings) -> Selection:
    """A sample that is excluded twice counts under its name, or under the first rule."""
    selection = Selection.whole(dataset)
    named = named_samples(dataset, settings.exclude)
    selection = selection.without_rows(dataset, named, "excluded", reasons=settings.exclude)
    for rule, matched in zip(settings.exclude_where, dataset.excluded_where, strict=False):
        rows = selection.in_table(np.setdiff1d(matched, selection.dropped_rows))
        selection = selection.without_rows(dataset, rows, "excluded", reason=rule.reason, setting="exclude_where")
    return selection
