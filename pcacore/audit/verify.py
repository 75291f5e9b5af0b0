"""`pcacore verify`: a version, an analysis's history, or all of reports/."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pcacore.audit import chain, signatures
from pcacore.support.errors import UserError, VerificationError
from pcacore.support.i18n import Language, _, in_language, labelled, language, n_
from pcacore.versions import checksums, log, store
from pcacore.versions.manifest import read_manifest


@dataclass
class Verdict:
    """What was found of one version or history."""

    subject: Path
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    has_trusted_signature: bool = False

    def __post_init__(self) -> None:
        self._language = language()

    def __str__(self) -> str:
        with in_language(self._language):
            heading = labelled(self.subject.as_posix(), _("FAILED") if self.problems else _("OK"))
        return "\n  ".join([heading, *self.problems, *self.notes])


def verify(path: Path, again: bool, signers: Path | None, inputs: Sequence[Path]) -> Iterator[Verdict]:
    """A verdict for each version under the path and for each history. `again` also recomputes."""
    alone = path.name == store.LATEST or store.is_version(path)
    analyses = [path] if alone or _is_analysis(path) else sorted(filter(_is_analysis, path.glob("*/")))
    if not analyses:
        raise UserError(_("{path} holds no published version. Name a version, an analysis, or reports.", path=path))
    trusted = False
    for analysis in analyses:
        folders = [store.resolve(path)] if alone else store.versions(analysis)
        for folder in folders:
            with in_language(_language_of(folder)):
                verdict = _version(folder, again, signers, inputs, alone)
            trusted |= verdict.has_trusted_signature
            yield verdict
        if not alone:
            yield _history(analysis, folders)
    if signers and not trusted:
        yield Verdict(path, [_("Nothing here is signed by anyone in {signers}.", signers=signers)])


def _language_of(version: Path) -> Language | None:
    with suppress(VerificationError):
        return read_manifest(version).language
    return None


def _history(analysis: Path, folders: list[Path]) -> Verdict:
    with in_language(_language_of(folders[-1]) if folders else None):
        problems = list(chain.problems(analysis))
        note = n_("The history of {n} version is unbroken.", "The history of {n} versions is unbroken.", len(folders))
        return Verdict(analysis, problems, [] if problems else [note])


def _is_analysis(folder: Path) -> bool:
    """One whose runs have all failed has nothing to verify; one whose versions were removed has."""
    return bool(store.versions(folder) or any(log.published(folder)))


def _version(folder: Path, again: bool, signers: Path | None, inputs: Sequence[Path], alone: bool) -> Verdict:
    verdict = Verdict(folder, checksums.problems(folder))
    if not verdict.problems:
        verdict.notes.append(_("All {count} files match their checksums.", count=len(checksums.read(folder) or ())))
        try:
            manifest = read_manifest(folder)
            if again:
                from pcacore.audit.recompute import recompute
                from pcacore.versions.version import Version

                found = recompute(Version(folder, manifest), inputs, alone)
                verdict.problems += found.problems
                verdict.notes += found.notes
        except VerificationError as error:
            verdict.problems.append(str(error))
    for signature in signatures.check(folder, signers):
        (verdict.problems if signature.state == "bad" else verdict.notes).append(signature.text)
        verdict.has_trusted_signature |= signature.state == "trusted"
    return verdict
