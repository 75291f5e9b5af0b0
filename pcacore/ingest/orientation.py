"""Whether the samples stand in rows or in columns, and whether they are spectra."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from pcacore.arrays import Floats
from pcacore.i18n import _
from pcacore.ingest import vocabulary
from pcacore.ingest.layout import Layout
from pcacore.ingest.questions import Question, reading
from pcacore.ingest.sequences import are_years, is_monotonic
from pcacore.ingest.vocabulary import says

FEWEST_SPECTRUM_POINTS = 10


def samples_in_columns(layout: Layout) -> bool:
    grid, body = layout.grid, layout.body
    lead, measured = body.first_filled, body.mostly_numeric
    corner, heads = layout.names[lead], [name for name in layout.names[lead + 1 : lead + 50] if name]

    def mostly(pattern: re.Pattern[str]) -> bool:
        return sum(says(name, pattern) for name in heads) > max(1, 0.6 * len(heads))

    under = range(layout.start if layout.header is None else layout.header + 1, min(layout.start + 1, len(grid.rows)))
    for row in (row for row in under if says(grid.row(row)[lead], vocabulary.LABEL_ROW)):
        if len(set(grid.row(row)[lead + 1 :]) - {""}) <= len(heads) / 2:
            return True
    if mostly(vocabulary.NUMBERED_SAMPLE):
        return True
    if not measured[lead]:
        if says(corner, vocabulary.VARIABLE):
            raise _ambiguous(_("the first column is headed “{name}”", name=corner))
        if mostly(vocabulary.MAYBE_SAMPLE) and not says(corner, vocabulary.IDENTIFIER):
            raise _ambiguous(_("the columns are headed like samples, such as “{name}”", name=heads[-1]))
        return False
    rows = body.numbers[~np.isnan(body.numbers[:, lead])][:, measured]
    axis, curves = rows[:, 0], np.nan_to_num(rows[:, 1:])
    if len(axis) < FEWEST_SPECTRUM_POINTS or not is_monotonic(axis):
        return False
    steps = np.abs(np.diff(axis))
    if says(corner, vocabulary.AXIS):
        return bool(steps.max() < 20 * np.median(steps) or len(axis) >= 50)
    # Readings in time are smooth curves too, and there the rows are the samples.
    is_time = says(corner, vocabulary.TIME) or says(corner, vocabulary.IDENTIFIER) or axis.max() > 1e5
    if is_time or len(axis) < 50 or not _is_axis(axis) or steps.max() > 3 * steps.min() or not curves.size:
        return False
    if np.mean(np.diff(curves, axis=0).std(axis=0) < 0.3 * curves.std(axis=0)) <= 0.8:
        return False
    if corner.lower() in ("", "x"):
        return True
    raise _ambiguous(_("each column is a smooth curve along the first one"))


def spectral_axis(names: Sequence[str]) -> Floats:
    """Each name's wavelength, when enough names are numbers in order; NaN for other names."""
    pattern = r"(?i)^(?:x|w|nm_?)?(\d+(?:[.,]\d+)?)\s*(?:nm|cm-1|1/cm|ppm)?$"
    text = pl.Series(names, dtype=pl.String).str.extract(pattern)
    axis = text.str.replace(",", ".", literal=True).cast(pl.Float64).to_numpy(writable=True)
    points = axis[~np.isnan(axis)]
    is_spectrum = len(points) >= max(FEWEST_SPECTRUM_POINTS, len(names) / 2) and _is_axis(points)
    return axis if is_spectrum else np.full(len(names), np.nan)


def _is_axis(values: Floats) -> bool:
    """Numbers in order that neither count (1, 2, 3, perhaps with gaps) nor list years."""
    steps = np.abs(np.diff(values))
    counts = np.median(steps) == 1 and (values.min() < 100 or (are_years(values) and len(values) < 150))
    return is_monotonic(values) and not counts


def _ambiguous(seen: str) -> Question:
    return Question(
        _("The samples may stand in rows or in columns: {seen}.", seen=seen),
        reading(_("If each column is a sample"), samples_in="columns"),
        reading(_("If each row is a sample"), samples_in="rows"),
    )
