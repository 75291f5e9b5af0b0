"""Patterns across new samples that no single sample shows."""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, ndtri

from pcacore.core.arrays import Bools, Floats, Ints, largest
from pcacore.core.model import Model
from pcacore.core.moments import Moments

CHANCE = 0.01  # of a false finding, over all components and starting points together
SHORTEST_RUN = 6
FEWEST_EACH_SIDE = 8
FAR_OFF = 6  # standard deviations


@dataclass(frozen=True)
class DriftingRun:
    """Successive samples that stay on one side of a component or, in a trend, climb along it."""

    is_trend: bool
    component: int
    start: int
    stop: int
    size: float  # in standard deviations


def find_drift(model: Model, scores: Floats) -> DriftingRun | None:
    """The clearest run that chance would not give."""
    z = model.standardised(scores[:, : model.k])
    chance = CHANCE / (2 * z.size)
    found = []
    for component, values in enumerate(np.ascontiguousarray(z.T)):
        starts, stops = _runs(np.sign(values))
        means = np.add.reduceat(values, starts) / (stops - starts)
        time = model.correlation_times[component] if len(model.correlation_times) else 1.0
        # The model's own mean is uncertain too.
        variance = np.minimum(1, time / (stops - starts)) + time / model.n
        evidence = np.abs(means) / np.sqrt(variance) * (stops - starts >= SHORTEST_RUN)
        best = int(evidence.argmax())
        if evidence[best] > -ndtri(chance / 2):
            shift = DriftingRun(False, component, int(starts[best]), int(stops[best]), float(means[best]))
            found.append((evidence[best], shift))
        if len(values) >= SHORTEST_RUN:
            starts, stops = _runs(np.sign(np.diff(values)))
            best = int((stops - starts).argmax())
            start, stop = starts[best], stops[best] + 1
            independent = 1 + (stop - start - 1) / time
            if math.lgamma(independent + 1) > -math.log(chance) and values[start] != values[stop - 1]:
                rise = float(values[stop - 1] - values[start])
                found.append((np.inf, DriftingRun(True, component, int(start), int(stop), rise)))
    return max(found, key=lambda pair: pair[0])[1] if found else None


def most_by_chance(model: Model, n: int, rate: float) -> int:
    """The count of alarms that good samples exceed only one time in a hundred.

    Alarms come in runs when readings are correlated, and a limit set from few independent rows is itself uncertain.
    """
    time = float(model.correlation_times[-2:].max(initial=1))
    inflation = min(n, time) + time * n / model.n

    def is_rare(count: int) -> bool:
        """By the binomial's tail, for counts that need not be whole."""
        return bool(betainc(count / inflation, (n - count) / inflation + 1, rate) < CHANCE)

    return bisect_left(range(1, n + 1), True, key=is_rare)


def far_off(model: Model, new: Moments) -> Ints:
    """Variables that are far off on the same side in every new sample, the furthest first."""
    distance = np.where(new.count > 0, np.maximum(new.low - model.mean, model.mean - new.high) / model.sd, 0)
    return largest(np.maximum(distance, 0), len(distance))[: int((distance > FAR_OFF).sum())]


def _runs(sides: Floats) -> tuple[np.ndarray, np.ndarray]:
    edges = np.flatnonzero(np.diff(sides)) + 1
    return np.concatenate([[0], edges]), np.concatenate([edges, [len(sides)]])


def alarm_onset(alarms: Bools, chance: float) -> tuple[int, float, float] | None:
    """The row where rare alarms turn into the rule, by their cumulative sum; and their shares before and after it."""
    row = int(np.argmin(np.cumsum(alarms - min(alarms.mean(), 0.4)))) + 1
    if min(row, len(alarms) - row) < FEWEST_EACH_SIDE:
        return None
    before = float(alarms[:row].mean())
    after = float(alarms[row:].mean())
    return (row, before, after) if before <= 2 * chance + 0.05 and after >= max(0.5, 4 * before) else None
