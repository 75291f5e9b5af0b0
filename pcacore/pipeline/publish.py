"""Assembles a version beside the published ones and renames it into place, if it has anything new."""

import shutil
from pathlib import Path

from pcacore.ingest.dataset import Dataset
from pcacore.pipeline import archive, inputs, intermediates
from pcacore.pipeline.job import Job
from pcacore.pipeline.keys import digest_of
from pcacore.report.blocks import Report
from pcacore.report.document import compose
from pcacore.report.pages import report_page
from pcacore.report.pdf import print_pdf
from pcacore.settings.loader import to_yaml
from pcacore.settings.schema import Settings
from pcacore.support import files
from pcacore.support.errors import UserError, VerificationError
from pcacore.support.i18n import _, in_language
from pcacore.versions import checksums, log, narrative, store
from pcacore.versions.diff import compare
from pcacore.versions.extract import write_extract
from pcacore.versions.manifest import Entry, Manifest, Reference, read_manifest
from pcacore.versions.software import software
from pcacore.versions.version import MODEL_FOLDER, Version, require_intact

# Older entries of the history keep their reason and cause; their details stay in their own versions.
DETAILED_HISTORY = 10


def publish_version(job: Job, settings: Settings, dataset: Dataset) -> tuple[Path, bool]:
    """The newest version afterwards, and whether it is new."""
    ingested = job.require("ingest").notes
    settings = inputs.without_machine_paths(settings, ingested["model"] and ingested["model"]["version"])
    fingerprint = digest_of([ingested["inputs"], settings.as_written(), ingested["model"], software()])
    newest = store.newest(job.work.reports)
    before = _last_readable(job.work.reports)
    with in_language(settings.language):
        if newest and before and before.manifest.fingerprint == fingerprint:
            remedy = _(
                "It is left as it is. Restore it from a backup, or give a new `reason` to publish a fresh version."
            )
            require_intact(newest, remedy)
            if before.folder == newest:
                return newest, False
        _refuse_replaced_model(job, before, ingested["model"])
        job.require("report")
        report = intermediates.load(Report, job.inputs["report"])
        manifest = _draft(job, settings, report, fingerprint, before)
        staging = store.fresh_staging(job.work.reports)
        if settings.archive_input == "auto" and dataset.withholds_cells:
            manifest = manifest.model_copy(update={"is_extract": True})
        try:
            intact = (
                newest if before and before.folder == newest and archive.is_intact(job.work, before.folder) else None
            )
            known = _gather(job, settings, manifest, dataset, intact, staging)
            if before and intact:
                manifest = _compared(before, Version(staging, manifest), dataset, job.output)
            manifest = manifest.model_copy(update={"summary": narrative.with_history(report.summary, manifest)})
            _write_documents(job, settings, manifest, report, staging)
            checksums.write(staging, known)
            version = store.commit(staging, manifest.version)
        finally:
            files.remove(staging)
    digest = checksums.version_digest(version)
    log.append(job.work.reports, "published", version=version.name, digest=digest, causes=manifest.causes)
    return version, True


def _refuse_replaced_model(job: Job, before: Version | None, model: dict[str, str] | None) -> None:
    """Whoever names a version by its number means those very limits. A new `reason` accepts others."""
    used = before and before.manifest.model
    named = job.settings.model
    if not (before and used and model and named) or inputs.follows_newest(named):
        return
    is_replaced = (used.analysis, used.version) == (model["analysis"], model["version"]) and used.digest != model[
        "digest"
    ]
    if is_replaced and job.settings.reason in (None, before.settings.reason):
        raise VerificationError(
            _(
                "{model} is no longer the version that {earlier} used: it was replaced. Restore it from a backup, "
                "or give a new `reason` to judge by the present one.",
                model=named,
                earlier=before.folder.as_posix(),
            )
        )


def _draft(job: Job, settings: Settings, report: Report, fingerprint: str, before: Version | None) -> Manifest:
    """Until it is compared with the version before it, the cause is that no comparison was possible."""
    name = job.work.analysis.name
    ingested = job.require("ingest").notes
    newest = store.newest(job.work.reports)
    return Manifest(
        analysis=name,
        version=store.next_version(job.work.reports),
        title=settings.title or name,
        language=settings.language,
        created=log.now(),
        author=settings.author,
        account=log.account(),
        reason=settings.reason,
        causes=["damage" if newest else "first"],
        changes=None,
        fingerprint=fingerprint,
        summary=report.summary,
        inputs=ingested["inputs"],
        software=software(),
        model=ingested["model"],
        previous=newest and Reference(analysis=name, version=newest.name, digest=checksums.version_digest(newest)),
        history=_history(before, settings) if before else [],
    )


def _last_readable(analysis: Path) -> Version | None:
    for folder in reversed(store.versions(analysis)):
        try:
            return Version(folder, read_manifest(folder))
        except VerificationError:
            continue
    return None


def _history(previous: Version, settings: Settings) -> list[Entry]:
    entries = [*previous.manifest.history, previous.manifest.entry]
    # The details may quote a column that is ignored from now on.
    detailed = 0 if set(settings.columns.ignore) - _ignored_by(previous) else DETAILED_HISTORY
    brief = max(0, len(entries) - detailed)
    return [entry.model_copy(update={"changes": None}) for entry in entries[:brief]] + entries[brief:]


def _ignored_by(version: Version) -> set[str]:
    try:
        return set(version.settings.columns.ignore)
    except UserError:  # it is damaged
        return set()


def _gather(
    job: Job, settings: Settings, manifest: Manifest, dataset: Dataset, intact: Path | None, staging: Path
) -> dict[str, str]:
    """Moves the large files rather than copying them. Returns the digests that are already known."""
    known: dict[str, str] = job.require("export").notes["digests"]
    for name in known:
        (staging / name).parent.mkdir(exist_ok=True)
        files.move(job.inputs["export"] / name, staging / name)
    if manifest.is_extract:
        known |= write_extract(dataset, staging)
    elif settings.archive_input:
        known |= {f"input/{given.name}": given.sha256 for given in manifest.inputs}
        archive.place(job, manifest, intact, staging / "input")
    files.remove(job.work.input_copies)
    if settings.model:
        shutil.copytree(job.inputs["ingest"] / MODEL_FOLDER, staging / MODEL_FOLDER)
    if "xlsx" in settings.export:
        shutil.copyfile(job.inputs["report"] / "tables.xlsx", staging / "tables.xlsx")
    if "figures" in settings.export:
        shutil.copytree(job.inputs["report"] / "figures", staging / "figures")
    (staging / "config.yaml").write_bytes(to_yaml(settings.as_written()).encode())
    return known


def _compared(before: Version, draft: Version, dataset: Dataset, scratch: Path) -> Manifest:
    try:
        changes = compare(before, draft, dataset, scratch)
    except UserError:
        # Rewritten along with its checksums, into something that cannot be read.
        return draft.manifest
    reason = draft.manifest.reason if draft.manifest.reason != before.settings.reason else None
    return draft.manifest.model_copy(update={"changes": changes, "causes": changes.causes, "reason": reason})


def _write_documents(job: Job, settings: Settings, manifest: Manifest, report: Report, staging: Path) -> None:
    document = compose(report, settings, manifest)
    (staging / "manifest.json").write_bytes(manifest.model_dump_json(indent=1).encode() + b"\n")
    (staging / "report.html").write_bytes(report_page(document).encode())
    if "docx" in settings.export:
        from pcacore.report.word import write_word

        write_word(
            compose(report, settings, manifest, "docx"), job.inputs["report"] / "figures", staging / "report.docx"
        )
    if "pdf" in settings.export:
        # Without links: in a PDF they would become absolute paths.
        printed = job.output / "report.pdf"
        print_pdf(report_page(document, files_as="names"), printed)
        files.move(printed, staging / printed.name)
