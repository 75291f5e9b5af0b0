"""One run of the workflow, from the parsing of the Snakefile to the last line in the terminal."""

import atexit
import errno
import gc
import json
import logging
import os
import threading
import time
import traceback
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from filelock import FileLock, Timeout

from pcacore.core import parallel
from pcacore.pipeline import closing, resources
from pcacore.pipeline.project import find_analyses
from pcacore.pipeline.workspace import WORK, Workspace
from pcacore.report.pdf import find_browser
from pcacore.settings.schema import Settings
from pcacore.support import files
from pcacore.support.errors import UserError
from pcacore.support.i18n import _, in_language
from pcacore.support.progress import Progress
from pcacore.support.terminal import say
from pcacore.versions import store

INTERNAL_ERROR = 3


class StepFailed(Exception):
    """Stops one job. Its message is shown when the run ends."""


class Session:
    current: ClassVar["Session | None"] = None

    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        self._workflow, self._closed = workflow, False
        self._failures: dict[str, closing.Failure] = {}
        # A cluster's jobs parse the Snakefile again; only the process that directs them may lock and tidy.
        self._directs = workflow.is_main_process
        if self._directs:
            lock_project()
        self.work = {analysis.wildcard: Workspace(analysis) for analysis in find_analyses(config)}
        Session.current = self
        logging.getLogger("snakemake.logging").addFilter(self._without_frames)
        if cores := workflow.resource_settings.cores:
            os.environ.setdefault("POLARS_MAX_THREADS", str(min(cores, os.cpu_count() or 1)))
        if self._directs:
            self._due = [name for name, work in self.work.items() if work.drop_stale()]
            self._tune()
            atexit.register(self.close)

    def run(self, step: str, name: str, log: str) -> None:
        work, started = self.work[name], time.monotonic()
        content = work.analysis.content
        with in_language(content.language if isinstance(content, Settings) else None):
            try:
                if step == "ingest" and "pdf" in work.analysis.settings.export and self._directs:
                    find_browser()
                with parallel.job(8, Progress(f"{work.analysis.name}, {step}").reached):
                    getattr(import_module("pcacore.pipeline.stages"), step)(work)
                Path(log).write_text(f"{step}: done in {time.monotonic() - started:.2f} s\n")
            except Exception as error:
                failure = self._failures[name] = _failure(error, log)
                with suppress(OSError):
                    Path(log).write_text(traceback.format_exc(), encoding="utf-8")
                    files.write_whole(work.failure, json.dumps(failure))
                raise StepFailed(failure.message) from None

    def upstream(self, name: str) -> list[str]:
        """What other rules must make first: the table, within a larger workflow, or the model."""
        self._stop_polling()
        if not isinstance(settings := self.work[name].analysis.content, Settings):
            return []
        needed = [settings.data] * any(rule.is_producer(settings.data) for rule in self._workflow.rules)
        if settings.model and (Path(settings.model).name == store.LATEST or not store.is_version(Path(settings.model))):
            for work in self.work.values():
                fitted = isinstance(work.analysis.content, Settings) and not work.analysis.content.model
                if fitted and work.reports in (Path(settings.model), Path(settings.model).parent):
                    needed.append((work.root / "publish.json").as_posix())
        return needed

    def close(self) -> list[closing.Ending]:
        """Logs and prints what became of each analysis. Snakemake's own hooks are skipped in too many cases."""
        if self._closed or self._workflow.executor_plugin is None or self._workflow.dryrun:
            return []
        self._closed = True
        gc.freeze()  # spares the interpreter a search for garbage as it exits
        return closing.close(self.work, self._failures, self._due)

    def _tune(self) -> None:
        # A small run is mostly imports, and collecting garbage among them finds none.
        gc.freeze()
        gc.set_threshold(100_000)
        if any(resources.threads(self.work[name]) > 1 for name in self._due):
            # Parsing a large table leaves the interpreter idle, which is time enough to load the plotting library.
            threading.Thread(target=import_module, args=("pcacore.report.sections",), daemon=True).start()

    def _stop_polling(self) -> None:
        """The profile lifts the limit on the rate of jobs, but the limiter would still poll without a pause.

        Snakemake has these settings only once it builds the graph of jobs, and reads them before any hook runs.
        """
        scheduling = self._workflow.scheduling_settings
        if scheduling and scheduling.max_jobs_per_timespan and not scheduling.max_jobs_per_timespan.timespan:
            scheduling.max_jobs_per_timespan = None

    def _without_frames(self, record: logging.LogRecord) -> bool:
        """Snakemake would show a user's mistake as a traceback."""
        if StepFailed.__name__ not in (text := str(record.msg)):
            return True
        record.msg = text.partition(":\n")[2].partition(":\n")[2].partition('\n  File "')[0]
        return not self._directs


@cache
def lock_project() -> FileLock:
    """One run at a time in a project. The system frees the lock when the process ends, however it ends."""
    lock = FileLock(WORK / ".lock")
    try:
        lock.acquire(timeout=0.2)
    except Timeout:
        say(_("Another run is using this project. Waiting for it to finish…"), error=True)
        lock.acquire()
    return lock


def _failure(error: Exception, log: str) -> closing.Failure:
    if isinstance(error, UserError):
        return closing.Failure(str(error), error.exit_status, error.language)
    if isinstance(error, MemoryError):
        return closing.Failure(_("There is not enough memory. Save the table as CSV, which is read in blocks."), 2)
    if isinstance(error, OSError):
        if error.errno in (errno.ENOSPC, errno.EDQUOT) or "No space left" in str(error):
            return closing.Failure(_("The disk is full, so nothing was published. Free some space and run again."), 2)
        return closing.Failure(_("A file cannot be read or written: {cause}.", cause=error), 2)
    message = _("pcacore has a fault of its own here ({error}). The details are in {log}.", error=repr(error), log=log)
    return closing.Failure(message, INTERNAL_ERROR)
