"""How the groups and the supplementary variables, which take no part in the fit, lie along the components."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from pcacore.core.arrays import Floats, Ints, ratio
from pcacore.core.blocks import Matrix

FEWEST_FOR_ELLIPSE = 4
MOST_LEVELS = 1000


@dataclass(frozen=True)
class Grouping:
    """Where the levels of one grouping lie among the scores."""

    levels: list[str]  # in the declared order, or else in order of appearance
    counts: Ints
    centroids: Floats
    ellipses: Floats  # each level's 2 x 2 map from the unit circle to its 95% ellipse; NaN for a small group
    eta_squared: Floats

    @property
    def chance(self) -> float:
        """The η² that unrelated groups would give."""
        return float((len(self.levels) - 1) / (self.counts.sum() - 1))


def level_codes(cells: pl.Series, levels: list[str]) -> Ints:
    """Each cell's position among the levels; one past the end where it is blank or not among them."""
    return cells.cast(pl.Enum(levels), strict=False).to_physical().cast(pl.Int16).fill_null(len(levels)).to_numpy()


def describe_groups(cells: pl.Series, scores: Matrix, order: Sequence[str] = ()) -> Grouping:
    """From each sample's level and scores, in one pass."""
    place = {level: position for position, level in enumerate(order)}
    levels = [level for level in cells.unique(maintain_order=True).head(MOST_LEVELS) if level]
    levels.sort(key=lambda level: place.get(level, len(place)))
    codes = level_codes(cells, levels)
    second = min(1, scores.p - 1)

    def sums(block: Floats, span: slice) -> Floats:
        x, y = block[:, 0], block[:, second]
        terms = [np.ones(len(x)), x * x, x * y, y * y, *block.T, *(block**2).T]
        group = codes[span].astype(np.intp)
        return np.array([np.bincount(group, term, len(levels) + 1)[:-1] for term in terms], dtype=np.float64).T

    totals = scores.sum(sums)
    counts, first, squares = totals[:, 0], totals[:, 4 : 4 + scores.p], totals[:, 4 + scores.p :]
    centroids = first / counts[:, None]
    overall = ratio(first.sum(axis=0) ** 2, counts.sum())
    eta_squared = ratio((centroids * first).sum(axis=0) - overall, squares.sum(axis=0) - overall)
    ellipses = np.full((len(levels), 2, 2), np.nan)
    for level in np.flatnonzero(counts >= FEWEST_FOR_ELLIPSE):
        centre, df = centroids[level, [0, second]], counts[level] - 1
        spread, axes = np.linalg.eigh((totals[level, [[1, 2], [2, 3]]] - counts[level] * np.outer(centre, centre)) / df)
        # 2 F(0.95; 2, df), which has this closed form.
        ellipses[level] = axes * np.sqrt(np.maximum(spread, 0) * df * (0.05 ** (-2 / df) - 1)) @ axes.T
    return Grouping(levels, counts.astype(int), centroids, ellipses, np.clip(eta_squared, 0, 1))


def correlations(values: Floats, scores: Matrix) -> Floats:
    """One variable's correlation with each component, over the samples that have it. NaN where undefined."""
    known = ~np.isnan(values)
    if known.sum() < 3 or not np.ptp(values[known]):
        return np.full(scores.p, np.nan)
    centred = np.where(known, values - values[known].mean(), 0)
    sums, squares, products = scores.sum(
        lambda block, span: np.array([known[span] @ block, known[span] @ block**2, centred[span] @ block])
    )
    return ratio(products, np.sqrt(np.maximum(squares - sums**2 / known.sum(), 0) * (centred @ centred)))
