"""What the steps notice. Each step declares its own findings, and `pcacore.wording` turns them into sentences."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal

from pcacore.support.i18n import _

MOST_NAMED = 10
Severity = Literal["info", "warning"]


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A warning, unless it is made with another severity."""

    kind: ClassVar[str]  # published, so it never changes
    severity: Severity = "warning"

    @property
    def code(self) -> str:
        """What results.json calls it."""
        return self.kind


@dataclass(frozen=True, kw_only=True)
class Note(Finding):
    """A finding that changes no conclusion."""

    severity: Severity = "info"


@dataclass(frozen=True, kw_only=True)
class Named:
    """The samples or variables that a finding is about: the first few, and how many there are."""

    names: list[str]
    count: int


def warning_if(matters: bool) -> Severity:
    """The severity of a finding that is otherwise a note."""
    return "warning" if matters else "info"


@dataclass(frozen=True)
class SetAside:
    """Rows, columns or sheets that are left out for one reason."""

    kind: Literal["row", "column", "sheet", "file"]
    names: list[str]
    code: str
    values: dict[str, Any] = field(default_factory=dict)

    @property
    def count(self) -> int:
        """How many there are, which may be more than are named."""
        return int(self.values.get("count", len(self.names)))

    def in_file(self, turned: bool) -> "SetAside":
        """A sample is a row and a variable a column, unless the file has them the other way round."""
        return replace(self, kind="row" if self.kind == "column" else "column") if turned else self


@dataclass(frozen=True)
class Summary:
    """The sentences that the report's first screen, the terminal and the index all show."""

    answer: list[str]
    warnings: list[str]
    set_aside: list[str]

    def remarks(self) -> list[str]:
        """The warnings and what was set aside, for a place where nothing else tells them apart."""
        warnings = [_("Warning: {text}", text=text) for text in self.warnings]
        return warnings + [_("Set aside: {text}", text=text) for text in self.set_aside]
