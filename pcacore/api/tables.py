"""Results as pandas tables, from an analysis in memory or from a version's CSV files."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd
import polars as pl

from pcacore.analysis.results import Results
from pcacore.export import csv
from pcacore.export.tables import Table, all_tables
from pcacore.parallel import repeatable

Tables = dict[str, Callable[[], pd.DataFrame]]  # by path without the suffix; each is made when first wanted


def computed_tables(results: Results, labels: "pd.Index[Any] | None") -> Tables:
    def made(table: Table) -> pd.DataFrame:
        with repeatable():
            return _relabelled(_to_pandas(table.frame(slice(0, table.height)), table.header), labels)

    return {table.path: cache(partial(made, table)) for table in all_tables(results)}


def stored_tables(folder: Path) -> Tables:
    stored = [file for file in sorted(folder.rglob("*.csv")) if not file.is_relative_to(folder / "input")]
    return {file.relative_to(folder).with_suffix("").as_posix(): cache(partial(_read, file)) for file in stored}


def _to_pandas(frame: pl.DataFrame, header: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(
        {c.name: c.to_numpy() if c.dtype.is_numeric() else c.cast(pl.String).fill_null("").to_list() for c in frame}
    )
    return table.set_index("0").rename_axis(header[0]).set_axis(header[1:], axis="columns")


def _relabelled(table: pd.DataFrame, labels: "pd.Index[Any] | None") -> pd.DataFrame:
    """Samples that the caller's index named get its own labels back, so that the result joins with the input."""
    if labels is None or table.index.name != "sample" or not labels.is_unique:
        return table
    written = pd.Index([str(label).strip() for label in labels])
    if not written.is_unique or ((positions := written.get_indexer(table.index)) < 0).any():
        return table
    return table.set_axis(labels[positions].to_flat_index().rename("sample"))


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
