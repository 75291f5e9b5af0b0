"""Variables that are mostly below their detection limit, and so say little about the samples."""

import numpy as np

from pcacore.core import sizes
from pcacore.core.arrays import Bools
from pcacore.core.blocks import Matrix
from pcacore.ingest.dataset import Dataset
from pcacore.ingest.sequences import is_whole
from pcacore.preprocess.findings import MostlyBelowLimit
from pcacore.preprocess.selection import Selection
from pcacore.support.findings import MOST_NAMED, Finding

FEWEST_SAMPLES = 20


def mostly_undetected(dataset: Dataset, selection: Selection) -> list[Finding]:
    """By cells such as <0.5, or else by a least value that stands in for them."""
    stated = dataset.below_limit[selection.columns] > dataset.samples_read / 2
    findings: list[Finding] = []
    for columns, is_stated in ((stated, True), (_mostly_at_floor(selection.values) & ~stated, False)):
        names = selection.variable_names(dataset, np.flatnonzero(columns)[:MOST_NAMED])
        if names:
            findings.append(MostlyBelowLimit(names=names, count=int(columns.sum()), is_stated=is_stated))
    return findings


def _mostly_at_floor(values: Matrix) -> Bools:
    """Most samples share one positive least value, and the others are spread as measurements are, not as ratings."""
    at_floor = np.zeros(values.p, dtype=bool)
    rows = values.sampled(max(2 * FEWEST_SAMPLES, sizes.GAP_EVIDENCE_CELLS // values.p), seed=0).read()
    if len(rows) < FEWEST_SAMPLES:
        return at_floor
    least = np.fmin.reduce(rows)
    shared = (rows == least).sum(axis=0) > (~np.isnan(rows)).sum(axis=0) / 2
    for column in np.flatnonzero(shared & (least > 0)):
        distinct = np.unique(rows[~np.isnan(rows[:, column]), column])
        at_floor[column] = len(distinct) >= 3 and not is_whole(distinct) and least[column] != 1
    return at_floor
