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
    eta_squared: Floats


def level_codes(cells: pl.Series, levels: list[str]) -> Ints:
    """Each cell's position among the levels; one past the end where it is blank or not among them."""
    return cells.cast(pl.Enum(levels), strict=False).to_physical().cast(pl.Int16).fill_null(len(levels)).to_numpy()


def describe_groups(cells: pl.Series, scores: Matrix, order: Sequence[str] = ()) -> Grouping:
    """From each sample's level and scores, in one pass."""
    place = {level: position for position, level in enumerate(order)}
    levels = [level for level in cells.unique(maintain_order=True).head(MOST_LEVELS) if level]
    levels.sort(key=lambda level: place.get(level, len(place)))
    codes = level_codes(cells, levels)

    def sums(block: Floats, span: slice) -> Floats:
        group = codes[span].astype(np.intp)
        terms = [np.ones(len(block)), *block.T, *(block**2).T]
        return np.array([np.bincount(group, term, len(levels) + 1)[:-1] for term in terms], dtype=np.float64).T

    totals = scores.sum(sums)
    counts, (first, squares) = totals[:, 0], np.hsplit(totals[:, 1:], 2)
    centroids = first / counts[:, None]
    overall = ratio(first.sum(axis=0) ** 2, counts.sum())
    eta_squared = ratio((centroids * first).sum(axis=0) - overall, squares.sum(axis=0) - overall)
    return Grouping(levels, counts.astype(int), centroids, np.clip(eta_squared, 0, 1))


def ellipse(points: Floats, coverage: float) -> Floats:
    """The outline that holds this share of a normal group in a plane."""
    df = len(points) - 1
    spread, axes = np.linalg.eigh(np.cov(points.T))
    # The squared radius is 2 F(coverage; 2, df), which has this closed form.
    shape = axes * np.sqrt(np.maximum(spread, 0) * df * ((1 - coverage) ** (-2 / df) - 1)) @ axes.T
    turn = np.linspace(0, 2 * np.pi, 61)
    return np.asarray(points.mean(axis=0) + np.column_stack([np.cos(turn), np.sin(turn)]) @ shape.T)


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
