"""work/<name>/: a folder for each step's output, and beside it the key file that tells Snakemake to redo it."""

import json
import os
import time
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pcacore.pipeline import inputs
from pcacore.pipeline.keys import STEPS, digest_of, step_keys
from pcacore.pipeline.project import AnalysisFile
from pcacore.support import files
from pcacore.support.errors import UserError
from pcacore.versions import store

WORK = Path("work")
RECORD = "record.json"
LONG_AGO = 10**18  # in nanoseconds: the year 2001, which every file system can hold


@dataclass(frozen=True)
class StepRecord:
    """What a step's output says of itself."""

    key: str
    origins: Any  # the state of the data and the model when they were read
    notes: dict[str, Any]


def write_record(folder: Path, record: StepRecord) -> None:
    """Marks a step's output as whole."""
    content = {"record": asdict(record), "files": _stamps(folder)}
    files.write_whole(folder / RECORD, json.dumps(content | {"check": digest_of(content)}))


def read_record(folder: Path) -> StepRecord | None:
    """None if the output is absent or unfinished, or has been changed since."""
    try:
        content = json.loads((folder / RECORD).read_bytes())
        is_whole = content.pop("check") == digest_of(content) and content["files"] == _stamps(folder)
        return StepRecord(**content["record"]) if is_whole else None
    except (OSError, ValueError, KeyError, AttributeError, TypeError):
        return None


def _stamps(folder: Path) -> dict[str, list[int]]:
    return {name: stamp for name, stamp in files.stamps(folder).items() if name not in (RECORD, ".snakemake_timestamp")}


@dataclass(frozen=True)
class Workspace:
    """Where one analysis works and publishes."""

    analysis: AnalysisFile
    all_work: Path = WORK
    all_reports: Path = store.REPORTS

    @property
    def root(self) -> Path:
        """Holds the steps' outputs, keys and logs."""
        return self.all_work / self.analysis.wildcard

    @property
    def reports(self) -> Path:
        """Holds the published versions."""
        return self.all_reports / self.analysis.name

    @property
    def input_copies(self) -> Path:
        """Where ingest copies the data while it reads them. Publishing moves them, or else copies them again."""
        return self.root / "input"

    @property
    def failure(self) -> Path:
        """Where a job leaves its error for the directing process."""
        return self.root / "failure.json"

    def keys(self, origins: object) -> dict[str, str]:
        """Each step's key, for this state of the data and the model."""
        return step_keys(self.analysis.name, self.analysis.settings, origins)

    def is_current(self, step: str, data_is_made: bool) -> bool:
        """Whether the step's output is whole, and was made from the present data, settings and software."""
        record = read_record(self.root / step)
        if record is None or isinstance(self.analysis.content, UserError):
            return False
        # Data that a rule makes may be temporary, and have not changed by being removed.
        origins = record.origins if self._origins is None and data_is_made else self._origins
        if origins is None or record.key != self.keys(origins)[step]:
            return False
        if step != "publish":
            return True
        newest = store.newest(self.reports)
        return newest is not None and [record.notes["version"], record.notes["stamps"]] == [
            newest.name,
            files.stamps(newest),
        ]

    def create_key_files(self) -> None:
        """Those that are absent. Snakemake lists the folders before it asks for a rule's inputs."""
        self.root.mkdir(parents=True, exist_ok=True)
        for step in STEPS:
            if not (self.root / f"{step}.key").exists():
                _write_key(self.root / f"{step}.key", LONG_AGO)

    def update_key_file(self, step: str, data_is_made: bool) -> None:
        """Makes it newer than the step's output if, and only if, that output is out of date.

        By dates alone, Snakemake would miss new code, and new content under an old date.
        """
        key, output = self.root / f"{step}.key", self.root / step
        made = max(
            (path.stat().st_mtime_ns for path in (output, output / ".snakemake_timestamp") if path.exists()), default=0
        )
        # Snakemake would not remake a missing output between two that exist, but only this one vouches for the rest.
        if (made or step == "publish") and not self.is_current(step, data_is_made):
            _write_key(key, max(time.time_ns(), made + 1_000_000))
        elif made and key.stat().st_mtime_ns > made:
            _write_key(key, LONG_AGO)

    @cached_property
    def _origins(self) -> dict[str, Any] | None:
        return inputs.origins(self.analysis.settings)


def _write_key(path: Path, date: int) -> None:
    # Snakemake passes over a newer input whose content it knows, so no content comes twice.
    path.write_text(f"{time.time_ns()}\n")
    os.utime(path, ns=(date, date))
