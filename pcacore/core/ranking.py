"""A composite score from the retained components, and how far its ranks can be trusted."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from pcacore.core.arrays import Floats, Ints
from pcacore.core.model import Model, Subspace
from pcacore.core.parallel import ordered_map
from pcacore.core.refit import refit
from pcacore.core.rotation import varimax
from pcacore.core.solvers import signs
from pcacore.support.errors import UserError
from pcacore.support.findings import MOST_NAMED, Finding, warning
from pcacore.support.i18n import _

RESAMPLES = 400
MOST_SAMPLES = 100_000
MOST_CELLS = 2_000_000
MOST_VARIABLES = 300
UNSTABLE = 0.2
CLEAR_WEIGHT = 0.2  # of the largest net weight


@dataclass(frozen=True)
class Ranking:
    score: Floats
    rank: Ints
    rank_low: Ints
    rank_high: Ints
    component_weights: Floats
    net_weights: Floats  # on each scaled variable
    directions: Floats  # -1 where lower is better
    flips: Floats  # the share of resamples in which each component turns round
    doubts: list[Finding]


def check_size(n: int, p: int) -> None:
    if n > MOST_SAMPLES or n * p > MOST_CELLS or p > MOST_VARIABLES:
        raise UserError(
            _(
                "`ranking` takes up to {samples:,} samples, {variables} variables and {cells:,} cells. "
                "Rank a part of the table, or remove the setting.",
                samples=MOST_SAMPLES,
                variables=MOST_VARIABLES,
                cells=MOST_CELLS,
            )
        )


def benefit_signs(loadings: Floats, directions: Floats) -> Floats:
    """The signs that make each component's loadings sum to a positive number, once lower-is-better is reversed."""
    turned = loadings * directions[:, None]
    sums = turned.sum(axis=0)
    return np.where(np.abs(sums) > 1e-7 * np.abs(turned).sum(axis=0), np.sign(sums), signs(turned))


def rank(model: Model, rows: Floats, directions: Floats, rotation: Floats | None, seed: int) -> Ranking:
    loadings, weights, net = _composite(model, directions, rotation)
    score = model.scaled(rows.copy()) @ net

    def resample(draw: int) -> tuple[Ints, np.ndarray]:
        picked = np.random.default_rng([seed, draw]).integers(len(rows), size=len(rows))
        fit = refit(by_score.repeat(np.bincount(picked, minlength=len(rows)), axis=0), model.scaling, model.k)
        if not fit.k:
            return _ranks(score), np.zeros(model.k, dtype=bool)
        turn = None if rotation is None else varimax(fit.loadings, tolerance=1e-4)
        theirs, _weights, their_net = _composite(fit, directions, turn)
        # Components may swap places, so each is compared with the one most like it.
        likeness = loadings.T @ (theirs / np.linalg.norm(theirs, axis=0))
        flipped = likeness[np.arange(model.k), np.abs(likeness).argmax(axis=1)] < 0
        return _ranks(centred @ (their_net / fit.scale)), flipped

    # Drawn from the rows in order of score, so that the order of the file changes nothing.
    by_score, centred = rows[np.argsort(score, kind="stable")], rows - model.mean
    ranks, flipped = np.empty((RESAMPLES, len(rows)), np.int32), np.empty((RESAMPLES, model.k), dtype=bool)
    for draw, result in enumerate((ordered_map if rows.size > 20_000 else map)(resample, range(RESAMPLES))):
        ranks[draw], flipped[draw] = result
    ranks.sort(axis=0)
    own, tail, flips = _ranks(score), int(0.025 * RESAMPLES), flipped.mean(axis=0)
    low, high = np.minimum(ranks[tail], own), np.maximum(ranks[-1 - tail], own)
    return Ranking(
        score, own, low, high, weights, net, directions, flips, _doubts(model, net * directions, flips, rotation)
    )


def _composite(fit: Subspace, directions: Floats, rotation: Floats | None) -> tuple[Floats, Floats, Floats]:
    """The upturned loadings, each component's weight, and each scaled variable's net weight."""
    loadings, score_coefficients = fit.loadings[:, : fit.k], fit.eigenvectors[:, : fit.k]
    if rotation is not None:
        loadings, score_coefficients = loadings @ rotation, fit.score_coefficients[:, : fit.k] @ rotation
    up, variances = benefit_signs(loadings, directions), (loadings**2).sum(axis=0)
    weights = variances / variances.sum()
    return loadings * up, weights, score_coefficients @ (up * weights)


def _ranks(score: Floats) -> Ints:
    """1 for the highest. Equal scores share the better rank."""
    falling = -np.round(score / (np.abs(score).max() or 1), 12)
    return pl.Series(falling).rank("min").cast(pl.Int32).to_numpy()


def _doubts(model: Model, benefit: Floats, flips: Floats, rotation: Floats | None) -> list[Finding]:
    effect = benefit * np.sqrt(model.variances)
    opposed = [model.variables[index] for index in np.flatnonzero(effect < -CLEAR_WEIGHT * np.abs(effect).max())]
    if flips.max() <= UNSTABLE and not opposed:
        return []
    flip = {"component": int(flips.argmax()) + 1, "share": float(flips.max())} if flips.max() > UNSTABLE else None
    values = {"flip": flip, "names": opposed[:MOST_NAMED], "count": len(opposed), "rotated": rotation is not None}
    return [warning("ranking_unstable", **values)]
