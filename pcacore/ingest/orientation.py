"""Whether the samples stand in rows or in columns, and whether they are spectra."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from pcacore.arrays import Floats
from pcacore.errors import UserError
from pcacore.i18n import _
from pcacore.ingest import vocabulary
from pcacore.ingest.layout import Layout, are_years, is_monotonic, mostly_numeric
from pcacore.ingest.vocabulary import plain

FEWEST_SPECTRUM_POINTS = 10


def samples_in_columns(layout: Layout) -> bool:
    if layout.header is None:
        return False
    grid, body = layout.grid, layout.body
    lead = int(np.argmax(body.filled.any(axis=0)))
    corner, heads = plain(layout.names[lead]), [plain(name) for name in layout.names[lead + 1 : lead + 50] if name]
    under = [plain(grid.row(row)[lead]) for row in range(layout.header + 1, min(layout.start + 1, len(grid.rows)))]
    if any(map(vocabulary.LABEL_ROW.match, under)) or (heads[1:] and all(map(vocabulary.NUMBERED_SAMPLE.match, heads))):
        return True
    if not mostly_numeric(body)[lead]:
        if vocabulary.VARIABLE.match(corner):
            raise _ambiguous(_("the first column is headed “{name}”", name=layout.names[lead]))
        return False
    rows = body.numbers[~np.isnan(body.numbers[:, lead])]
    axis = rows[:, lead]
    if len(axis) < FEWEST_SPECTRUM_POINTS or not is_monotonic(axis):
        return False
    if vocabulary.AXIS.match(corner):
        return True
    if not _is_axis(axis) or len(axis) < 50 or not (not corner or corner.lower() == "x"):
        return False
    curves = np.nan_to_num(rows[:, mostly_numeric(body)][:, 1:])
    smooth = np.diff(curves, axis=0).std(axis=0) < 0.3 * curves.std(axis=0)
    if smooth.size and smooth.mean() > 0.8 and axis.max() > 1e5:
        raise _ambiguous(_("each column is a smooth curve along the first one"))
    return bool(smooth.size and smooth.mean() > 0.8)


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


def _ambiguous(seen: str) -> UserError:
    return UserError(
        _(
            "The samples may stand in rows or in columns: {seen}. Add `{rows}` or `{columns}`.",
            seen=seen,
            rows="read: {samples_in: rows}",
            columns="read: {samples_in: columns}",
        )
    )
