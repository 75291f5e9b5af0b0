"""Parquet files, with the index and the categories that pandas declares in them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl
from pyarrow.parquet import ParquetFile

from pcacore.ingest.cells import Sheet, sheet_of_columns
from pcacore.ingest.formats import unless_damaged
from pcacore.ingest.formats.frames import Batch, batch_rows, categories_of, split
from pcacore.settings.schema import Read

INDEX = "\0index"  # no column of the file has this name


def read(path: Path, settings: Read) -> list[Sheet]:
    """One sheet, which comes in batches."""
    with unless_damaged("Parquet"):
        file = ParquetFile(path)
        declared = file.schema_arrow.pandas_metadata or {}
        index = declared.get("index_columns", [])
        empty, heading = _with_index_first(pl.DataFrame(file.schema_arrow.empty_table()), index, 0)
        # Each of several levels of an index is a grouping.
        categories: dict[str, list[str]] = {name: [] for name in index if len(index) > 1}
        categories |= categories_of(empty.schema) | _pandas_categories(file, declared.get("columns", []))

    def batches() -> Iterator[Batch]:
        done = 0
        with unless_damaged("Parquet"), file:
            for batch in file.iter_batches(batch_rows(empty.width)):
                yield split(_with_index_first(pl.DataFrame(batch), index, done)[0])
                done += len(batch)

    names = [heading if name == INDEX else name for name in empty.columns]
    return [sheet_of_columns(names, batches(), "Parquet", has_row_names=INDEX in empty.columns, categories=categories)]


def _with_index_first(table: pl.DataFrame, index: list[Any], first_row: int) -> tuple[pl.DataFrame, str]:
    """Also returns the index's heading. A plain count from 0 is no index."""
    if index and isinstance(count := index[0], dict):
        if (count["name"], count["start"], count["step"]) == (None, 0, 1):
            return table, ""
        numbers = pl.col(INDEX).cast(pl.Int64) * count["step"] + count["start"]
        return table.with_row_index(INDEX, first_row).with_columns(numbers), str(count["name"] or "")
    if len(index) != 1 or index[0] not in table.columns:
        return table, ""
    heading = "" if index[0].startswith("__index_level_") else index[0]
    return table.select(pl.selectors.by_name(index).alias(INDEX), ~pl.selectors.by_name(index)), heading


def _pandas_categories(file: ParquetFile, columns: list[dict[str, Any]]) -> dict[str, list[str]]:
    """Their order is that of the file's dictionaries, which polars does not keep."""
    if not (names := [column["field_name"] for column in columns if column["pandas_type"] == "categorical"]):
        return {}
    first = next(iter(file.iter_batches(batch_size=1, columns=names)), None)
    dictionaries = {name: getattr(first[name], "dictionary", None) if first else None for name in names}
    return {name: [] if words is None else list(map(str, words.to_pylist())) for name, words in dictionaries.items()}
