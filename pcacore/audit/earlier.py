"""Recomputes a version of an earlier format, whose release read tables and judged samples by other rules.

Today's rules are tried first. Where they give another table, the choices that the version records take their place.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import polars as pl

from pcacore.audit.agreement import WORDING, Leniency
from pcacore.audit.rerun import Rerun
from pcacore.core.blocks import Matrix
from pcacore.core.moments import Moments
from pcacore.eigen.results import Analysis, SampleAnalysis
from pcacore.export import csv
from pcacore.ingest.cells import Sources
from pcacore.preprocess import Prepared
from pcacore.preprocess.codes import CODES
from pcacore.settings.schema import Read
from pcacore.support.errors import UserError
from pcacore.support.i18n import _, listing, n_, paragraph
from pcacore.versions.version import Version
from pcacore.wording.terms import components

JUDGED = ("limits", "new_limits", "new_outlier_limits", "status_counts", "flagged", "checks", "rules", "status")
RECORDED_OTHERWISE = ("format", "set_aside", "reading")
FILLING = ("impute", "half_minimum")
NOISE = 1e-24  # of the first eigenvalue
DECOMPOSITION = ("eigenvalues", "eigenvectors", "scores")


def recompute_earlier(version: Version, offered: Sequence[Path], scratch: Path) -> tuple[list[str], list[str]]:
    """Problems and notes."""
    sources = version.sources(offered) or {}
    try:
        today = Rerun.of(version, version.steps.run(sources, _within(scratch)), _within(scratch))
    except UserError as error:
        return _replayed(version, sources, scratch, [_("This release would stop: {cause}", cause=error)])
    # A monitoring version was judged by its model's stored limits, so its statuses must follow too.
    judged = [key for key in JUDGED if key != "status" or not version.settings.model]
    problems = today.problems(Leniency((*WORDING, *judged, *RECORDED_OTHERWISE), additions=True), _expected(today))
    if not problems:
        return [], [_proved(), *_judged_otherwise(today)]
    changes = list(_changes(version, today.results))
    if not changes:
        return problems, []
    if _decomposition_agrees(today):
        return [], [_proved(), _("Its other files were not recomputed."), *changes, *_judged_otherwise(today)]
    return _replayed(version, sources, scratch, changes)


def _replayed(version: Version, sources: Sources, scratch: Path, changes: list[str]) -> tuple[list[str], list[str]]:
    advice = [*changes, _("Run the analysis again.")]
    with suppress(UserError):
        if _decomposition_agrees(Rerun.of(version, _as_recorded(version, sources, scratch), _within(scratch))):
            how = _("The table was read as the version records it.")
            return [], [_proved(), paragraph([how, _("Its other files were not recomputed.")]), *advice]
    return [_("Its numbers cannot be shown to follow from its input."), *advice], []


def _within(scratch: Path) -> Path:
    return Path(mkdtemp(dir=scratch))


def _proved() -> str:
    return _("Recomputed: the eigenvalues, eigenvectors, scores, T² and Q follow from the input.")


def _decomposition(rerun: Rerun) -> list[str]:
    return [name for name in rerun.fresh if Path(name).stem in DECOMPOSITION]


def _expected(rerun: Rerun) -> list[str]:
    return sorted({*rerun.stored, *_decomposition(rerun)})


def _decomposition_agrees(rerun: Rerun) -> bool:
    scores = _lead(rerun.version, "scores")
    header = csv.read_header(scores) if scores.exists() else ["status"]
    after_numbers = tuple(header[header.index("status") :]) if "status" in header else ()
    # Components of mere rounding error point elsewhere on another processor. Only the fresh fit may say which.
    models = rerun.results.models
    rank = max(int((model.eigenvalues > NOISE * model.eigenvalues[0]).sum()) for model in models)
    noise = components(max(len(model.eigenvalues) for model in models))[rank:]
    return not rerun.problems(Leniency((*after_numbers, *noise), additions=True, names=True), _decomposition(rerun))


def _lead(version: Version, table: str) -> Path:
    return version.folder / version.models[0].scaling / f"{table}.csv"


def _column(path: Path, index: int) -> pl.Series:
    return csv.restored(csv.scan_text(path).select(str(index)).collect().to_series())


def _judged_otherwise(rerun: Rerun) -> Iterator[str]:
    version = rerun.version
    stored = _lead(rerun.version, "scores")
    if version.settings.model or not stored.exists():
        return
    fresh = rerun.folder / stored.relative_to(version.folder)
    was, now = (_column(path, csv.read_header(path).index("status")) for path in (stored, fresh))
    changed = int((was != now).sum())
    count = n_(
        "It would give {n} sample another status. Run the analysis again.",
        "It would give {n} samples another status. Run the analysis again.",
        changed,
    )
    unchecked = _("This release sets limits and finds outliers by other rules, so those were not checked.")
    yield paragraph([unchecked, count if changed else _("It would give every sample the same status.")])


def _changes(version: Version, results: Analysis) -> Iterator[str]:
    """How today's table differs from the version's."""
    recorded, model = version.results.data, results.model
    if recorded.samples != results.n:
        yield _("This release would analyse {now} samples, not {was}.", now=results.n, was=recorded.samples)
    elif recorded.samples_read != results.dataset.samples_read:
        yield _("This release would account for the rows differently.")
    kept = set(results.variables)
    gone = [name for name in recorded.variables if name not in kept]
    if gone:
        yield _("This release would leave out or rename {names}.", names=listing(gone))
    elif len(recorded.variables) != len(results.variables):
        yield _("This release would analyse further variables.")
    scores = _lead(version, "scores")
    if scores.exists() and isinstance(results, SampleAnalysis) and recorded.samples == results.n:
        header = csv.read_header(scores)
        start = header.index("status") + 1 if "status" in header else len(header)
        labels = [_column(scores, i).to_list() for i in (0, *range(start, len(header))) if header[i] != "missing_cells"]
        if labels != [
            column.cast(pl.String).to_list() for column in (results.sample_names.read(), *results.groups.values())
        ]:
            yield _("This release would name or group the samples differently.")
    if recorded.id_column != results.dataset.id_column or recorded.variables_read != results.dataset.variables:
        yield _("This release would give the columns other roles.")
    was = version.models[0]
    if was.transforms.is_spectrum != model.transforms.is_spectrum or any(s.gaps for s in model.transforms.steps):
        yield _("This release would treat the spectral axis differently.")
    if version.model_settings.missing in FILLING and len(results.prepared.selection.filled):
        yield _("This release would fill the gaps differently.")
    if len(was.eigenvalues) != len(model.eigenvalues) and was.variables == model.variables:
        yield _(
            "This release would find {now} components, not {was}.", now=len(model.eigenvalues), was=len(was.eigenvalues)
        )


def _as_recorded(version: Version, sources: Sources, scratch: Path) -> Analysis:
    settings = version.settings
    recorded = version.results.data
    scores = _lead(version, "scores")
    reading = next(iter(recorded.reading.values()))
    analysed = _column(scores, 0) if scores.exists() else pl.Series([], dtype=pl.String)
    chosen = {key: value for key, value in reading.items() if key in Read.model_fields}
    read = settings.read.model_dump() | chosen | {"keep_values": CODES.tolist(), "keep_rows": analysed.to_list()}
    columns = {"id": recorded.id_column or None, "variables": None if settings.model else recorded.variables_read}
    settings = settings.model_copy(
        update={"read": Read(**read | {"spectrum": False}), "columns": settings.columns.model_copy(update=columns)}
    )
    folder = _within(scratch)
    # With a ranking, today's reading would name a panel's samples otherwise.
    unranked = settings.model_copy(update={"ranking": None})
    dataset = replace(version.steps, settings=unranked, is_replay=True).ingest(sources, folder)
    names = dataset.samples.read()
    left_out = names.filter(~names.is_in(analysed.implode())).to_list() if scores.exists() else []
    steps = replace(version.steps, settings=settings.model_copy(update={"exclude": dict.fromkeys(left_out, "")}))
    prepared = _with_recorded_fills(version, steps.preprocess(dataset, folder))
    return steps.eigen(dataset, prepared, folder)


def _with_recorded_fills(version: Version, prepared: Prepared) -> Prepared:
    table = _lead(version, "preprocessed")
    model = version.models[0]
    if version.settings.missing not in FILLING or not table.exists():
        return prepared
    recorded = csv.scan_text(table).drop("0").cast(pl.Float64, strict=False).collect().to_numpy()
    values = np.array(prepared.values.read())
    gaps = tuple(prepared.selection.filled_in_table().T)
    if recorded.shape == values.shape:
        values[gaps] = model.unscaled(recorded)[gaps]
    filled = Matrix.of(values)
    return replace(prepared, selection=replace(prepared.selection, values=filled), moments=Moments.of(filled))
