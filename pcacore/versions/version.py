"""A version's folder, opened for reading. Nothing in it is run, and no path in it leads outside."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from pcacore.core.model import Model
from pcacore.eigen.fitting import rotated
from pcacore.eigen.steps import Steps
from pcacore.export.model_file import read_model
from pcacore.export.results_file import ResultsFile
from pcacore.ingest.dataset import Dataset
from pcacore.settings.loader import read_settings
from pcacore.settings.schema import Settings
from pcacore.support import files
from pcacore.support.errors import UserError, VerificationError
from pcacore.support.i18n import _, listing, paragraph
from pcacore.versions import checksums, store
from pcacore.versions.extract import read_extract
from pcacore.versions.manifest import Manifest, Reference, read_manifest

MODEL_FOLDER = "model"


@dataclass(frozen=True)
class Version:
    """A folder with its manifest."""

    folder: Path
    manifest: Manifest

    @classmethod
    def verified(cls, path: Path) -> Self:
        """The version that a path means, if its files match their checksums."""
        folder = store.resolve(path)
        require_intact(folder, _("Restore it from a backup."))
        return cls(folder, read_manifest(folder))

    @property
    def reference(self) -> Reference:
        """How another version refers to it."""
        digest = checksums.version_digest(self.folder)
        return Reference(analysis=self.manifest.analysis, version=self.manifest.version, digest=digest)

    @cached_property
    def settings(self) -> Settings:
        """With every default filled in."""
        return read_settings(self.folder / "config.yaml")

    @cached_property
    def results(self) -> ResultsFile:
        """Its results.json."""
        try:
            return ResultsFile.model_validate_json((self.folder / "results.json").read_bytes())
        except (OSError, ValueError, TypeError):
            raise VerificationError(_("{file} is missing or damaged.", file="results.json")) from None

    @property
    def model_settings(self) -> Settings:
        """The settings under which its models were fitted."""
        return read_settings(self.folder / MODEL_FOLDER / "config.yaml") if self.settings.model else self.settings

    @cached_property
    def models(self) -> list[Model]:
        """Its own or, of a monitoring run, those it judged by."""
        return read_models(self.folder / MODEL_FOLDER if self.settings.model else self.folder)

    @property
    def steps(self) -> Steps:
        """What would make it again."""
        return Steps(self.settings, self.models if self.settings.model else ())

    def sources(self, offered: Sequence[Path] = ()) -> dict[str, Path] | None:
        """The inputs, each known by its digest among the folder's files or those offered; None if one is absent."""
        sums = checksums.read(self.folder) or {}
        at_hand = {sums.get(name): self.folder / name for name in files.listed(self.folder)}
        at_hand |= {files.digest(path): path for path in offered}
        if any(given.sha256 not in at_hand for given in self.manifest.inputs):
            return None
        return {given.name: at_hand[given.sha256] for given in self.manifest.inputs}

    def dataset(self, folder: Path | None, offered: Sequence[Path] = ()) -> Dataset | None:
        """Read again from the inputs or else taken from the extract; None if there are neither."""
        sources = self.sources(offered)
        if sources:
            return self.steps.ingest(sources, folder)
        return read_extract(self.folder, folder) if self.manifest.is_extract else None


def require_intact(folder: Path, remedy: str) -> None:
    """Refuses a version whose files do not match their checksums."""
    found = checksums.problems(folder)
    if found:
        problem = _("{folder} is damaged.", folder=folder.as_posix())
        raise VerificationError(paragraph([problem, *found[:5], remedy]))


def read_models(folder: Path) -> list[Model]:
    """The models of a fitted version, or of the copy that a monitoring version keeps; the leading one first."""
    settings = read_settings(folder / "config.yaml")
    scalings = settings.scaling or []
    try:
        models = [read_model((folder / scaling / "model.json").read_bytes()) for scaling in scalings]
        # Format 1 does not store the rotation, which follows from the loadings.
        return [model if model.rotation else rotated(model, settings) for model in models]
    except (OSError, ValueError, KeyError, TypeError):
        raise VerificationError(
            _("{file} is missing or damaged.", file=listing([f"{s}/model.json" for s in scalings]))
        ) from None


def copy_model(path: Path, target: Path) -> Reference:
    """Verifies a published model and keeps what ties the copy to it: its checksums, manifest, settings and models."""
    version = Version.verified(path)
    if version.settings.model:
        raise UserError(
            _(
                "{folder} only judges samples. Name the version that was fitted: {model}.",
                folder=path,
                model=version.settings.model,
            )
        )
    for name in (
        checksums.NAME,
        "manifest.json",
        "config.yaml",
        *(f"{s}/model.json" for s in version.settings.scaling or ()),
    ):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_bytes((version.folder / name).read_bytes())
    return version.reference
