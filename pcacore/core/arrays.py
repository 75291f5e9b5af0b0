"""Names for the array types, and the few array helpers that every layer uses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

EPSILON = float(np.finfo(np.float64).eps)


def evenly(total: int, most: int) -> Ints:
    """At most `most` positions, spread over `total`."""
    return np.arange(0, total, max(1, -(-total // most)))


def at_random(total: int, most: int, seed: int) -> Ints:
    """At most `most` positions in order, one from each stretch. Even steps could fall in with a cycle in the rows."""
    if total <= most:
        return np.arange(total)
    edges = np.arange(most + 1) * total // most
    return np.asarray(np.random.default_rng(seed).integers(edges[:-1], edges[1:]))


def largest(values: Floats, count: int) -> Ints:
    """Positions of the largest values, largest first. Rounding noise does not reorder ties."""
    candidates = np.arange(len(values))
    if len(values) > 100 * count:
        candidates = np.flatnonzero(values >= np.partition(values, -count)[-count] * (1 - 1e-6))
    digits, exponents = np.frexp(values[candidates])
    rounded = np.ldexp(digits.astype(np.float32).astype(np.float64), exponents)
    order: Ints = candidates[np.argsort(-rounded, kind="stable")[:count]]
    return order


def ratio(top: Floats, bottom: Floats | float) -> Floats:
    """top / bottom, and zero where there is nothing to divide by."""
    quotient: Floats = np.divide(top, bottom, out=np.zeros(np.broadcast(top, bottom).shape), where=bottom != 0)
    return quotient


def correlation_of(covariance: Floats) -> Floats:
    """The correlation matrix that a covariance matrix gives."""
    spread = np.sqrt(np.diag(covariance))
    correlation: Floats = np.clip(covariance / np.outer(spread, spread), -1, 1)
    return correlation


def is_among(values: Floats, codes: Floats) -> Bools:
    """Also as float32 stores the codes, in which -999.9 is -999.90002."""
    with np.errstate(over="ignore"):
        return np.isin(values, np.append(codes, codes.astype(np.float32)))
