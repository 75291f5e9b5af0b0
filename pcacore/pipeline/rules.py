"""A function for each rule: load the inputs, make one call, save the output.

Each imports what it needs, because the Snakefile imports this, and an idle run should not wait for polars.
"""

import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from pcacore.pipeline import inputs
from pcacore.pipeline.job import Job
from pcacore.support import files
from pcacore.support.errors import UserError, concerning
from pcacore.support.i18n import _

if TYPE_CHECKING:
    from pcacore.pipeline.handover import Handover


def ingest(job: Job) -> None:
    """Reads the table, and copies and hashes it meanwhile."""
    from pcacore.versions.version import MODEL_FOLDER, copy_model

    settings = job.settings
    folder = job.begin()
    origins = inputs.origins(settings)
    model = None
    if settings.model:
        with concerning("`model`"):
            model = copy_model(Path(settings.model), folder / MODEL_FOLDER).model_dump()
    copies = job.work.input_copies
    files.remove(copies)
    sources = inputs.sources(settings)
    may_be_archived = not settings.columns.ignore if settings.archive_input == "auto" else settings.archive_input

    def archive(name: str) -> dict[str, object]:
        digest = inputs.archive(sources[name], copies / name if may_be_archived else None)
        return {"name": name, "sha256": digest, "bytes": sources[name].stat().st_size}

    with inputs.unchanged(sources.values()), ThreadPoolExecutor(1) as beside:
        archived = beside.map(archive, sources)
        handover = _handover(job)
        handover.save(handover.steps.ingest(sources, folder))
    job.finish(origins or inputs.origins(settings), inputs=list(archived), copies=files.stamps(copies), model=model)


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
    """Draws the figures and writes the report's sections."""
    from pcacore.report.sections import build_report

    handover = _handover(job)
    folder = job.begin()
    figures = folder / "figures" if {"figures", "docx"} & set(job.settings.export) else None
    handover.save(build_report(handover.analysis, figures))
    job.finish()


def publish(job: Job) -> None:
    """If anything is new, numbers the version, renders it and renames it into place."""
    from pcacore.pipeline.publish import publish_version

    handover = _handover(job)
    job.begin()
    version, is_new = publish_version(job, handover.steps.resolved(handover.dataset), handover.dataset)
    job.finish(version=version.name, stamps=files.stamps(version), is_new=is_new, time=time.time_ns())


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
