"""What a run of numbers looks like."""

import numpy as np

from pcacore.core.arrays import Floats, ratio


def is_monotonic(values: Floats) -> bool:
    """Whether they rise throughout, or fall throughout."""
    steps = np.diff(values)
    return len(steps) > 0 and bool((steps > 0).all() or (steps < 0).all())


def is_whole(values: Floats) -> bool:
    """Whether all are whole numbers."""
    return bool(np.all(values == np.round(values)))


def are_years(values: Floats) -> bool:
    """Whether all could be years."""
    return len(values) > 0 and is_whole(values) and bool(values.min() >= 1800 and values.max() <= 2100)


def rounding(values: Floats) -> Floats:
    """Half of the last digit that each column is written with."""
    values = np.nan_to_num(values)
    with np.errstate(over="ignore"):
        is_float32 = (values.astype(np.float32) == values).all(axis=0)
    half: Floats = np.where(is_float32, 1e-7, 1e-12) * np.abs(values).max(axis=0, initial=0)
    for decimals in range(8, -1, -1):
        exact = np.all(np.abs(np.round(values, decimals) - values) <= 1e-13 * np.abs(values), axis=0)
        half = np.where(exact, 0.5 * 10.0**-decimals, half)
    return half


def chance_of_agreeing(tolerance: Floats, spread: Floats) -> Floats:
    """For each column, how likely unrelated values would agree this closely, as a power of ten."""
    return np.asarray(np.log10(np.clip(np.where(spread > 0, ratio(2 * tolerance, spread), 1), 1e-9, 1)))
