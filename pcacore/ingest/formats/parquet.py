"""Parquet files, with the index and the categories that pandas declares in them."""

import json
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

import polars as pl
from pyarrow.parquet import FileMetaData, ParquetFile, read_metadata

from pcacore.ingest.cells import Sheet, sheet_of_columns
from pcacore.ingest.formats import unless_damaged
from pcacore.ingest.formats.frames import Batch, batch_rows, categories_of, split
from pcacore.settings.schema import Read

BATCHES_AT_ONCE = 32  # a read that begins within a row group has to find its place again
INDEX = "\0index"  # no column of the file has this name


def read(path: Path, settings: Read) -> list[Sheet]:
    """One sheet, which comes in batches."""
    with unless_damaged("Parquet"):
        table = pl.scan_parquet(path, glob=False)
        about = read_metadata(path)
        declared = json.loads((about.metadata or {}).get(b"pandas", "{}"))
        index = declared.get("index_columns", [])
        table, heading = _with_index_first(table, index)
        schema = table.collect_schema()
        # Each of several levels of an index is a grouping.
        categories: dict[str, list[str]] = {name: [] for name in index if len(index) > 1}
        categories |= categories_of(schema) | _pandas_categories(path, declared.get("columns", []))

    def batches() -> Iterator[Batch]:
        rows = batch_rows(len(schema))
        with unless_damaged("Parquet"):
            for start, stop in _stretches(about, rows * BATCHES_AT_ONCE):
                yield from map(split, table.slice(start, stop - start).collect().iter_slices(rows))

    names = [heading if name == INDEX else name for name in schema]
    return [sheet_of_columns(names, batches(), "Parquet", has_row_names=INDEX in schema, categories=categories)]


def _stretches(about: FileMetaData, most: int) -> Iterator[tuple[int, int]]:
    """Runs of at most so many rows, which end with a row group where they can."""
    ends = [0, *accumulate(about.row_group(index).num_rows for index in range(about.num_row_groups))]
    start = 0
    while start < ends[-1]:
        last_end = ends[bisect_right(ends, start + most) - 1]
        stop = last_end if last_end > start else start + most
        yield start, stop
        start = stop


def _with_index_first(table: pl.LazyFrame, index: list[Any]) -> tuple[pl.LazyFrame, str]:
    """Also returns the index's heading. A plain count from 0 is no index."""
    if index and isinstance(index[0], dict):
        count = index[0]
        if (count["name"], count["start"], count["step"]) == (None, 0, 1):
            return table, ""
        numbers = pl.col(INDEX).cast(pl.Int64) * count["step"] + count["start"]
        return table.with_row_index(INDEX).with_columns(numbers), str(count["name"] or "")
    if len(index) != 1 or index[0] not in table.collect_schema():
        return table, ""
    heading = "" if index[0].startswith("__index_level_") else index[0]
    return table.select(pl.selectors.by_name(index).alias(INDEX), ~pl.selectors.by_name(index)), heading


def _pandas_categories(path: Path, columns: list[dict[str, Any]]) -> dict[str, list[str]]:
    """Their order is that of the file's dictionaries, which polars does not keep."""
    if not (names := [column["field_name"] for column in columns if column["pandas_type"] == "categorical"]):
        return {}
    first = next(iter(ParquetFile(path).iter_batches(batch_size=1, columns=names)), None)
    dictionaries = {name: getattr(first[name], "dictionary", None) if first else None for name in names}
    return {name: [] if words is None else list(map(str, words.to_pylist())) for name, words in dictionaries.items()}
