"""Patterns across new samples that no single sample shows."""

import math
from bisect import bisect_left

import numpy as np
from scipy.special import betainc, ndtri

from pcacore.core.arrays import Bools, Floats, largest
from pcacore.core.model import Model
from pcacore.core.moments import Moments
from pcacore.support.findings import MOST_NAMED, Finding, warning

CHANCE = 0.01  # of a false finding, over all components and starting points together
SHORTEST_RUN = 6
FEWEST_EACH_SIDE = 8
FAR_OFF = 6  # standard deviations


def find_drift(model: Model, scores: Floats) -> tuple[str, int, int, int, float] | None:
    """The clearest run that stays on one side of a component or climbs along it: kind, component, start, stop, size."""
    z = scores[:, : model.k] / np.sqrt(model.eigenvalues[: model.k])
    chance = CHANCE / (2 * z.size)
    found = []
    for component, values in enumerate(z.T):
        starts, stops = _runs(np.sign(values))
        means = np.add.reduceat(values, starts) / (stops - starts)
        time = model.correlation_times[component] if len(model.correlation_times) else 1.0
        # The model's own mean is uncertain too.
        variance = np.minimum(1, time / (stops - starts)) + time / model.n
        evidence = np.abs(means) / np.sqrt(variance) * (stops - starts >= SHORTEST_RUN)
        best = int(evidence.argmax())
        if evidence[best] > -ndtri(chance / 2):
            found.append((evidence[best], "shift", component, starts[best], stops[best], means[best]))
        if len(values) >= SHORTEST_RUN:
            starts, stops = _runs(np.sign(np.diff(values)))
            best = int((stops - starts).argmax())
            start, stop = starts[best], stops[best] + 1
            independent = 1 + (stop - start - 1) / time
            if math.lgamma(independent + 1) > -math.log(chance) and values[start] != values[stop - 1]:
                found.append((np.inf, "trend", component, start, stop, values[stop - 1] - values[start]))
    if not found:
        return None
    _, kind, component, start, stop, size = max(found, key=lambda run: run[0])
    return kind, component, int(start), int(stop), float(size)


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


def unit_suspects(model: Model, new: Moments) -> list[Finding]:
    """Variables far off on the same side in every new sample."""
    sd = model.sd
    distance = np.where(new.count > 0, np.maximum(new.low - model.mean, model.mean - new.high) / sd, 0)
    if not (count := int((distance > FAR_OFF).sum())):
        return []
    worst = largest(np.maximum(distance, 0), min(count, MOST_NAMED))
    names = [model.variables[index] for index in worst]
    example = {"now": float(new.mean[worst[0]]), "usual": float(model.mean[worst[0]])}
    return [warning("unit_suspect", names=names, count=count, **example)]


def _runs(sides: Floats) -> tuple[np.ndarray, np.ndarray]:
    edges = np.flatnonzero(np.diff(sides)) + 1
    return np.concatenate([[0], edges]), np.concatenate([edges, [len(sides)]])


def alarm_onset(alarms: Bools, chance: float) -> tuple[int, float, float] | None:
    """The row where rare alarms turn into the rule, by their cumulative sum; and their shares before and after it."""
    row = int(np.argmin(np.cumsum(alarms - min(alarms.mean(), 0.4)))) + 1
    if min(row, len(alarms) - row) < FEWEST_EACH_SIDE:
        return None
    before, after = float(alarms[:row].mean()), float(alarms[row:].mean())
    return (row, before, after) if before <= 2 * chance + 0.05 and after >= max(0.5, 4 * before) else None
