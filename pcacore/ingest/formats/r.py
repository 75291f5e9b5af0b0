"""R's .rds and .RData files: each data frame or matrix is a sheet, also within a list."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rdata

from pcacore.ingest import limits
from pcacore.ingest.cells import Sheet
from pcacore.ingest.formats import unless_damaged, unpacked
from pcacore.ingest.formats.frames import sheet_of_frame
from pcacore.settings.schema import Read
from pcacore.support.errors import UserError
from pcacore.support.i18n import _


def read(path: Path, settings: Read) -> list[Sheet]:
    """A sheet for each data frame or matrix."""
    # rdata warns of every class that it has no constructor for, such as a tibble's.
    with unless_damaged("R"), warnings.catch_warnings(action="ignore"), unpacked(path) as stream:
        content = stream.read(limits.MOST_UNPACKED_BYTES + 1)
        limits.check_unpacked(len(content))
        classes = {**rdata.conversion.DEFAULT_CLASS_MAP, "Date": _dates, "POSIXct": _times}
        objects = rdata.conversion.convert(
            rdata.parser.parse_data(content), classes, default_encoding=settings.encoding or "utf-8"
        )
        tables = dict(_tables(objects, ""))
    if not tables:
        raise UserError(_("The file holds no data frame and no matrix. Save one, with a row for each sample."))
    limits.check_in_memory(sum(frame.size for frame in tables.values()), 1)
    return [replace(sheet_of_frame(frame, "R", first_number=1), name=name or None) for name, frame in tables.items()]


def _dates(days: Any, _attributes: object) -> Any:
    return pd.to_datetime(days, unit="D").strftime("%Y-%m-%d").to_numpy()


def _times(seconds: Any, _attributes: object) -> Any:
    return pd.to_datetime(seconds, unit="s").to_numpy()


def _tables(value: Any, name: str) -> Iterator[tuple[str, pd.DataFrame]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _tables(item, f"{name}${key}" if name else str(key))
    elif isinstance(value, pd.DataFrame):
        yield name, value
    elif getattr(value, "ndim", 0) == 2 and value.dtype.kind in "fiub":
        n, p = value.shape
        # A matrix with names comes as an xarray, which may have them along one side only.
        rows, columns = (value.coords.get(side) for side in value.dims) if hasattr(value, "dims") else (None, None)
        index = pd.RangeIndex(1, n + 1) if rows is None else pd.Index(rows.values)
        names = [f"V{number}" for number in range(1, p + 1)] if columns is None else list(columns.values)
        yield name, pd.DataFrame(np.ma.filled(np.ma.asarray(value).astype(float), np.nan), index, names)
