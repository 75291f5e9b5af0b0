"""A robust screen for gross outliers, which inflate the ordinary limits and can hide each other."""

import numpy as np

from pcacore.arrays import Bools, Floats, ratio
from pcacore.model.model import Subspace
from pcacore.model.moments import scale_for
from pcacore.model.refit import refit
from pcacore.settings import Scaling

FEWEST_SAMPLES = 12
MOST_SAMPLES = 5000
DIRECTIONS = 500
CORE_SHARE = 0.75
JUMP = 3.0
MAD_TO_SD = 1.4826


def robust_fit(rows: Floats, scaling: Scaling, k: int, seed: int) -> Subspace:
    """A fit of the least outlying samples."""
    deviations = rows - np.median(rows, axis=0)
    spread = _robust_spread(deviations)
    z = deviations / scale_for(scaling, spread)
    # Sorted by size, so that the seeded directions do not depend on the order of the rows.
    order = np.argsort((z**2).sum(axis=1), kind="stable")
    core = order[np.argsort(_outlyingness(z[order], seed), kind="stable")[: int(np.ceil(CORE_SHARE * len(z)))]]
    return refit(rows[core], scaling, k, spread)


def beyond_jump(t2: Floats, q: Floats, total_variance: float) -> Bools:
    """Samples past a threefold jump in the top quarter of either distance."""
    return _beyond_jump(t2, 0.0) | _beyond_jump(q, 1e-10 * total_variance)


def _beyond_jump(squares: Floats, negligible: float) -> Bools:
    top = np.sort(squares)[int(np.ceil(CORE_SHARE * len(squares))) - 1 :]
    # A jump from nothing says only that most samples share a value, as with a rare category.
    jumps = np.flatnonzero((top[1:] > JUMP**2 * top[:-1]) & (top[:-1] > negligible))
    if not len(jumps) and top[0] <= negligible:
        lone = top > 1e6 * negligible
        jumps = np.flatnonzero(lone[1:] & ~lone[:-1]) if 0 < lone.sum() <= len(top) / 4 else jumps
    return np.greater(squares, top[jumps[0]] if len(jumps) else np.inf)


def _robust_spread(deviations: Floats) -> Floats:
    """The root mean square about the median, without values beyond five robust standard deviations."""
    size = np.abs(deviations)
    cutoff = 5 * MAD_TO_SD * np.median(size, axis=0)
    usual = (size <= cutoff) | (cutoff == 0)
    spread: Floats = np.sqrt((size**2 * usual).sum(axis=0) / usual.sum(axis=0))
    return spread


def _outlyingness(z: Floats, seed: int) -> Floats:
    """Stahel and Donoho: the worst robust z-score along lines through pairs of samples."""
    rng = np.random.default_rng(seed)
    first = rng.integers(len(z), size=DIRECTIONS)
    second = (first + rng.integers(1, len(z), size=DIRECTIONS)) % len(z)
    if z.shape[1] > len(z):
        gram = z @ z.T
        along = gram[first] - gram[second]
    else:
        along = (z[first] - z[second]) @ z.T
    distance = np.abs(along - np.median(along, axis=1, keepdims=True))
    worst: Floats = ratio(distance, np.median(distance, axis=1, keepdims=True)).max(axis=0)
    return worst
