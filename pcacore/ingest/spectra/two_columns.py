"""A spectrum as two columns, the axis and the signal, with any lines of text above and below."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pcacore.core.arrays import is_among
from pcacore.ingest.cells import whole_sheet
from pcacore.ingest.formats import read_sheets
from pcacore.ingest.formats.bulk import Bulk
from pcacore.ingest.formats.lines import count_lines
from pcacore.ingest.grid import Grid, Kind, missing_codes
from pcacore.ingest.layout.decimal_mark import find_decimal
from pcacore.ingest.layout.sheets import choose_sheet
from pcacore.ingest.sequences import is_monotonic
from pcacore.ingest.spectra.instruments import SpectrumFile
from pcacore.settings.schema import Read
from pcacore.support.errors import UserError
from pcacore.support.i18n import _

_FIRST_NUMBER = re.compile(rb'(?m)^[ \t"]*[-+]?[.,]?\d')


@dataclass(frozen=True)
class Dialect:
    """How one file was written, and so probably its neighbours."""

    separator: str
    decimal: str
    lines_above: int


def read_carefully(path: Path, settings: Read) -> tuple[SpectrumFile, Dialect | None]:
    """Cell by cell. The dialect is None for a file that the quick reader cannot take."""
    sheet = choose_sheet(read_sheets(path, settings), settings, None)[0]
    separator = sheet.reading.get("separator")
    decimal = settings.decimal or find_decimal(sheet.cells, separator) or "."
    numbers = Grid.of(sheet.cells, decimal, settings.missing).numeric.sum(axis=0)  # a table shows in its head
    columns = np.flatnonzero(numbers > numbers.max(initial=0) / 2)
    if len(columns) != 2:
        raise UserError(
            _("A spectrum needs two columns of numbers, its axis and its signal; this has {count}.", count=len(columns))
        )
    grid = Grid.of(whole_sheet(sheet.cells, iter(sheet.rest), decimal), decimal, settings.missing)
    grid = grid.crop(columns=columns).without_empty_rows()
    first, second = grid.numbers[grid.numeric.all(axis=1)].T
    is_swapped = is_monotonic(second) and not is_monotonic(first)
    if is_swapped:
        grid = grid.crop(columns=np.array([1, 0]))
    complete = np.flatnonzero(grid.numeric.all(axis=1))
    # A point without its value is still one, if it follows on from the others.
    on_axis = np.flatnonzero(grid.numeric[:, 0] & ~grid.wordy[:, 1] & (grid.filled[:, 1] | (grid.slots[:, 1] > 0)))
    points = grid.crop(slice(min(complete[0], on_axis[0]), on_axis[-1] + 1)) if len(complete) else grid
    flawed = np.argwhere((points.kinds > Kind.MISSING) | (~np.isfinite(points.numbers) & [True, False]))
    if len(flawed):
        raise UserError(
            _(
                "cell {cell} is not a number, so the file seems damaged. Export it again.",
                cell=points.address(*flawed[0]),
            )
        )
    spectrum = SpectrumFile(points.numbers[:, 0].copy(), points.numbers[:, 1][None].copy(), sheet.reading["format"])
    return spectrum, Dialect(separator, decimal, int(points.rows[0])) if separator and not is_swapped else None


def read_quickly(paths: Sequence[Path], dialect: Dialect, settings: Read) -> list[SpectrumFile] | None:
    """Many files in one parse, if below their headings they hold nothing but plain numbers in this dialect."""
    bodies = []
    for path in paths:
        *above, body = path.read_bytes().removeprefix(codecs.BOM_UTF8).split(b"\n", dialect.lines_above)
        if any(map(_FIRST_NUMBER.match, above)) or not body.isascii():
            return None
        bodies.append(body.rstrip() + b"\n")
    bulk = Bulk.of(b"".join(bodies), dialect.separator, 2, dialect.decimal)
    rows = bulk.block(np.arange(2), []) if bulk else None
    ends = np.cumsum([count_lines(body) for body in bodies])
    if rows is None or len(rows.numbers) != ends[-1] or not np.isfinite(rows.numbers).all():
        return None
    if is_among(rows.numbers, missing_codes(settings.missing, dialect.decimal)).any():
        return None
    return [SpectrumFile(part[:, 0], part[:, 1][None], "text") for part in np.split(rows.numbers, ends[:-1])]
