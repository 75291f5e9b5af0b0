"""A version's files, written again and compared with the stored ones."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pcacore.audit.agreement import Leniency, first_difference
from pcacore.eigen.results import Analysis
from pcacore.export.write import write_exports
from pcacore.support.i18n import _
from pcacore.versions import checksums
from pcacore.versions.version import MODEL_FOLDER, Version


@dataclass(frozen=True)
class Rerun:
    """A version beside the files that its analysis gives now."""

    version: Version
    results: Analysis
    folder: Path
    stored: dict[str, str]  # the digests of the version's own tables and JSON files
    fresh: dict[str, str]

    @classmethod
    def of(cls, version: Version, results: Analysis, folder: Path) -> Self:
        """Writes the results' files into the folder."""
        stored = {
            name: digest
            for name, digest in (checksums.read(version.folder) or {}).items()
            if name.endswith((".csv", "model.json", "results.json"))
            and name.split("/")[0] not in ("input", MODEL_FOLDER)
        }
        return cls(version, results, folder, stored, write_exports(results, folder))

    def problems(self, leniency: Leniency, among: Iterable[str] | None = None) -> list[str]:
        """A sentence for each file that is absent or differs, among those named or all."""
        found = []
        for name in {**self.stored, **self.fresh} if among is None else among:
            if name not in self.fresh:
                found.append(_("{file} does not follow from the input.", file=name))
            elif name not in self.stored:
                found.append(_("{file} is missing.", file=name))
            elif self.stored[name] != self.fresh[name]:
                place = first_difference(self.version.folder / name, self.folder / name, leniency)
                if place:
                    found.append(_("{file} differs from the recomputed one at {place}.", file=name, place=place))
        return found
