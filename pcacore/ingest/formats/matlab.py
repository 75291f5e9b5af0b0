"""MATLAB .mat files: each numeric matrix is a sheet, named by the cell arrays and the axis whose lengths fit."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.io import loadmat, whosmat
from scipy.sparse import issparse

from pcacore.ingest import limits, vocabulary
from pcacore.ingest.cells import Cells, Sheet, spelt
from pcacore.ingest.formats import unless_damaged
from pcacore.ingest.sequences import is_monotonic
from pcacore.settings.schema import Read
from pcacore.support.errors import UserError
from pcacore.support.i18n import _


def read(path: Path, settings: Read) -> list[Sheet]:
    """A sheet for each matrix."""
    with unless_damaged("MATLAB"), path.open("rb") as file:
        try:
            limits.check_in_memory(sum(int(np.prod(shape)) for _name, shape, _kind in whosmat(file)), 1)
        except NotImplementedError:
            raise UserError(_("MATLAB's format 7.3 cannot be read. Save the file with `save -v7`.")) from None
        content = dict(_arrays(loadmat(file), ""))
    lists = {name: words for name, value in content.items() if (words := _words(value))}
    numeric = {name: value for name, value in content.items() if value.ndim == 2 and value.dtype.kind in "fiub"}
    matrices = {name: value for name, value in numeric.items() if min(value.shape) > 1 or name in settings.sheets}
    if not matrices:
        raise UserError(_("The file holds no matrix of numbers. Save one, with a row for each sample."))
    axes = {
        name: value.ravel()
        for name, value in numeric.items()
        if name not in matrices and is_monotonic(value.ravel().astype(float))
    }
    others = [name for name, value in content.items() if name not in matrices and value.size > 1]
    return [_sheet(name, matrix, lists, axes, others) for name, matrix in matrices.items()]


def _arrays(variables: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """Also the fields of a struct, as "name.field"."""
    for name, value in variables.items():
        if isinstance(value, np.ndarray) and value.dtype.names and value.size == 1:
            yield from _arrays({field: value[field].item() for field in value.dtype.names}, f"{prefix}{name}.")
        elif issparse(value):
            limits.check_in_memory(*value.shape)
            yield prefix + name, value.toarray()
        elif isinstance(value, np.ndarray):
            yield prefix + name, value


def _words(value: Any) -> list[str]:
    cells = [np.asarray(cell) for cell in value.ravel()] if value.dtype.kind in "OU" else []
    return ["".join(cell.ravel()).strip() for cell in cells] if all(cell.dtype.kind == "U" for cell in cells) else []


def _sheet(name: str, matrix: Any, lists: dict[str, list[str]], axes: dict[str, Any], others: list[str]) -> Sheet:
    n, p = matrix.shape
    fitting = [key for key, words in lists.items() if len(words) == p]
    across = next((key for key in fitting if n != p or re.search("var|col|feat", key, re.IGNORECASE)), None)
    down = sorted((key for key in lists if len(lists[key]) == n and key != across), key=lambda k: -len(set(lists[k])))
    called_axis = [key for key in axes if vocabulary.says(key.rpartition(".")[2], vocabulary.AXIS)]
    words = lists | {key: spelt(pl.Series(axis.astype(float))).to_list() for key, axis in axes.items()}
    across = across or next(
        (key for key in [*called_axis, *axes] if len(axes[key]) == p and (n != p or key in called_axis)), None
    )
    # Down the rows, an axis shows that the spectra stand in columns.
    down[:0] = [key for key in called_axis if len(axes[key]) == n and key != across][:1]
    stored = np.hstack([np.full((n, len(down)), np.nan), matrix])
    texts = {index: pl.Series(words[key]) for index, key in enumerate(down)}
    header = [*(key.rpartition(".")[2] if key in axes else key for key in down)]
    header += words[across] if across else [f"V{index + 1}" for index in range(p)]
    cells = Cells.of_columns(stored, texts, header if down or across else None)
    unused = [key for key in others if key not in (across, *down)]
    return Sheet(cells, {"format": "MATLAB"}, name, header_row=int(bool(down or across)), is_typed=True, unused=unused)
