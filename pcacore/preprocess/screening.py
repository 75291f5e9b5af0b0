"""Screens a prepared table for outliers, and for the shapes that make many samples look like them."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from pcacore.core import sizes
from pcacore.core.arrays import Floats, Ints, at_random, ratio
from pcacore.core.blocks import Matrix
from pcacore.core.robust.screen import FEWEST_SAMPLES, Screen, fit_screen

FEWEST_IN_GROUP = 4
MOST_GROUPS = 50
CLOSED_WITHIN = 0.02
SHAPE_VARIABLES = 500


@dataclass(frozen=True)
class Screening:
    """What the screen found."""

    outliers: Ints
    excess: Floats  # of each outlier, in multiples of its cut-off
    typical: Ints  # the rows that the screen was fitted to, without the outliers
    skewed_share: float  # of the variables
    skewed: Ints  # columns, the worst first
    closed_total: float | None  # what every row sums to


def screen_table(values: Matrix, groups: list[pl.Series], seed: int) -> Screening | None:
    """None when the table is too small or too coarse to screen."""
    if values.n < FEWEST_SAMPLES:
        return None
    most = sizes.SCREEN_ROWS if values.p <= sizes.SCREEN_WIDE_VARIABLES else sizes.SCREEN_WIDE_ROWS
    sample = at_random(values.n, max(60, min(most, sizes.SCREEN_CELLS // values.p)), seed)
    rows = values.with_rows(sample).read()
    screen = fit_screen(rows, values.n, seed)
    if screen is None:
        return None

    def beyond(block: Floats, span: slice) -> tuple[Ints, Floats]:
        excess = screen.excess(block)
        return span.start + np.flatnonzero(excess > 1), excess[excess > 1]

    outliers, excess = map(np.concatenate, zip(*values.map(beyond), strict=True))
    for cells in groups if len(outliers) >= FEWEST_IN_GROUP else ():
        kept = ~np.isin(outliers, _of_distant_groups(values, cells, outliers, screen))
        outliers, excess = outliers[kept], excess[kept]
    is_typical = ~np.isin(sample, outliers)
    columns = at_random(values.p, SHAPE_VARIABLES, seed)
    skewed = columns[_skewed(rows[:, columns][is_typical])]
    return Screening(outliers, excess, sample[is_typical], len(skewed) / len(columns), skewed, _closed_total(rows))


def _of_distant_groups(values: Matrix, cells: pl.Series, outliers: Ints, screen: Screen) -> Ints:
    """A known group that lies apart is a group. Its members are outliers only if they lie apart from it too."""

    def excess_after(shift: Floats, block: Floats, _span: slice) -> Floats:
        return screen.excess(block + shift)

    found = cells.gather(outliers).to_frame("level").group_by("level", maintain_order=True).len()
    cleared = []
    for level, count in (
        found.filter(pl.col("level") != "")
        .sort("len", descending=True, maintain_order=True)
        .head(MOST_GROUPS)
        .iter_rows()
    ):
        members = np.flatnonzero((cells == level).to_numpy())
        if len(members) >= FEWEST_IN_GROUP and count > len(members) / 4 and count > 2:
            group = values.with_rows(members)
            shift = screen.centre - np.median(group.thinned(200).read(), axis=0)
            excess = group.map(partial(excess_after, shift))
            cleared.append(members[np.concatenate(list(excess)) <= 1])
    return np.concatenate([outliers[:0], *cleared])


def _skewed(rows: Floats) -> Ints:
    """Amounts with a long upper tail, even without the outliers."""
    if len(rows) < FEWEST_SAMPLES:
        return np.empty(0, dtype=int)
    low, middle, high = np.quantile(rows, [0.1, 0.5, 0.9], axis=0)
    z = ratio(rows - rows.mean(axis=0), rows.std(axis=0))
    skewness = (z * z * z).mean(axis=0)
    found = np.flatnonzero(
        (rows.min(axis=0) >= 0) & (middle > low) & (high - middle > 2 * (middle - low)) & (skewness > 1)
    )
    return np.asarray(found[np.argsort(-skewness[found], kind="stable")])


def _closed_total(rows: Floats) -> float | None:
    """One large, steady variable also keeps the sum steady, but the others then do not offset each other."""
    sums = rows.sum(axis=1)
    total = float(np.median(sums))
    within = np.abs(sums - total) <= CLOSED_WITHIN * total
    if rows.shape[1] < 3 or rows.min() < 0 or within.mean() < 0.9:
        return None
    return total if sums[within].var() < rows[within].var(axis=0).sum() / 10 else None
