"""Fits the transforms and applies them, naming the cell where one cannot apply."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import numpy as np

from pcacore.arrays import Floats
from pcacore.dataset import Dataset
from pcacore.errors import UserError
from pcacore.i18n import _, labelled
from pcacore.model.moments import Moments
from pcacore.model.transforms import Inapplicable, Step, Transforms
from pcacore.preprocess.selection import Selection
from pcacore.settings import Savgol, Settings


def fit_transforms(dataset: Dataset, selection: Selection, settings: Settings, moments: Moments | None) -> Transforms:
    typical = (moments or Moments.of(selection.values)).mean if settings.transform else np.empty(0)
    fitted = Transforms(selection.variable_names(dataset), [], typical, dataset.axis is not None)
    for given in settings.transform:
        if isinstance(given, Savgol):
            if given.savgol.window > selection.values.p:
                raise UserError(
                    _("The `savgol` window is wider than the {p} variables. Narrow it.", p=selection.values.p)
                )
            step = Step("savgol", given.savgol.model_dump())
        elif given == "msc":
            apply = applying(fitted, dataset, selection)
            parts = selection.values.map(lambda block, span: Moments.of_block(apply(block, span)))  # noqa: B023
            step = Step("msc", reference=reduce(Moments.merge, parts).mean)
        else:
            step = Step(given)
        fitted = replace(fitted, steps=[*fitted.steps, step])
    return fitted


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
