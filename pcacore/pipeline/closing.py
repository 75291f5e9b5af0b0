"""The end of a run: the log, the index, and the answer or the error for each analysis."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pcacore.pipeline.failures import Failure
from pcacore.pipeline.project import AnalysisFile
from pcacore.pipeline.workspace import Workspace
from pcacore.report.pages import write_index
from pcacore.support.errors import UserError
from pcacore.support.i18n import _, in_language, labelled
from pcacore.support.terminal import say
from pcacore.versions import log, store
from pcacore.versions.manifest import read_manifest


class Outcome(NamedTuple):
    """What became of an analysis. Without a failure or a version, it is unfinished."""

    work: Workspace
    failure: Failure | None
    version: str | None = None
    is_new: bool = False


class Ending(NamedTuple):
    """What the command line needs to know of it."""

    version: Path | None
    exit_status: int


def close(outcomes: list[Outcome], reports: Path) -> list[Ending]:
    """Logs and prints each outcome, the failures last, and writes the index."""
    endings = []
    for work, failure, version, is_new in outcomes:
        if failure:
            _log(work, "failed", message=failure.message)
            endings.append(Ending(None, failure.exit_status))
        elif version:
            if not is_new:
                _log(work, "unchanged", version=version)
            store.link_latest(work.reports)
            _show(work.reports / version, is_new)
            endings.append(Ending(work.reports / version, 0))
        else:
            _log(work, "unfinished")
    with suppress(OSError):
        write_index(reports)
    if sum(ending.version is not None for ending in endings) > 1:
        say("\n" + _("All analyses: {path}", path=(reports / "index.html").as_posix()))
    for outcome in outcomes:
        if outcome.failure:
            _show_failure(outcome.work.analysis, outcome.failure)
    return endings


def _show_failure(analysis: AnalysisFile, failure: Failure) -> None:
    with in_language(failure.language):
        say("\n" + _("{name} failed: {message}", name=analysis.name, message=failure.message), error=True)
        if analysis.file and failure.exit_status == UserError.exit_status:
            say(_("Its settings are in {file}.", file=analysis.file.as_posix()), error=True)


def _log(work: Workspace, outcome: str, **details: object) -> None:
    # On a full disk, the message in the terminal still matters more.
    with suppress(OSError):
        if work.analysis.file:
            log.append(work.reports, outcome, **details)


def _show(version: Path, is_new: bool) -> None:
    manifest = read_manifest(version)
    with in_language(manifest.language):
        state = (
            _("published {version}", version=version.name)
            if is_new
            else _("nothing new since {version}", version=version.name)
        )
        lines = [
            *manifest.summary.answer,
            *manifest.summary.remarks(),
            _("Report: {path}", path=(version / "report.html").as_posix()),
        ]
        say("\n  ".join(["\n" + labelled(manifest.analysis, state), *lines]))
