"""Fits the transforms and applies them, naming the cell where one cannot apply."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl

from pcacore.core.arrays import Floats
from pcacore.core.moments import Moments
from pcacore.core.transforms import BY_NAME
from pcacore.core.transforms.axis import MOST_GROWTH, Crop
from pcacore.core.transforms.base import Inapplicable, Training, Transform, UnfitAxis
from pcacore.core.transforms.chain import TransformChain
from pcacore.ingest.dataset import Dataset
from pcacore.ingest.sequences import is_monotonic
from pcacore.preprocess.selection import Selection
from pcacore.settings.schema import Settings, as_setting
from pcacore.settings.transforms import name_and_options
from pcacore.support.errors import UserError
from pcacore.support.i18n import _, labelled


def cropped_first(dataset: Dataset, selection: Selection, settings: Settings) -> Selection:
    """A crop that comes first is made at once, so that a gap or a code outside its ranges costs nothing."""
    first = _transforms(settings)[:1]
    if not first or not isinstance(first[0], Crop):
        return selection
    axis = _axis(dataset, selection, settings)
    with _explained(dataset, selection):
        crop = first[0].fit(Training(selection.values, lambda block, _: block, axis, selection.values.p))
    return selection.with_columns(crop.outputs()[1], "transform")


def fit_transforms(
    dataset: Dataset, selection: Selection, settings: Settings, moments: Moments | None
) -> TransformChain:
    """`moments` are the selection's, if they are known."""
    typical = (moments or Moments.of(selection.values)).mean if settings.transform else np.empty(0)
    chain = TransformChain(selection.variable_names(dataset), [], typical, dataset.axis is not None)
    for transform in _transforms(settings):
        with _explained(dataset, selection):
            chain = chain.followed_by(transform, selection.values, _axis(dataset, selection, settings))
    return chain


def transformed(dataset: Dataset, selection: Selection, chain: TransformChain, folder: Path | None) -> Selection:
    """The selection with its values transformed."""
    if not chain.steps:
        return selection
    with _explained(dataset, selection):
        return selection.transformed(chain, folder)


def _transforms(settings: Settings) -> list[Transform]:
    return [BY_NAME[name](**options) for name, options in map(name_and_options, settings.transform)]


def _axis(dataset: Dataset, selection: Selection, settings: Settings) -> Floats | None:
    """Numbers in order say how far apart the columns lie, even if they are too uneven to count as a spectrum."""
    if selection.axis is not None or settings.read.spectrum is False:
        return selection.axis
    axis = pl.Series(selection.variable_names(dataset)).cast(pl.Float64, strict=False).to_numpy()
    return axis if is_monotonic(axis) else None


@contextmanager
def _explained(dataset: Dataset, selection: Selection) -> Iterator[None]:
    try:
        yield
    except Inapplicable as failure:
        row = selection.in_dataset(np.array([failure.row]))[0]
        place = dataset.place(row, selection.columns[failure.column])
        raise UserError(labelled(place, _unmet_need(failure.transform))) from None
    except UnfitAxis as failure:
        raise UserError(_unfit_axis(failure, selection.variable_names(dataset))) from None


def _unfit_axis(failure: UnfitAxis, names: list[str]) -> str:
    values = {"step": failure.transform.name, "first": f"{failure.first:.7g}", "last": f"{failure.last:.7g}"}
    if failure.problem == "absent":
        return _("`{step}` needs variables whose names are numbers in order, such as wavelengths.", **values)
    if failure.problem == "too_short":
        return _("`{step}` needs more than the {last} points that reach it. Narrow its window, or drop it.", **values)
    if failure.problem == "no_points":
        return _(
            "`{step}` finds no points to keep from {first} to {last}. The axis as read runs from {start} to {end}.",
            start=names[0],
            end=names[-1],
            **values,
        )
    if failure.problem == "too_many_points":
        return _("`resample` would make over {times} times as many points. Take a longer step.", times=MOST_GROWTH)
    return _(
        "`{step}` needs a run of evenly spaced points between gaps, longer than any window, which the axis from "
        "{first} to {last} is not. Put `{resample}` before it, with a step that suits. To take the columns as they "
        "stand, add `{setting}`.",
        resample="{resample: {step: 2}}",
        setting=as_setting("read", {"spectrum": False}),
        **values,
    )


def _unmet_need(transform: Transform) -> str:
    step = transform.name
    if transform.needs == "positive_values":
        return _(
            "`{step}` needs a value above zero here. Correct it or exclude the sample; if zero means “not detected”, "
            "add `{setting}` and `missing: half_minimum`. For counts, `{offset}` takes zeros.",
            step=step,
            offset="{log: {offset: 1}}",
            setting='read: {missing: ["0"]}',
        )
    if transform.needs == "no_negative_values":
        return _(
            "`{step}` needs amounts: none below zero, and some above. Correct this, or exclude the sample.", step=step
        )
    if transform.needs == "spread":
        return _("`{step}` cannot apply to this sample, whose values are all equal. Exclude it.", step=step)
    return _("`{step}` would divide this sample by zero or less. Exclude it, or drop the transform.", step=step)
