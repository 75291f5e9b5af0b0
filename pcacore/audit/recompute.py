"""Runs a version's analysis again from its own input and settings, and compares every exported number."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pcacore import FORMAT
from pcacore.audit.agreement import OF_LARGEST, RELATIVE, WORDING, Leniency
from pcacore.audit.earlier import recompute_earlier
from pcacore.audit.rerun import Rerun
from pcacore.eigen.results import Analysis
from pcacore.report.document import compose
from pcacore.report.pages import report_page
from pcacore.support import files
from pcacore.support.errors import UserError
from pcacore.support.i18n import _, in_language, listing
from pcacore.versions import checksums, narrative
from pcacore.versions.software import software
from pcacore.versions.version import MODEL_FOLDER, Version

EXTRAS = (".xlsx", ".docx", ".pdf", ".png", ".svg")


@dataclass(frozen=True)
class Recomputed:
    """Sentences on what failed, and on what was shown."""

    problems: list[str]
    notes: list[str]


def recompute(version: Version, offered: Sequence[Path], alone: bool) -> Recomputed:
    """In a whole history, where the version is not `alone`, an offered input may be meant for another."""
    manifest = version.manifest
    stored = checksums.read(version.folder) or {}
    has_inputs = version.sources(offered) is not None
    from_extract = not has_inputs and manifest.is_extract and not (offered and alone)
    if not has_inputs and not from_extract:
        names = listing([given.name for given in manifest.inputs])
        if version.settings.archive_input or (offered and alone):
            return Recomputed(
                [_("The input ({names}) does not have the digest that the manifest records.", names=names)], []
            )
        absent = _("Not recomputed: this version does not archive its input. Give {names} with `--input`.", names=names)
        if alone:
            raise UserError(absent)
        return Recomputed([], [absent])
    differing = [
        f"{name} {was} → {software().get(name)}"
        for name, was in manifest.software.items()
        if software().get(name) != was
    ]
    with tempfile.TemporaryDirectory() as scratch:
        if manifest.format < FORMAT:
            problems, notes = recompute_earlier(version, offered, Path(scratch))
            return Recomputed([*problems, *_model_problems(version)], notes)
        work = Path(scratch, "work")
        work.mkdir()
        try:
            dataset = version.dataset(work, offered)
            assert dataset is not None
            results = version.steps.analyse(dataset, work)
        except UserError as error:
            return Recomputed([_("The analysis cannot be run again: {cause}", cause=error)], [])
        problems = Rerun.of(version, results, Path(scratch, "again")).problems(Leniency(WORDING if differing else ()))
        problems += _model_problems(version)
        if not differing and not problems and not _same_report(version, results):
            problems.append(_("report.html differs from the report that these results give."))
    notes = [
        _(
            "Recomputed: every number agrees to {relative:g} of itself plus {floor:g} of its column's largest.",
            relative=RELATIVE,
            floor=OF_LARGEST,
        )
    ]
    if problems:
        notes.clear()
    if from_extract:
        notes.append(
            _("This began at the archived extract. To check the reading too, give the original with `--input`.")
        )
    if differing:
        notes.append(
            _(
                "The software differs ({changes}), so only the numbers were compared, not report.html or the findings.",
                changes=", ".join(differing),
            )
        )
    if any(name.endswith(EXTRAS) and not name.startswith("input/") for name in stored):
        notes.append(_("Office files, the PDF and figure files are checked by their digests only."))
    return Recomputed(problems, notes)


def _model_problems(version: Version) -> Iterator[str]:
    """The copy of the model must be the files that the model's own checksums list."""
    if version.settings.model:
        folder, reference = version.folder / MODEL_FOLDER, version.manifest.model
        listed = (checksums.read(folder) or {}) | {checksums.NAME: reference.digest if reference else ""}
        for name in (name for name in files.listed(folder) if files.digest(folder / name) != listed.get(name)):
            yield _("{file} is not the published model's.", file=f"{MODEL_FOLDER}/{name}")


def _same_report(version: Version, results: Analysis) -> bool:
    from pcacore.report.sections import build_report

    # The checks' errors are rounding noise, which differs between machines: show the stored ones.
    pairs = zip(results.checks, version.results.checks, strict=True)
    report = build_report(replace(results, checks=[replace(check, error=stored.error) for check, stored in pairs]))
    with in_language(results.settings.language):
        if narrative.with_history(report.summary, version.manifest) != version.manifest.summary:
            return False
    page = report_page(compose(report, version.settings, version.manifest))
    path = version.folder / "report.html"
    return path.exists() and page.encode() == path.read_bytes()
