"""manifest.json: who published a version, when, why, from what, and what changed."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from pcacore import FORMAT
from pcacore.support.errors import UserError, VerificationError
from pcacore.support.findings import Summary
from pcacore.support.i18n import Language, _

VersionCause = Literal["first", "data", "settings", "model", "software", "damage"]


class Record(BaseModel):
    """A part of the manifest."""

    model_config = ConfigDict(frozen=True)


class Input(Record):
    """A file that was read."""

    name: str
    sha256: str
    bytes: int


class Reference(Record):
    """Another version. Its digest is the SHA-256 of its SHA256SUMS file."""

    analysis: str
    version: str
    digest: str


class Names(Record):
    """The first few of some names, and how many there are."""

    count: int = 0
    first: list[str] = []


class Difference(Record):
    """Something that has another value in the newer version."""

    what: str
    old: Any
    new: Any


class CellChange(Record):
    """A cell that has another value in the newer version."""

    sample: str
    variable: str
    old: float | str | None
    new: float | str | None


class DataChanges(Record):
    """How two versions' tables differ."""

    samples_added: Names
    samples_removed: Names
    variables_added: Names
    variables_removed: Names
    samples_changed: int
    cells_changed: int | None  # None when there are too many to count quickly
    cells: list[CellChange]


class Effect(Record):
    """How two versions' results differ. Each pair is the older and the newer."""

    scalings: tuple[str, str]
    samples: tuple[int, int]
    components: tuple[int, int]
    eigenvalues: tuple[list[float], list[float]]
    angles: list[float]
    reversed: list[str]  # components that point the same way but for their sign
    flagged_now: Names
    flagged_no_longer: Names
    added_and_flagged: Names


class Changes(Record):
    """All that differs between two versions."""

    settings: list[Difference]
    software: list[Difference]
    files: list[Difference]  # each input's digest; None where it is absent
    model: Difference | None
    data: DataChanges | None  # None when an input is not at hand
    effect: Effect

    @property
    def causes(self) -> list[VersionCause]:
        """The kinds of thing that changed."""
        found: dict[VersionCause, object] = {
            "data": self.files,
            "settings": self.settings,
            "model": self.model,
            "software": self.software,
        }
        return [cause for cause, changed in found.items() if changed]


class Entry(Record):
    """A version's line in the history."""

    version: str
    created: str
    author: str | None
    account: str
    reason: str | None  # only when it is new in this version
    causes: list[VersionCause]
    changes: Changes | None


class Manifest(Entry):
    """A version's own entry, with what it was made from."""

    format: int = FORMAT
    analysis: str
    title: str
    language: Language
    fingerprint: str  # of the input, the settings, the model and the software
    summary: Summary
    inputs: list[Input]
    is_extract: bool = False  # input/ holds what was read from the inputs, not the files themselves
    software: dict[str, str]
    model: Reference | None
    previous: Reference | None
    history: list[Entry]  # the earlier versions, oldest first

    @property
    def report_id(self) -> str:
        """Printed on each page."""
        return f"{self.analysis}-{self.version}-{self.fingerprint[:8]}"

    @property
    def entry(self) -> Entry:
        """Its line in later versions' histories."""
        return Entry(**{name: getattr(self, name) for name in Entry.model_fields})


def read_manifest(folder: Path) -> Manifest:
    """Refuses one that is damaged, or of a newer format."""
    path = folder / "manifest.json"
    try:
        content = json.loads(b"" if path.is_symlink() else path.read_bytes())
        if content["format"] > FORMAT:
            raise UserError(_("{folder} was written by a newer pcacore. Upgrade to open it.", folder=folder))
        return Manifest.model_validate(content)
    except (OSError, ValueError, ValidationError, KeyError, TypeError):
        raise VerificationError(_("{file} is missing or damaged.", file=path.as_posix())) from None
