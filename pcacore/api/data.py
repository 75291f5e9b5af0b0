"""The forms in which a caller may hand over samples."""

import os
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from pcacore.eigen.steps import Steps
from pcacore.ingest.formats.frames import sheet_of_frame, sheet_of_polars
from pcacore.ingest.parts import Sources
from pcacore.pipeline import inputs
from pcacore.settings.loader import YamlMapping, validate
from pcacore.settings.schema import Settings
from pcacore.support.errors import UserError
from pcacore.support.i18n import _
from pcacore.wording.terms import components

Data = pd.DataFrame | pd.Series | pl.DataFrame | np.ndarray | str | os.PathLike[str]


def as_sources(steps: Steps, data: Data) -> tuple[Steps, Sources, "pd.Index[Any] | None"]:
    """With the steps that read it rightly, and the caller's own labels for the samples."""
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
    paths = {key: os.fspath(value) for key, value in keywords.items() if isinstance(value, os.PathLike)}
    return validate(YamlMapping("analyze", {**keywords, **paths, "data": name}, {}))
