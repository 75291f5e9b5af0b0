"""Data frames of pandas and polars."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from pcacore.core.arrays import Floats
from pcacore.core.blocks import BLOCK_CELLS, FEWEST_BLOCK_ROWS
from pcacore.ingest.cells import Sheet, sheet_of_columns

if TYPE_CHECKING:
    import pandas as pd

Batch = tuple[Floats, dict[int, pl.Series]]


def split(frame: pl.DataFrame) -> Batch:
    """A frame's numbers, and its other columns as text. Integers too long for a float are names."""
    texts = {
        index: _as_strings(column)
        for index, column in enumerate(frame)
        if not column.dtype.is_numeric() or (column.dtype.is_integer() and (column.abs() > 2**53).any())
    }
    numeric = [index for index in range(frame.width) if index not in texts]
    stored = np.full(frame.shape, np.nan)
    if numeric:
        stored[:, numeric] = frame[:, numeric].cast(pl.Float64).to_numpy()
    return stored, texts


def _as_strings(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Duration, pl.Binary, pl.Object):  # which polars will not cast
        return _printed(column.to_list(), column.is_null().to_list())
    return column.cast(pl.String)


def sheet_of_frame(frame: "pd.DataFrame", kind: str = "DataFrame", first_number: int = 0) -> Sheet:
    """Any index but a plain count names the samples."""
    import pandas as pd

    count = pd.RangeIndex(first_number, first_number + len(frame))
    named = frame.index.name is not None or not frame.index.equals(count)
    names = [str(name) for name in frame.columns]
    if named:
        names.insert(0, str(frame.index.name or ""))
    numeric = np.array([dtype.kind in "fiu" for dtype in frame.dtypes], dtype=bool)

    def batches() -> Iterator[Batch]:
        for start in range(0, len(frame), batch_rows(len(names))):
            part = frame.iloc[start : start + batch_rows(len(names))]
            stored = np.full((len(part), len(names)), np.nan)
            stored[:, named + np.flatnonzero(numeric)] = part.loc[:, numeric].to_numpy(np.float64, na_value=np.nan)
            texts = {named + index: as_text(part.iloc[:, index]) for index in map(int, np.flatnonzero(~numeric))}
            yield stored, ({0: as_text(part.index.to_flat_index())} if named else {}) | texts

    categories = {
        str(name): list(map(str, dtype.categories))
        for name, dtype in frame.dtypes.items()
        if isinstance(dtype, pd.CategoricalDtype)
    }
    # Under a title, pandas takes that for the header, and the real one is among the rows.
    titled = sum(name.startswith("Unnamed: ") for name in names) > max(1, len(names) / 2)
    shown = ["" if titled and name.startswith("Unnamed: ") else name for name in names]
    sheet = sheet_of_columns(
        shown, batches(), kind, has_row_names=named, first_number=first_number, categories=categories
    )
    return replace(sheet, header_row=None, is_typed=False) if titled else sheet


def sheet_of_polars(frame: pl.DataFrame) -> Sheet:
    """A polars frame as a sheet."""
    batches = map(split, frame.iter_slices(batch_rows(frame.width)))
    return sheet_of_columns(frame.columns, batches, "DataFrame", first_number=0, categories=categories_of(frame.schema))


def categories_of(schema: pl.Schema) -> dict[str, list[str]]:
    """The categorical columns, with their levels where these have an order."""
    return {
        name: dtype.categories.to_list() if isinstance(dtype, pl.Enum) else []
        for name, dtype in schema.items()
        if isinstance(dtype, pl.Enum | pl.Categorical)
    }


def as_text(values: "pd.Series[Any] | pd.Index[Any]") -> pl.Series:
    """Labels as they print; null where one is missing."""
    if values.dtype == np.int64:
        return pl.Series(values.to_numpy()).cast(pl.String)
    return _printed(values.tolist(), values.isna().tolist())


def _printed(cells: list[Any], gaps: list[bool]) -> pl.Series:
    return pl.Series([None if gap else str(cell) for cell, gap in zip(cells, gaps, strict=True)], dtype=pl.String)


def batch_rows(width: int) -> int:
    """How many rows of this width to convert at a time."""
    return max(FEWEST_BLOCK_ROWS, BLOCK_CELLS // max(1, width))
