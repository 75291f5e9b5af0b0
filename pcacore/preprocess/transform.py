"""Fits the transforms and applies them, naming the cell where one cannot apply."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from itertools import pairwise

import numpy as np
import polars as pl

from pcacore.core.arrays import Floats
from pcacore.core.moments import Moments
from pcacore.core.transforms.chain import Inapplicable, Step, Transforms
from pcacore.ingest.dataset import Dataset
from pcacore.preprocess.selection import Selection
from pcacore.settings.schema import Savgol, Settings, as_setting
from pcacore.support.errors import UserError
from pcacore.support.i18n import _, labelled

GAP = 1.75  # times the usual step
UNEVEN = 1.4  # the widest steps over the narrowest


def fit_transforms(dataset: Dataset, selection: Selection, settings: Settings, moments: Moments | None) -> Transforms:
    typical = (moments or Moments.of(selection.values)).mean if settings.transform else np.empty(0)
    fitted = Transforms(selection.variable_names(dataset), [], typical, dataset.axis is not None)
    for given in settings.transform:
        if isinstance(given, Savgol):
            gaps = _gaps(dataset, selection, settings, given.savgol.window)
            step = Step("savgol", given.savgol.model_dump(), gaps=gaps)
        elif given == "msc":
            apply = applying(fitted, dataset, selection)
            parts = selection.values.map(lambda block, span: Moments.of_block(apply(block, span)))  # noqa: B023
            step = Step("msc", reference=reduce(Moments.merge, parts).mean)
        else:
            step = Step(given)
        fitted = replace(fitted, steps=[*fitted.steps, step])
    return fitted


def _gaps(dataset: Dataset, selection: Selection, settings: Settings, window: int) -> list[int]:
    """Where the axis leaps. A filter works within the segments between, whose steps must be even."""
    names = selection.variable_names(dataset)
    if window > len(names):
        raise UserError(_("The `savgol` window is wider than the {p} variables. Narrow it.", p=len(names)))
    axis = (
        pl.Series(names).cast(pl.Float64, strict=False).to_numpy()
        if dataset.axis is None
        else dataset.axis[selection.columns]
    )
    if settings.read.spectrum is False or np.isnan(axis).any():
        return []
    steps = np.abs(np.diff(axis))
    gaps = (np.flatnonzero(steps > GAP * np.median(steps)) + 1).tolist()
    for start, stop in pairwise([0, *gaps, len(names)]):
        # Over four steps, because an axis is often rounded.
        spans = np.abs(axis[start + 4 : stop] - axis[start : max(start, stop - 4)])
        if stop - start < window or (len(spans) and spans.max() > UNEVEN * spans.min()):
            raise UserError(
                _(
                    "`savgol` needs {window} or more evenly spaced points between gaps, which the axis from {first} "
                    "to {last} does not have. Resample the spectra to even steps, or narrow the window. To filter "
                    "the columns as they stand, add `{setting}`.",
                    window=window,
                    first=names[start],
                    last=names[stop - 1],
                    setting=as_setting("read", {"spectrum": False}),
                )
            )
    return list(gaps)


def applying(transforms: Transforms, dataset: Dataset, selection: Selection) -> Callable[[Floats, slice], Floats]:
    def apply(block: Floats, span: slice) -> Floats:
        try:
            return transforms.apply(block)
        except Inapplicable as failure:
            row = selection.in_dataset(np.array([span.start + failure.row]))[0]
            place = dataset.place(row, selection.columns[failure.column])
            raise UserError(labelled(place, _problem(failure.step))) from None

    return apply


def _problem(step: str) -> str:
    if step in ("log10", "clr"):
        return _(
            "`{step}` needs a value above zero here. Correct it or exclude the sample; if zero means “not detected”, "
            "add `{setting}` and `missing: half_minimum`.",
            step=step,
            setting='read: {missing: ["0"]}',
        )
    if step in ("snv", "msc"):
        return _("`{step}` cannot apply to this sample, whose values are all equal. Exclude it.", step=step)
    return _("`{step}` would divide this sample by zero or less. Exclude it, or drop the transform.", step=step)
