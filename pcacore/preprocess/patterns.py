"""Signs that values are not missing at random, in which case dropping or imputing them biases the result."""

from typing import Literal

import numpy as np

from pcacore.core import sizes
from pcacore.core.arrays import Floats, Ints, at_random, largest, ratio
from pcacore.core.moments import Moments
from pcacore.ingest.dataset import Dataset
from pcacore.preprocess.findings import NotMissingAtRandom
from pcacore.preprocess.selection import Selection
from pcacore.support.findings import MOST_NAMED, Finding


def telling_gaps(dataset: Dataset, selection: Selection, observed: Moments) -> list[Finding]:
    """A warning for the first pattern that the gaps show."""
    share = 1 - observed.count / selection.values.n

    def finding(
        pattern: Literal["below_limit", "weak_signal", "group"], columns: Ints, group: str = ""
    ) -> list[Finding]:
        names = selection.variable_names(dataset, columns[largest(share[columns], MOST_NAMED)])
        return [NotMissingAtRandom(pattern=pattern, names=names, count=len(columns), group=group)]

    below = np.flatnonzero((dataset.below_limit[selection.columns] > 0) & (share > 0))
    if len(below):
        return finding("below_limit", below)
    if _weak_signals_are_lost(share, observed):
        return finding("weak_signal", np.flatnonzero(share))
    rows = at_random(selection.values.n, max(200, sizes.GAP_EVIDENCE_CELLS // selection.values.p), seed=0)
    for name, levels in dataset.groups.items():
        codes = levels.gather(selection.in_dataset(rows)).rank("dense").to_numpy() - 1
        gaps = np.isnan(selection.values.with_rows(rows).with_columns(np.flatnonzero(share)).read())
        following = np.flatnonzero(share)[_follow_groups(gaps.astype(np.float64), codes)]
        if len(following):
            return finding("group", following, group=name)
    return []


def _weak_signals_are_lost(share: Floats, observed: Moments) -> bool:
    """Among many amounts, those with gaps rank clearly lower than those without (Mann-Whitney)."""
    gappy = share > 0
    some, others = int(gappy.sum()), int((~gappy).sum())
    if min(some, others) < 5 or (observed.low < 0).any():
        return False
    ranks = np.argsort(np.argsort(observed.mean)) + 1
    excess = ranks[gappy].sum() - some * (len(ranks) + 1) / 2
    return bool(excess < -3.1 * np.sqrt(some * others * (len(ranks) + 1) / 12))


def _follow_groups(gaps: Floats, codes: Ints) -> Ints:
    """Chi-squared test of gaps against groups, at 1% over all the variables together."""
    from scipy.special import chdtrc

    members = np.bincount(codes)
    if not 1 < len(members) <= len(codes) / 3:
        return np.empty(0, dtype=int)
    counts = np.zeros((len(members), gaps.shape[1]))
    np.add.at(counts, codes, gaps)
    rate = gaps.mean(axis=0)
    statistic = ratio((counts - np.outer(members, rate)) ** 2, np.outer(members, rate * (1 - rate))).sum(axis=0)
    return np.flatnonzero((chdtrc(len(members) - 1, statistic) < 0.01 / gaps.shape[1]) & (gaps.sum(axis=0) >= 4))
