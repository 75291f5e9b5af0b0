"""`pcacore verify`: a version, an analysis's history, or all of reports/."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pcacore.audit import chain, checksums, log, signatures, store
from pcacore.audit.manifest import read_manifest
from pcacore.errors import UserError, VerificationError
from pcacore.i18n import _, n_


@dataclass
class Verdict:
    subject: Path
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    has_trusted_signature: bool = False


def verify(path: Path, again: bool, signers: Path | None, inputs: Sequence[Path]) -> Iterator[Verdict]:
    if path.name == store.LATEST or store.is_version(path):
        verdicts = [_version(store.resolve(path), again, signers, inputs, alone=True)]
        yield from verdicts
    else:
        analyses = [path] if _is_analysis(path) else sorted(filter(_is_analysis, path.glob("*/")))
        if not analyses:
            raise UserError(_("{path} holds no published version. Name a version, an analysis, or reports.", path=path))
        verdicts = []
        for analysis in analyses:
            for folder in store.versions(analysis):
                verdicts.append(_version(folder, again, signers, inputs, alone=False))
                yield verdicts[-1]
            count, problems = len(store.versions(analysis)), list(chain.problems(analysis))
            note = n_("The history of {n} version is unbroken.", "The history of {n} versions is unbroken.", count)
            yield Verdict(analysis, problems, [note] * (not problems))
    if signers and not any(verdict.has_trusted_signature for verdict in verdicts):
        yield Verdict(path, [_("Nothing here is signed by anyone in {signers}.", signers=signers)])


def _is_analysis(folder: Path) -> bool:
    return bool(store.versions(folder)) or (folder / log.NAME).exists()


def _version(folder: Path, again: bool, signers: Path | None, inputs: Sequence[Path], alone: bool) -> Verdict:
    verdict = Verdict(folder, checksums.problems(folder))
    if not verdict.problems:
        verdict.notes.append(_("All {count} files match their checksums.", count=len(checksums.read(folder) or ())))
        try:
            manifest = read_manifest(folder)
            if again:
                from pcacore.audit.version import Version
                from pcacore.pipeline.recompute import recompute

                found = recompute(Version(folder, manifest), inputs, alone)
                verdict.problems += found.problems
                verdict.notes += found.notes
        except VerificationError as error:
            verdict.problems.append(str(error))
    for signature in signatures.check(folder, signers):
        (verdict.problems if signature.state == "bad" else verdict.notes).append(signature.text)
        verdict.has_trusted_signature |= signature.state == "trusted"
    return verdict
