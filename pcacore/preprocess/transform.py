"""Fits the transforms and applies them, naming the cell where one cannot apply."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl

from pcacore.core.arrays import Floats
from pcacore.core.moments import Moments
from pcacore.core.transforms import BY_NAME
from pcacore.core.transforms.base import Inapplicable, Transform
from pcacore.core.transforms.chain import TransformChain
from pcacore.core.transforms.filters import UnevenAxis
from pcacore.ingest.dataset import Dataset
from pcacore.preprocess.selection import Selection
from pcacore.settings.schema import Settings, as_setting
from pcacore.support.errors import UserError
from pcacore.support.i18n import _, labelled


def fit_transforms(
    dataset: Dataset, selection: Selection, settings: Settings, moments: Moments | None
) -> TransformChain:
    """`moments` are the selection's, if they are known."""
    typical = (moments or Moments.of(selection.values)).mean if settings.transform else np.empty(0)
    chain = TransformChain(selection.variable_names(dataset), [], typical, dataset.axis is not None)
    for name, options in settings.named_transforms:
        with _explained(dataset, selection):
            chain = chain.followed_by(BY_NAME[name](**options), selection.values, _axis(dataset, selection, settings))
    return chain


def transformed(dataset: Dataset, selection: Selection, chain: TransformChain, folder: Path | None) -> Selection:
    """The selection with its values transformed."""
    if not chain.steps:
        return selection
    with _explained(dataset, selection):
        return selection.rewritten(chain.apply, folder, "transformed")


def _axis(dataset: Dataset, selection: Selection, settings: Settings) -> Floats | None:
    """Numbers say how far apart the columns lie, even if they are too uneven to count as a spectrum."""
    if dataset.axis is not None:
        return dataset.axis[selection.columns]
    axis = pl.Series(selection.variable_names(dataset)).cast(pl.Float64, strict=False).to_numpy()
    return None if settings.read.spectrum is False or np.isnan(axis).any() else axis


@contextmanager
def _explained(dataset: Dataset, selection: Selection) -> Iterator[None]:
    try:
        yield
    except Inapplicable as failure:
        row = selection.in_dataset(np.array([failure.row]))[0]
        place = dataset.place(row, selection.columns[failure.column])
        raise UserError(labelled(place, _unmet_need(failure.transform))) from None
    except UnevenAxis as failure:
        raise UserError(_uneven(failure, selection.variable_names(dataset))) from None


def _uneven(failure: UnevenAxis, names: list[str]) -> str:
    if failure.points > len(names):
        return _("The `savgol` window is wider than the {p} variables. Narrow it.", p=len(names))
    return _(
        "`savgol` needs {window} or more evenly spaced points between gaps, which the axis from {first} "
        "to {last} does not have. Resample the spectra to even steps, or narrow the window. To filter "
        "the columns as they stand, add `{setting}`.",
        window=failure.points,
        first=names[failure.start],
        last=names[failure.stop - 1],
        setting=as_setting("read", {"spectrum": False}),
    )


def _unmet_need(transform: Transform) -> str:
    step = transform.name
    if transform.needs == "positive_values":
        return _(
            "`{step}` needs a value above zero here. Correct it or exclude the sample; if zero means “not detected”, "
            "add `{setting}` and `missing: half_minimum`.",
            step=step,
            setting='read: {missing: ["0"]}',
        )
    if transform.needs == "spread":
        return _("`{step}` cannot apply to this sample, whose values are all equal. Exclude it.", step=step)
    return _("`{step}` would divide this sample by zero or less. Exclude it, or drop the transform.", step=step)
