"""work/<name>/: each step's files, and the seal that says they are whole and up to date.

Snakemake goes by dates, so it misses new code, and new content under an old date. A step's declared output is
therefore its seal, which is removed before a run whenever it no longer holds.
"""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pcacore.pipeline import inputs
from pcacore.pipeline.project import AnalysisFile
from pcacore.support import files
from pcacore.support.errors import UserError
from pcacore.support.i18n import _
from pcacore.versions import store
from pcacore.versions.software import software

WORK = Path("work")
# The settings that each step adds to those of the steps before it.
STEP_SETTINGS = {
    "ingest": ("data", "language", "read", "columns", "exclude", "model"),
    "preprocess": ("missing", "transform", "outliers", "seed"),
    "eigen": ("scaling", "components", "limits", "rotation", "ranking"),
    "export": ("export",),
    "report": (),
    "publish": ("title", "author", "reason", "credit", "archive_input"),
}
STEPS = tuple(STEP_SETTINGS)


def digest_of(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Workspace:
    analysis: AnalysisFile

    @property
    def root(self) -> Path:
        return WORK / self.analysis.wildcard

    @property
    def reports(self) -> Path:
        return store.REPORTS / self.analysis.name

    @property
    def failure(self) -> Path:
        return self.root / "failure.json"

    def folder(self, step: str) -> Path:
        return self.root / step

    def begin(self, step: str) -> Path:
        self.unseal(step)
        files.remove(self.folder(step))
        self.folder(step).mkdir(parents=True)
        return self.folder(step)

    def seal(self, step: str, **notes: Any) -> None:
        content = {"key": self._keys[step], "files": files.stamps(self.folder(step)), "notes": notes}
        files.write_whole(self._seal_path(step), json.dumps(content | {"check": digest_of(content)}))

    def unseal(self, step: str) -> None:
        """This step and all after it."""
        for later in STEPS[STEPS.index(step) :]:
            files.remove(self._seal_path(later))

    def notes(self, step: str, with_files: bool = True) -> dict[str, Any] | None:
        """What a step noted in its seal; None if the seal is absent, broken, or for other settings."""
        try:
            content = json.loads(self._seal_path(step).read_bytes())
            whole = content.pop("check") == digest_of(content) and content["key"] == self._keys[step]
            intact = whole and (not with_files or content["files"] == files.stamps(self.folder(step)))
        except (OSError, ValueError, KeyError, AttributeError, TypeError):
            return None
        return dict(content["notes"]) if intact else None

    def require(self, step: str) -> dict[str, Any]:
        if (notes := self.notes(step)) is None:
            raise UserError(
                _("The settings or the files in {folder} changed during the run. Run again.", folder=self.root)
            )
        return notes

    def drop_stale(self) -> bool:
        """Removes the seals that no longer hold, and says whether there is work to do."""
        if self.root.is_file():
            self.root.unlink()
        files.remove(self.failure)
        stale = STEPS[0] if isinstance(self.analysis.content, UserError) else self._first_stale()
        if stale:
            self.unseal(stale)
        return stale is not None

    def _first_stale(self) -> str | None:
        ingested = self.notes("ingest")
        if ingested is None or ingested["origins"] != inputs.origins(self.analysis.settings):
            return "ingest"
        receipt, newest = self.notes("publish"), store.newest(self.reports)
        published = bool(
            receipt and newest and receipt["version"] == newest.name and receipt["stamps"] == files.stamps(newest)
        )
        # Publishing moves the exported files into the version, so they are missed only when another is due.
        for step in STEPS[1:-1]:
            if self.notes(step, with_files=not (published and step == "export")) is None:
                return step
        return None if published else "publish"

    def _seal_path(self, step: str) -> Path:
        return self.root / f"{step}.json"

    @cached_property
    def _keys(self) -> dict[str, str]:
        settings = self.analysis.settings
        written = settings.model_dump(mode="json")
        # Some settings reach further back than their own step.
        early = {
            "ingest": [
                settings.read.below_limit == "half" and settings.missing,
                sorted(settings.read.model_fields_set | settings.columns.model_fields_set),
            ],
            "preprocess": settings.missing == "impute" and settings.components,
            "eigen": "all_tables" in settings.export,
        }
        keys, key = {}, digest_of([software(), self.analysis.name])
        for step, names in STEP_SETTINGS.items():
            keys[step] = key = digest_of([key, early.get(step), {name: written[name] for name in names}])
        return keys
