"""Whether names that are numbers form a continuous axis."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from pcacore.core.arrays import Floats
from pcacore.ingest.sequences import are_years, is_monotonic

FEWEST_POINTS = 10


def spectral_axis(names: Sequence[str], declared: bool | None) -> Floats:
    """Each name's wavelength, when enough names are numbers in order; NaN for other names."""
    pattern = r"(?i)^(?:x|w|nm_?)?(-?\d+(?:[.,]\d+)?)\s*(?:nm|cm-1|1/cm|ppm)?$"
    text = pl.Series(names, dtype=pl.String).str.extract(pattern)
    axis = text.str.replace(",", ".", literal=True).cast(pl.Float64).to_numpy(writable=True)
    points = axis[~np.isnan(axis)]
    if declared is None:
        declared = len(points) >= max(FEWEST_POINTS, len(names) / 2) and is_axis(points) and _is_regular(points)
    return axis if declared and is_monotonic(points) else np.full(len(names), np.nan)


def _is_regular(axis: Floats) -> bool:
    """An instrument's steps change slowly, apart from gaps. The masses in a list of peaks lie anywhere."""
    steps = np.abs(np.diff(axis))
    return bool(np.mean(np.abs(np.log(steps[1:] / steps[:-1])) < np.log(1.5)) >= 0.7 or np.ptp(steps) <= steps.min())


def is_axis(values: Floats) -> bool:
    """Numbers in order that neither count (1, 2, 3, perhaps with gaps) nor list years."""
    steps = np.abs(np.diff(values))
    counts = np.median(steps) == 1 and (0 <= values.min() < 100 or (are_years(values) and len(values) < 150))
    return is_monotonic(values) and not counts
