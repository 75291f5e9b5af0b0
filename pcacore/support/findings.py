"""What the steps notice, as codes and values. `pcacore.wording` turns them into sentences."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pcacore.support.i18n import _

MOST_NAMED = 10


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Literal["info", "warning"]
    values: dict[str, Any]


@dataclass(frozen=True)
class SetAside:
    """Rows, columns or sheets that are left out for one reason."""

    kind: Literal["row", "column", "sheet"]
    names: list[str]
    code: str
    values: dict[str, Any] = field(default_factory=dict)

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


def info(code: str, **values: Any) -> Finding:
    return Finding(code, "info", values)


def warning(code: str, **values: Any) -> Finding:
    return Finding(code, "warning", values)


def doubt(about: str, **values: Any) -> Finding:
    """The table was read as it stands, but its author may have meant something else."""
    return warning("reading_in_doubt", about=about, **values)
