"""The forms in which a caller may hand over samples."""

import os

import numpy as np
import pandas as pd
import polars as pl

from pcacore.analysis.steps import Steps
from pcacore.errors import UserError
from pcacore.i18n import _
from pcacore.wording.terms import components

Data = pd.DataFrame | pd.Series | pl.DataFrame | np.ndarray | str | os.PathLike[str]


def as_frame(steps: Steps, data: Data) -> tuple[Steps, pd.DataFrame]:
    """Anything but a path, with the steps that read it rightly."""
    if isinstance(data, pd.DataFrame):
        return steps, data
    if isinstance(data, pd.Series):
        return steps, data.to_frame().T.infer_objects()
    if isinstance(data, pl.DataFrame):
        return steps, pd.DataFrame({column.name: column.to_numpy() for column in data})
    return _named(steps, np.asarray(data))


def _named(steps: Steps, array: np.ndarray) -> tuple[Steps, pd.DataFrame]:
    """An array has no names to go by: every column is a variable, in the model's order if there is one."""
    array = np.atleast_2d(array)
    names = components(array.shape[1], "V")
    if steps.models and not set(needed := steps.models[0].transforms.inputs) <= set(names):
        names = needed
    if array.ndim != 2 or array.shape[1] != len(names):
        raise UserError(_("The array must have a row for each sample and {count} columns.", count=len(names)))
    columns = steps.settings.columns
    if not steps.models and columns == type(columns)():
        steps = Steps(steps.settings.model_copy(update={"columns": type(columns)(variables=names)}))
    return steps, pd.DataFrame(array, columns=names, copy=False)
