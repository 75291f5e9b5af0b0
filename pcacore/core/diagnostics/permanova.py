"""PERMANOVA on Euclidean distances (Anderson, 2001), which are sums of squares and need no distance matrix."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pcacore.core import sizes
from pcacore.core.arrays import Floats, Ints, at_random
from pcacore.core.blocks import Matrix
from pcacore.core.model import Subspace
from pcacore.core.moments import sum_by_level

PERMUTATIONS = 999
BATCH_CELLS = 250_000


@dataclass(frozen=True)
class Permanova:
    """How much of the scaled table's variance lies between the levels of one grouping."""

    r2: float
    f: float
    p: float
    n: int
    levels: int


def permanova(values: Matrix, fit: Subspace, groupings: Mapping[str, Ints], seed: int) -> dict[str, Permanova]:
    """Each grouping by itself. A sample's code is its level, or negative if it has none.

    A grouping is left out if it has one level, or no two samples that share one.
    """
    counts = {name: np.bincount(codes[codes >= 0]) for name, codes in groupings.items()}
    groupings = {name: codes for name, codes in groupings.items() if 1 < len(counts[name]) < counts[name].sum()}
    found = {}
    coordinates: dict[bytes, Floats] = {}
    most = max(sizes.PERMANOVA_ROWS, sizes.PERMANOVA_CELLS // max(values.p, 25))
    for name, (sums, squares) in _level_sums(values, fit, groupings).items():
        r2, f = _r2_and_f(sums, counts[name], squares)
        rows = np.flatnonzero(groupings[name] >= 0)
        rows = rows[at_random(len(rows), most, seed)]
        if rows.tobytes() not in coordinates:
            coordinates[rows.tobytes()] = _coordinates(values.with_rows(rows), fit)
        by_chance = _permuted_f(coordinates[rows.tobytes()], groupings[name][rows], seed)
        # A permutation that only renames the levels gives the same F, but for rounding.
        p = (1 + np.count_nonzero(~(by_chance < f * (1 - 1e-9)))) / (1 + PERMUTATIONS)
        found[name] = Permanova(float(r2), float(f), float(p), int(counts[name].sum()), len(counts[name]))
    return found


def _level_sums(values: Matrix, fit: Subspace, groupings: Mapping[str, Ints]) -> dict[str, tuple[Floats, float]]:
    """For each grouping, the sum of each level's scaled rows and the sum of all their squares, in one pass."""

    def of_block(block: Floats, span: slice) -> list[tuple[Ints, Floats, float]]:
        z = fit.scaled(block)
        lengths = np.einsum("ij,ij->i", z, z)
        return [(*sum_by_level(z, codes[span]), lengths @ (codes[span] >= 0)) for codes in groupings.values()]

    # The last row takes the samples that have no level.
    sums = [np.zeros((codes.max() + 2, values.p)) for codes in groupings.values()]
    squares = np.zeros(len(groupings))
    for parts in values.map(of_block) if groupings else ():
        for index, (levels, part, square) in enumerate(parts):
            sums[index][levels] += part
            squares[index] += square
    return {name: (sums[index][:-1], squares[index]) for index, name in enumerate(groupings)}


def _r2_and_f(sums: Floats, counts: Ints, squares: float) -> tuple[Floats, Floats]:
    """The levels are the sums' last axis but one. Any before it counts permutations."""
    overall = (sums.sum(axis=-2) ** 2).sum(axis=-1) / counts.sum()
    between = np.einsum("...ij,...ij->...i", sums, sums) @ (1 / counts) - overall
    with np.errstate(divide="ignore", invalid="ignore"):
        r2 = np.clip(between / (squares - overall), 0, 1)
        return r2, r2 / (1 - r2) * (counts.sum() - len(counts)) / (len(counts) - 1)


def _coordinates(values: Matrix, fit: Subspace) -> Floats:
    """The scaled rows, or narrower ones at the same distances from each other."""
    z = fit.scaled(values.read())
    if values.p <= values.n:
        return z
    eigenvalues, vectors = np.linalg.eigh(z @ z.T)
    return np.asarray(vectors * np.sqrt(np.maximum(eigenvalues, 0)))


def _permuted_f(z: Floats, codes: Ints, seed: int) -> Floats:
    counts = np.unique(codes, return_counts=True)[1]
    # In an order of their own, so that the order of the file changes nothing.
    counts.sort()
    lengths = np.einsum("ij,ij->i", z, z)
    orders = np.random.default_rng(seed).permuted(np.tile(np.argsort(lengths), (PERMUTATIONS, 1)), axis=1)
    starts = np.cumsum(counts) - counts
    batches = np.array_split(orders, min(PERMUTATIONS, 1 + PERMUTATIONS * z.size // BATCH_CELLS))
    shuffled = (np.add.reduceat(z.take(batch, axis=0), starts, axis=1) for batch in batches)
    return np.concatenate([_r2_and_f(sums, counts, lengths.sum())[1] for sums in shuffled])
