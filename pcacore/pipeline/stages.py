"""One function for each rule: load what came before, make one call, save and seal."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pcacore.eigen.results import Analysis
from pcacore.eigen.steps import Steps
from pcacore.export.write import write_exports
from pcacore.ingest.dataset import Dataset
from pcacore.pipeline import inputs, intermediates
from pcacore.pipeline.publish import publish_version
from pcacore.pipeline.workspace import Workspace
from pcacore.preprocess import Prepared
from pcacore.settings.loader import read_settings
from pcacore.support import files
from pcacore.support.errors import concerning
from pcacore.versions.version import MODEL_FOLDER, copy_model, read_models


def ingest(work: Workspace) -> None:
    settings, folder, copies = work.analysis.settings, work.begin("ingest"), work.folder("input")
    origins, model = inputs.origins(settings), None
    if settings.model:
        with concerning("`model`"):
            model = copy_model(Path(settings.model), folder / MODEL_FOLDER).model_dump()
    files.remove(copies)
    sources = inputs.find(settings.data)
    may_be_archived = not settings.columns.ignore if settings.archive_input == "auto" else settings.archive_input

    def archive(name: str) -> dict[str, object]:
        digest = inputs.archive(sources[name], copies / name if may_be_archived else None)
        return {"name": name, "sha256": digest, "bytes": sources[name].stat().st_size}

    with inputs.unchanged(sources.values()), ThreadPoolExecutor(1) as beside:
        archived = beside.map(archive, sources)
        intermediates.save(_steps(work).ingest(sources, folder), folder)
    work.seal("ingest", origins=origins, inputs=list(archived), copies=files.stamps(copies), model=model)


def preprocess(work: Workspace) -> None:
    dataset, folder = _load(work, "ingest", Dataset), work.begin("preprocess")
    intermediates.save(_steps(work).preprocess(dataset, folder), folder)
    work.seal("preprocess")


def eigen(work: Workspace) -> None:
    dataset, prepared, folder = _load(work, "ingest", Dataset), _load(work, "preprocess", Prepared), work.begin("eigen")
    intermediates.save(
        _steps(work).eigen(dataset, prepared, folder), folder, without=("settings", "dataset", "prepared")
    )
    work.seal("eigen")


def export(work: Workspace) -> None:
    digests = write_exports(_results(work), work.begin("export"))
    work.seal("export", digests=digests)


def report(work: Workspace) -> None:
    from pcacore.report.sections import build_report

    results, folder = _results(work), work.begin("report")
    figures = folder / "figures" if {"figures", "docx"} & set(results.settings.export) else None
    intermediates.save(build_report(results, figures), folder)
    work.seal("report")


def publish(work: Workspace) -> None:
    dataset = _load(work, "ingest", Dataset)
    work.begin("publish")
    version, is_new = publish_version(work, _steps(work).resolved(dataset), dataset)
    work.seal("publish", version=version.name, stamps=files.stamps(version), is_new=is_new)


def _steps(work: Workspace) -> Steps:
    settings, model = work.analysis.settings, work.folder("ingest") / MODEL_FOLDER
    return (
        Steps.monitoring(settings, read_models(model), read_settings(model / "config.yaml"))
        if settings.model
        else Steps(settings)
    )


def _load(work: Workspace, step: str, kind: type[intermediates.T]) -> intermediates.T:
    work.require(step)
    return intermediates.load(kind, work.folder(step))


def _results(work: Workspace) -> Analysis:
    dataset, prepared = _load(work, "ingest", Dataset), _load(work, "preprocess", Prepared)
    work.require("eigen")
    settings = _steps(work).resolved(dataset)
    return intermediates.load(Analysis, work.folder("eigen"), settings=settings, dataset=dataset, prepared=prepared)
