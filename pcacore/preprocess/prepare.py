"""The order of the preprocessing steps, for a fit and for new samples."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from pcacore.core.arrays import Floats, Ints
from pcacore.core.model import Model
from pcacore.core.moments import Moments
from pcacore.core.transforms.base import Inapplicable
from pcacore.core.transforms.chain import TransformChain
from pcacore.ingest.dataset import Dataset, locate
from pcacore.preprocess.codes import refuse_codes
from pcacore.preprocess.constants import departures
from pcacore.preprocess.findings import ConstantsUnchecked, FilledCells, IncompleteSamples
from pcacore.preprocess.impute import impute
from pcacore.preprocess.missing import handle_missing, require_size, surveyed
from pcacore.preprocess.screening import screen_table
from pcacore.preprocess.selection import MOST_LISTED_ROWS, Prepared, Selection
from pcacore.preprocess.transform import fit_transforms, transformed
from pcacore.settings.schema import Settings
from pcacore.support.errors import UserError, suggestion
from pcacore.support.findings import MOST_NAMED, Named
from pcacore.support.i18n import _, listing, paragraph


def prepare(dataset: Dataset, settings: Settings, folder: Path | None) -> Prepared:
    """The table to fit and, where samples are excluded, the table with them too."""
    if dataset.matrix_kind:
        return _matrix_as_given(dataset)
    rows = _excluded_rows(dataset, settings)
    reasons = settings.exclude
    prepared = _screened(dataset, _without(dataset, rows, reasons), settings, folder)
    if settings.outliers == "exclude" and prepared.screening and len(prepared.screening.outliers):
        outliers = prepared.selection.in_dataset(prepared.screening.outliers)
        rows = np.union1d(rows, outliers)
        reasons = dict.fromkeys(dataset.samples.gather(outliers[:MOST_LISTED_ROWS]), _("an outlier")) | reasons
        prepared = _screened(dataset, _without(dataset, rows, reasons, by_screen=True), settings, folder)
        prepared = replace(prepared, excluded_outliers=len(outliers))
    if len(rows):
        prepared = replace(prepared, excluded_values=_excluded_values(dataset, rows, prepared))
        if folder:
            folder = folder / "with_excluded"
            folder.mkdir()
        # A sample may be excluded just because it cannot be analysed.
        with suppress(UserError):
            prepared = replace(prepared, with_excluded=_prepare(dataset, Selection.whole(dataset), settings, folder))
    return prepared


def _screened(dataset: Dataset, selection: Selection, settings: Settings, folder: Path | None) -> Prepared:
    prepared = _prepare(dataset, selection, settings, folder)
    groups = list(map(prepared.selection.kept, dataset.groups.values()))
    return replace(prepared, screening=screen_table(prepared.values, groups, settings.seed))


def prepare_new(dataset: Dataset, settings: Settings, model: Model, folder: Path | None) -> Prepared:
    """Nothing is learnt from new samples and none is dropped: their gaps stay, for the projection to bridge."""
    selection = _without(dataset, _excluded_rows(dataset, settings), settings.exclude)
    require_size(selection, samples=1)
    refuse_codes(dataset, selection, Moments.of(selection.values), settings.read)
    # The constants that are no inputs of the transforms were read after those.
    beside = selection.columns[len(model.transforms.inputs) :]
    moved = departures(dataset, selection, beside, model.constants)
    selection = selection.without_columns(dataset, beside, "constant_in_model").with_gaps_marked()
    unchecked = sorted(set(model.constants) - set(dataset.variables))
    if unchecked:
        selection = selection.noting(ConstantsUnchecked(names=unchecked[:MOST_NAMED], count=len(unchecked)))
    rows, gaps = np.unique(selection.filled[:, 0], return_counts=True)
    halves = model.transforms.half_minima
    if halves is not None and len(rows):
        selection = selection.with_gaps_halved(halves, folder)
        filled = selection.filled[~np.isnan(halves[selection.filled[:, 1]])]
        if len(filled):
            gappy = [dataset.variables[column] for column in np.unique(filled[:, 1]).tolist()]
            variables = Named(names=gappy[:MOST_NAMED], count=len(gappy))
            cells = selection.values.n * selection.values.p
            selection = selection.noting(
                FilledCells(how="half_minimum", count=len(filled), total=cells, variables=variables)
            )
        rows, gaps = np.unique(selection.filled[np.isnan(halves[selection.filled[:, 1]]), 0], return_counts=True)
    hopeless = rows[gaps > selection.values.p / 2]
    if len(hopeless):
        raise UserError(
            _(
                "More than half the values are missing in {names}, too many to judge by. "
                "Fill them in, or list them under `exclude`.",
                names=listing(dataset.samples.gather(hopeless[:MOST_NAMED]).to_list(), len(hopeless)),
            )
        )
    if len(rows):
        names = dataset.samples.gather(rows[:MOST_NAMED]).to_list()
        selection = selection.noting(IncompleteSamples(names=names, count=len(rows)))
    selection = transformed(dataset, selection, model.transforms, folder)
    constant = np.delete(selection.columns, model.columns)
    moved += departures(dataset, selection, constant, model.constants)
    selection = selection.without_columns(dataset, constant, "constant_in_model")
    return Prepared(selection, Moments.of(selection.values), model.transforms, departures=moved)


def _prepare(dataset: Dataset, selection: Selection, settings: Settings, folder: Path | None) -> Prepared:
    require_size(selection)
    selection, survey = surveyed(dataset, selection, settings.missing)
    refuse_codes(dataset, selection, survey.observed, settings.read)
    undetected = np.setdiff1d(np.flatnonzero(dataset.below_limit), selection.columns)
    constants: dict[str, float | None] = {dataset.variables[column]: None for column in undetected}
    surveyed_names = selection.variable_names(dataset)
    selection, moments = handle_missing(dataset, selection, survey, settings.missing, folder)
    require_size(selection)
    transforms = fit_transforms(dataset, selection, settings, moments)
    if transforms.steps:
        selection = transformed(dataset, selection, transforms, folder)
        moments = None
    if settings.missing == "impute" and len(selection.filled):
        given = settings.components if isinstance(settings.components, int) else None
        selection = impute(selection, given, settings.seed, folder)
    moments = moments or Moments.of(selection.values)
    constant = np.flatnonzero(moments.constant | (moments.sd == 0))
    if len(constant):
        constants |= dict(zip(selection.variable_names(dataset, constant), moments.low[constant].tolist(), strict=True))
        selection = selection.without_columns(dataset, constant, "constant")
        moments = moments.select(np.delete(np.arange(len(moments.mean)), constant))
        require_size(selection)
    if not transforms.steps:
        transforms = replace(transforms, inputs=selection.variable_names(dataset))
    if settings.missing == "half_minimum":
        transforms = replace(transforms, half_minima=survey.half_minima[locate(transforms.inputs, surveyed_names, "")])
    return Prepared(selection, moments, transforms, constants=constants)


def _excluded_rows(dataset: Dataset, settings: Settings) -> Ints:
    if not settings.exclude:
        return np.empty(0, dtype=int)
    rows = np.flatnonzero(dataset.samples.is_in(list(settings.exclude)).to_numpy())
    found = set(dataset.samples.gather(rows))
    absent = [name for name in settings.exclude if name not in found]
    if absent:
        name = absent[0]
        known = dataset.samples.head(5000).to_list()
        problem = _("`exclude` names {name}, which is not a sample.", name=name)
        raise UserError(paragraph([problem, suggestion(name, known) or _("It has {names}.", names=listing(known))]))
    return rows


def _without(dataset: Dataset, rows: Ints, reasons: dict[str, str], by_screen: bool = False) -> Selection:
    return Selection.whole(dataset).without_rows(dataset, rows, "excluded", reasons=reasons, by_screen=by_screen)


def _excluded_values(dataset: Dataset, excluded: Ints, prepared: Prepared) -> Floats:
    """The excluded samples in the model's variables, in the table's order; NaN where a transform cannot apply."""
    inputs = locate(prepared.transforms.inputs, dataset.variables, "")
    rows = dataset.values.take(excluded)[:, inputs]
    if prepared.transforms.half_minima is not None:
        rows = np.where(np.isnan(rows), prepared.transforms.half_minima, rows)
    for index, row in enumerate(rows if prepared.transforms.steps else ()):
        try:
            rows[index] = prepared.transforms.apply(row[None].copy())
        except Inapplicable:
            rows[index] = np.nan
    return rows[:, np.isin(inputs, prepared.selection.columns)]


def _matrix_as_given(dataset: Dataset) -> Prepared:
    transforms = TransformChain(dataset.variables, [], np.empty(0), dataset.axis is not None)
    return Prepared(Selection.whole(dataset), Moments.of(dataset.values), transforms)
