"""MATLAB .mat files: each numeric matrix is a sheet, named by the cell arrays whose lengths fit."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.io import loadmat, whosmat

from pcacore.errors import UserError
from pcacore.i18n import _
from pcacore.ingest import limits
from pcacore.ingest.cells import Cells, Sheet
from pcacore.ingest.formats import unless_damaged
from pcacore.settings import Read


def read(path: Path, settings: Read) -> list[Sheet]:
    with unless_damaged("MATLAB"), path.open("rb") as file:
        try:
            limits.check_in_memory(sum(int(np.prod(shape)) for _name, shape, _kind in whosmat(file)), 1)
        except NotImplementedError:
            raise UserError(_("MATLAB's format 7.3 cannot be read. Save the file with `save -v7`.")) from None
        content = dict(_arrays(loadmat(file), ""))
    lists = {name: words for name, value in content.items() if (words := _words(value))}
    matrices = {
        name: v
        for name, v in content.items()
        if v.ndim == 2 and v.dtype.kind in "fiu" and (min(v.shape) > 1 or name == settings.sheet)
    }
    if not matrices:
        raise UserError(_("The file holds no matrix of numbers. Save one, with a row for each sample."))
    return [_sheet(name, matrix, lists) for name, matrix in matrices.items()]


def _arrays(variables: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """Also the fields of a struct, as "name.field"."""
    for name, value in variables.items():
        if isinstance(value, np.ndarray) and value.dtype.names and value.size == 1:
            yield from _arrays({field: value[field].item() for field in value.dtype.names}, f"{prefix}{name}.")
        elif isinstance(value, np.ndarray):
            yield prefix + name, value


def _words(value: Any) -> list[str]:
    cells = [np.asarray(cell) for cell in value.ravel()] if value.dtype.kind in "OU" else []
    return ["".join(cell.ravel()).strip() for cell in cells] if all(cell.dtype.kind == "U" for cell in cells) else []


def _sheet(name: str, matrix: Any, lists: dict[str, list[str]]) -> Sheet:
    n, p = matrix.shape
    fitting = [key for key, words in lists.items() if len(words) == p]
    across = next((key for key in fitting if n != p or re.search("var|col|feat", key, re.IGNORECASE)), None)
    down = sorted((key for key in lists if len(lists[key]) == n and key != across), key=lambda k: -len(set(lists[k])))
    stored = np.hstack([np.full((n, len(down)), np.nan), matrix])
    texts = {index: pl.Series(lists[key]) for index, key in enumerate(down)}
    header = [*down, *(lists[across] if across else (f"V{index + 1}" for index in range(p)))]
    cells = Cells.of_columns(stored, texts, header if down or across else None)
    return Sheet(cells, {"format": "MATLAB"}, name, header_row=int(bool(down or across)), is_typed=True)
