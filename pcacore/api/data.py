"""The forms in which a caller may hand over samples."""

import os
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from pcacore.eigen.steps import Steps
from pcacore.ingest.cells import Sources
from pcacore.ingest.formats.frames import sheet_of_frame, sheet_of_polars
from pcacore.pipeline import inputs
from pcacore.settings.loader import YamlMapping, validate
from pcacore.settings.schema import Settings
from pcacore.support.errors import UserError
from pcacore.support.i18n import _
from pcacore.wording.terms import components

Data = pd.DataFrame | pd.Series | pl.DataFrame | np.ndarray | str | os.PathLike[str]
SHEET_FRAME = "metadata DataFrame"


def as_sources(steps: Steps, data: Data, metadata: object) -> tuple[Steps, Sources, "pd.Index[Any] | None"]:
    """With the steps that read it rightly, and the caller's own labels for the samples."""
    settings = steps.settings
    if isinstance(data, str | os.PathLike) and not isinstance(metadata, pd.DataFrame | pl.DataFrame):
        return steps, inputs.sources(settings), None
    steps, sources, labels = _table(steps, data)
    if isinstance(metadata, pd.DataFrame | pl.DataFrame):
        sources = {**sources, SHEET_FRAME: _table(steps, metadata)[1]["DataFrame"]}
    elif settings.metadata:
        sources = {**sources, **inputs.find_sheet(settings.metadata)}
    return steps, sources, labels


def _table(steps: Steps, data: Data) -> tuple[Steps, Sources, "pd.Index[Any] | None"]:
    if isinstance(data, str | os.PathLike):
        return steps, inputs.find(steps.settings.data), None
    if isinstance(data, pl.DataFrame):
        return steps, {"DataFrame": partial(sheet_of_polars, data)}, pd.RangeIndex(data.height)
    if isinstance(data, pd.Series):
        data = data.to_frame().T.infer_objects()
    elif not isinstance(data, pd.DataFrame):
        steps, data = _named(steps, _dense(data))
    return steps, {"DataFrame": partial(sheet_of_frame, data)}, data.index


def _dense(data: Any) -> np.ndarray:
    """A sparse matrix has zeros where it stores nothing, and a masked cell is a gap."""
    if isinstance(data, np.ma.MaskedArray):
        return np.where(data.mask, np.nan, data.data)
    return np.asarray(data.toarray() if hasattr(data, "toarray") else data)


def _named(steps: Steps, array: np.ndarray) -> tuple[Steps, pd.DataFrame]:
    """An array has no names to go by: every column is a variable, in the model's order if there is one."""
    array = np.atleast_2d(array)
    names = components(array.shape[1], "V")
    if steps.models and not set(steps.models[0].transforms.inputs) <= set(names):
        names = steps.models[0].transforms.inputs
    if array.ndim != 2 or array.shape[1] != len(names):
        raise UserError(_("The array must have a row for each sample and {count} columns.", count=len(names)))
    columns = steps.settings.columns
    if not steps.models and columns == type(columns)():
        steps = Steps(steps.settings.model_copy(update={"columns": type(columns)(variables=names)}))
    return steps, pd.DataFrame(array, columns=names, copy=False)


def settings_for(data: Data, keywords: dict[str, Any]) -> Settings:
    """The settings that a call's keywords amount to."""
    name = os.fspath(data) if isinstance(data, str | os.PathLike) else "DataFrame"
    return validate(YamlMapping("analyze", {**_plain(keywords), "data": name}, {}))


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, pd.DataFrame | pl.DataFrame):
        return SHEET_FRAME
    return os.fspath(value) if isinstance(value, os.PathLike) else value
