"""Assembles a version beside the published ones and renames it into place, if it has anything new."""

import shutil
from pathlib import Path

from pcacore.ingest.dataset import Dataset
from pcacore.pipeline import inputs, intermediates
from pcacore.pipeline.workspace import STEPS, Workspace, digest_of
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


def publish_version(work: Workspace, settings: Settings, dataset: Dataset) -> tuple[Path, bool]:
    """The newest version afterwards, and whether it is new."""
    ingested = work.require("ingest")
    settings = inputs.without_machine_paths(settings, ingested["model"] and ingested["model"]["version"])
    fingerprint = digest_of([ingested["inputs"], settings.as_written(), ingested["model"], software()])
    newest, before = store.newest(work.reports), _last_readable(work.reports)
    with in_language(settings.language):
        if newest and before and before.manifest.fingerprint == fingerprint:
            remedy = _(
                "It is left as it is. Restore it from a backup, or give a new `reason` to publish a fresh version."
            )
            require_intact(newest, remedy)
            if before.folder == newest:
                return newest, False
        for step in STEPS[:-1]:
            work.require(step)
        report = intermediates.load(Report, work.folder("report"))
        manifest, staging = _draft(work, settings, report, fingerprint, before), store.fresh_staging(work.reports)
        if settings.archive_input == "auto" and dataset.withholds_cells:
            manifest = manifest.model_copy(update={"is_extract": True})
        try:
            known = _gather(work, settings, manifest, dataset, staging)
            if before and before.folder == newest and not checksums.problems(before.folder):
                manifest = _compared(before, Version(staging, manifest), dataset, work.folder("publish"))
            manifest = manifest.model_copy(update={"summary": narrative.with_history(report.summary, manifest)})
            _write_documents(work, settings, manifest, report, staging)
            checksums.write(staging, known)
            version = store.commit(staging, manifest.version)
        finally:
            files.remove(staging)
    digest = checksums.version_digest(version)
    log.append(work.reports, "published", version=version.name, digest=digest, causes=manifest.causes)
    return version, True


def _draft(work: Workspace, settings: Settings, report: Report, fingerprint: str, before: Version | None) -> Manifest:
    """Until it is compared with the version before it, the cause is that no comparison was possible."""
    name, ingested, newest = work.analysis.name, work.require("ingest"), store.newest(work.reports)
    return Manifest(
        analysis=name,
        version=store.next_version(work.reports),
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


def _gather(work: Workspace, settings: Settings, manifest: Manifest, dataset: Dataset, staging: Path) -> dict[str, str]:
    """Moves the large files rather than copying them. Returns the digests that are already known."""
    known: dict[str, str] = work.require("export")["digests"]
    for path in list(work.folder("export").iterdir()):
        shutil.move(path, staging / path.name)
    if manifest.is_extract:
        known |= write_extract(dataset, staging)
    elif settings.archive_input:
        known |= {f"input/{given.name}": given.sha256 for given in manifest.inputs}
        if (copies := files.stamps(work.folder("input"))) and copies == work.require("ingest")["copies"]:
            shutil.move(work.folder("input"), staging / "input")
        else:
            _copy_inputs_again(work, manifest, staging / "input")
    files.remove(work.folder("input"))
    if settings.model:
        shutil.copytree(work.folder("ingest") / MODEL_FOLDER, staging / MODEL_FOLDER)
    if "figures" in settings.export:
        shutil.copytree(work.folder("report") / "figures", staging / "figures")
    (staging / "config.yaml").write_bytes(to_yaml(settings.as_written()).encode())
    return known


def _copy_inputs_again(work: Workspace, manifest: Manifest, folder: Path) -> None:
    sources = inputs.find(work.analysis.settings.data)
    for given in manifest.inputs:
        if given.name not in sources or inputs.archive(sources[given.name], folder / given.name) != given.sha256:
            work.unseal("ingest")
            raise inputs.changed(Path(given.name))


def _compared(before: Version, draft: Version, dataset: Dataset, scratch: Path) -> Manifest:
    try:
        changes = compare(before, draft, dataset, scratch)
    except UserError:
        # Rewritten along with its checksums, into something that cannot be read.
        return draft.manifest
    reason = draft.manifest.reason if draft.manifest.reason != before.settings.reason else None
    return draft.manifest.model_copy(update={"changes": changes, "causes": changes.causes, "reason": reason})


def _write_documents(work: Workspace, settings: Settings, manifest: Manifest, report: Report, staging: Path) -> None:
    document = compose(report, settings, manifest)
    (staging / "manifest.json").write_bytes(manifest.model_dump_json(indent=1).encode() + b"\n")
    (staging / "report.html").write_bytes(report_page(document).encode())
    if "docx" in settings.export:
        from pcacore.report.word import write_word

        write_word(document, work.folder("report") / "figures", staging / "report.docx")
    if "pdf" in settings.export:
        # Without links: in a PDF they would become absolute paths.
        print_pdf(report_page(document, csv_as="names"), printed := work.folder("publish") / "report.pdf")
        shutil.move(printed, staging / printed.name)
