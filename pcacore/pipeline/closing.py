"""The end of a run: the log, the index, and the answer or the error for each analysis."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pcacore.pipeline.workspace import Workspace
from pcacore.report.pages import write_index
from pcacore.support.errors import UserError
from pcacore.support.i18n import Language, _, in_language, labelled
from pcacore.support.terminal import say
from pcacore.versions import log, store
from pcacore.versions.manifest import read_manifest


class Failure(NamedTuple):
    message: str
    exit_status: int
    language: Language | None = None


class Ending(NamedTuple):
    version: Path | None
    exit_status: int


def close(everything: Mapping[str, Workspace], failures: Mapping[str, Failure], due: Collection[str]) -> list[Ending]:
    endings, failed = [], []
    for name, work in everything.items():
        receipt = None if isinstance(work.analysis.content, UserError) else work.notes("publish")
        if failure := failures.get(name) or _failure_elsewhere(work):
            _log(work, "failed", message=failure.message)
            failed.append((work, failure))
            endings.append(Ending(None, failure.exit_status))
        elif receipt:
            is_new = receipt["is_new"] and name in due
            if not is_new:
                _log(work, "unchanged", version=receipt["version"])
            store.link_latest(work.reports)
            _show(work.reports / receipt["version"], is_new)
            endings.append(Ending(work.reports / receipt["version"], 0))
        else:
            _log(work, "unfinished")
    with suppress(OSError):
        write_index(store.REPORTS)
    if len(endings) - len(failed) > 1:
        say("\n" + _("All analyses: {path}", path=(store.REPORTS / "index.html").as_posix()))
    for work, failure in failed:
        with in_language(failure.language):
            say("\n" + _("{name} failed: {message}", name=work.analysis.name, message=failure.message), error=True)
            if work.analysis.file and failure.exit_status == UserError.exit_status:
                say(_("Its settings are in {file}.", file=work.analysis.file.as_posix()), error=True)
    return endings


def _failure_elsewhere(work: Workspace) -> Failure | None:
    """Left by a job that ran in another process."""
    return Failure(*json.loads(work.failure.read_bytes())) if work.failure.exists() else None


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
