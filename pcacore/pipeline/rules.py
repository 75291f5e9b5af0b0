"""A function for each rule: load the inputs, make one call, save the output.

Each imports what it needs, because the Snakefile imports this, and an idle run should not wait for polars.
"""

import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pcacore.pipeline import inputs
from pcacore.pipeline.job import Job
from pcacore.pipeline.workspace import StepRecord, write_record
from pcacore.support.errors import UserError, concerning
from pcacore.support.i18n import _

if TYPE_CHECKING:
    from pcacore.pipeline.handover import Handover


def read_part(job: Job) -> None:
    """Reads, copies and hashes one file of a table in large parts."""
    from pcacore.pipeline import archive, intermediates

    part = job.work.parts[job.output.name]
    folder, key = job.begin(), part.key()
    with inputs.unchanged(part.sources.values()), ThreadPoolExecutor(1) as beside:
        taken = beside.submit(archive.take, job.work, part.file, part.sources[part.file])
        collected = None
        with suppress(UserError):  # ingest will meet the same error, and tell it once
            collected = _handover(job).steps.read_part(inputs.sources(job.settings), part.file, folder)
    if collected:
        intermediates.save(collected, folder)
    write_record(folder, StepRecord(key, None, {"taken": taken.result(), "is_read": collected is not None}))


def ingest(job: Job) -> None:
    """Reads the table, and copies and hashes it meanwhile. Parts that have their own jobs are only put together."""
    from pcacore.ingest.collection import Collected
    from pcacore.pipeline import archive, intermediates
    from pcacore.versions.version import MODEL_FOLDER, copy_model

    settings = job.settings
    folder = job.begin()
    origins = inputs.origins(settings)
    model = None
    if settings.model:
        with concerning("`model`"):
            model = copy_model(Path(settings.model), folder / MODEL_FOLDER).model_dump()
    sources = inputs.sources(settings)
    job.work.clear_leftovers()
    done = [(part, record.notes) for part in job.work.parts.values() if (record := part.current_record())]
    ready = {part.file: intermediates.load(Collected, part.folder) for part, notes in done if notes["is_read"]}
    known = {part.file: notes["taken"] for part, notes in done}
    with inputs.unchanged(sources.values()), ThreadPoolExecutor(1) as beside:
        taking = beside.map(lambda name: known.get(name) or archive.take(job.work, name, sources[name]), sources)
        handover = _handover(job)
        handover.save(handover.steps.ingest(sources, folder, ready))
    taken = list(taking)
    job.finish(
        origins or inputs.origins(settings),
        beside=[part.folder.relative_to(job.work.root).as_posix() for part, _notes in done],
        inputs=[one["entry"] for one in taken],
        copies={one["entry"]["name"]: one["copy"] for one in taken},
        model=model,
    )


def preprocess(job: Job) -> None:
    """Applies exclusions, handles missing values, transforms, and finds the means and scales."""
    handover = _handover(job)
    handover.save(handover.steps.preprocess(handover.dataset, job.begin()))
    job.finish()


def eigen(job: Job) -> None:
    """Decomposes, projects the samples, diagnoses, and checks the numbers."""
    handover = _handover(job)
    analysis = handover.steps.eigen(handover.dataset, handover.prepared, job.begin())
    handover.save(analysis, without=("settings", "dataset", "prepared"))
    job.finish()


def export(job: Job) -> None:
    """Writes the CSV and JSON files."""
    from pcacore.export.write import write_exports

    job.finish(digests=write_exports(_handover(job).analysis, job.begin()))


def report(job: Job) -> None:
    """Draws the figures and writes the report's sections, and any workbook meanwhile."""
    from pcacore.report.sections import build_report

    handover = _handover(job)
    folder, analysis = job.begin(), handover.analysis
    figures = folder / "figures" if {"figures", "docx"} & set(job.settings.export) else None
    with ThreadPoolExecutor(1) as beside:
        workbook = None
        if "xlsx" in job.settings.export:
            from pcacore.export.workbook import write_workbook

            workbook = beside.submit(write_workbook, analysis, folder / "tables.xlsx")
        handover.save(build_report(analysis, figures))
    if workbook:
        workbook.result()
    job.finish()


def publish(job: Job) -> None:
    """If anything is new, numbers the version, renders it and renames it into place."""
    from pcacore.pipeline.publish import publish_version

    handover = _handover(job)
    job.begin()
    version, is_new = publish_version(job, handover.steps.resolved(handover.dataset), handover.dataset)
    job.work.note_published(version)
    job.finish(version=version.name, is_new=is_new, time=time.time_ns())


def results(job: Job) -> None:
    """Copies a table of the leading model out of the published version."""
    notes = job.require("publish").notes
    version = job.work.reports / notes["version"]
    leading = next(iter(json.loads((version / "results.json").read_bytes())["models"]))
    table = version / leading / job.output.name
    if not table.exists():
        raise UserError(
            _(
                "`{setting}` needs the samples, and the file is only their matrix. Remove it.",
                setting=job.output.as_posix(),
            )
        )
    shutil.copyfile(table, job.output)


def _handover(job: Job) -> "Handover":
    from pcacore.pipeline.handover import Handover

    return Handover(job)
