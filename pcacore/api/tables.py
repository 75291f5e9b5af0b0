"""Results as pandas tables, from an analysis in memory or from a version's CSV files."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from pcacore.core.parallel import repeatable
from pcacore.eigen.results import Analysis
from pcacore.export import csv
from pcacore.export.tables import ResultTable, all_tables
from pcacore.ingest.formats.frames import as_text

Tables = dict[str, Callable[[], pd.DataFrame]]  # by path without the suffix; each is made when first wanted


def computed_tables(results: Analysis, labels: "pd.Index[Any] | None") -> Tables:
    def made(table: ResultTable) -> pd.DataFrame:
        with repeatable():
            frame = table.frame(slice(0, table.height))
        return _to_pandas(frame, table.header, _own_labels(frame["0"], labels) if table.header[0] == "sample" else None)

    return {table.path: cache(partial(made, table)) for table in all_tables(results)}


def stored_tables(folder: Path) -> Tables:
    stored = [file for file in sorted(folder.rglob("*.csv")) if not file.is_relative_to(folder / "input")]
    return {file.relative_to(folder).with_suffix("").as_posix(): cache(partial(_read, file)) for file in stored}


def _to_pandas(frame: pl.DataFrame, header: list[str], index: "pd.Index[Any] | None" = None) -> pd.DataFrame:
    def cells(column: pl.Series) -> Any:
        return column.to_numpy() if column.dtype.is_numeric() else column.cast(pl.String).fill_null("").to_list()

    index = pd.Index(cells(frame["0"])) if index is None else index
    table = pd.DataFrame({column.name: cells(column) for column in frame.drop("0")}, index=index.rename(header[0]))
    return table.set_axis(header[1:], axis="columns")


def _own_labels(names: pl.Series, labels: "pd.Index[Any] | None") -> "pd.Index[Any] | None":
    """Samples that the caller's index named get its own labels back, so that the result joins with the input."""
    if labels is None:
        return None
    written = as_text(labels := labels.to_flat_index()).str.strip_chars()
    if written.equals(names):
        return labels
    if not (written == names.first()).any() or written.is_duplicated().any():
        return None
    positions = names.replace_strict(written, np.arange(len(written)), default=-1).to_numpy()
    return None if (positions < 0).any() else labels[positions]


def _read(path: Path) -> pd.DataFrame:
    header, text = csv.read_header(path), csv.scan_text(path).collect()
    status = header.index("status") if path.stem == "scores" else len(header)

    def typed(index: int, column: pl.Series) -> pl.Series:
        counts = header[index] in ("rank", "rank_low", "rank_high", "samples", "missing_cells")
        names = (
            index == 0
            or (index >= status and not counts)
            or (index == 1 and path.stem in ("group_centroids", "filled_cells"))
        )
        whole = counts and not column.str.contains(r"\D").any()
        return csv.restored(column).alias(column.name) if names else column.cast(pl.Int64 if whole else pl.Float64)

    return _to_pandas(pl.DataFrame([typed(*item) for item in enumerate(text)]), header)
