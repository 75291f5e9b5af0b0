"""Runs a version's analysis again from its own input and settings, and compares every exported number."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from pcacore import files
from pcacore.analysis.results import Results
from pcacore.audit import checksums, narrative
from pcacore.audit.software import software
from pcacore.audit.version import MODEL_FOLDER, Version
from pcacore.errors import UserError
from pcacore.export import csv
from pcacore.export.write import write_exports
from pcacore.i18n import _, listing, speaking
from pcacore.report.document import compose
from pcacore.report.pages import report_page

# Another processor or library rounds differently: allow a share of each value, plus one of its column's largest.
RELATIVE, OF_LARGEST = 1e-7, 1e-10
WORDING = ("answer", "text", "reason")
EXTRAS = (".xlsx", ".docx", ".pdf", ".png", ".svg")


@dataclass(frozen=True)
class Recomputed:
    problems: list[str]
    notes: list[str]


def recompute(version: Version, offered: Sequence[Path], alone: bool) -> Recomputed:
    """In a whole history, where the version is not `alone`, an offered input may be meant for another."""
    manifest, stored = version.manifest, checksums.read(version.folder) or {}
    if (sources := version.sources(offered)) is None:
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
        (work := Path(scratch, "work")).mkdir()
        try:
            results = version.steps.run(sources, work)
        except UserError as error:
            return Recomputed([_("The analysis cannot be run again: {cause}", cause=error)], [])
        plain = results.settings.model_copy(
            update={"export": [name for name in results.settings.export if name != "xlsx"]}
        )
        fresh = write_exports(replace(results, settings=plain), again := Path(scratch, "again"))
        own = [
            name
            for name in stored
            if name.endswith((".csv", "model.json", "results.json"))
            and name.split("/")[0] not in ("input", MODEL_FOLDER)
        ]
        problems = [_("{file} does not follow from the input.", file=name) for name in own if name not in fresh]
        problems += [_("{file} is missing.", file=name) for name in fresh if name not in stored]
        for name in (name for name in own if name in fresh and stored[name] != fresh[name]):
            if place := _first_difference(version.folder / name, again / name, not differing):
                problems.append(_("{file} differs from the recomputed one at {place}.", file=name, place=place))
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
    notes = notes * (not problems)
    if differing:
        notes.append(
            _(
                "The software differs ({changes}), so report.html and the wording of the results were not compared.",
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


def _same_report(version: Version, results: Results) -> bool:
    from pcacore.report.sections import build_report

    # The checks' errors are rounding noise, which differs between machines: show the stored ones.
    pairs = zip(results.outcome.checks, version.results["checks"], strict=True)
    outcome = replace(results.outcome, checks=[replace(check, error=stored["error"]) for check, stored in pairs])
    report = build_report(replace(results, outcome=outcome))
    with speaking(results.settings.language):
        if narrative.with_history(report.summary, version.manifest) != version.manifest.summary:
            return False
    page, path = report_page(compose(report, version.settings, version.manifest)), version.folder / "report.html"
    return path.exists() and page.encode() == path.read_bytes()


def _first_difference(stored: Path, fresh: Path, with_wording: bool) -> str | None:
    try:
        if stored.suffix == ".csv":
            return _csv_difference(stored, fresh)
        old, new = (json.loads(path.read_bytes()) for path in (stored, fresh))
        return next(_json_differences(old, new, "", with_wording), None)
    except (ValueError, pl.exceptions.PolarsError):
        return _("its layout")


def _far(stored: Any, fresh: Any) -> Any:
    allowed = RELATIVE * np.abs(fresh) + OF_LARGEST * np.nan_to_num(np.abs(fresh)).max(initial=0)
    return ~((np.abs(stored - fresh) <= allowed) | (np.isnan(stored) & np.isnan(fresh)))


def _csv_difference(stored: Path, fresh: Path) -> str | None:
    if (header := csv.read_header(stored)) != csv.read_header(fresh):
        return _("its header")
    # A few columns at a time, so that a large table need not fit in memory as text.
    step = max(1, int(len(header) * 100e6 / fresh.stat().st_size))
    for start in range(0, len(header), step):
        old, new = (
            csv.scan_text(path).select(map(str, range(len(header))[start : start + step])).collect()
            for path in (stored, fresh)
        )
        if old.height != new.height:
            return _("its number of rows")
        for was, now in zip(old, new, strict=True):
            differs, numbers = was.ne_missing(now).to_numpy(), now.cast(pl.Float64, strict=False)
            if was.name != "0" and numbers.null_count() == now.null_count():
                # Names may look like numbers, but only measured numbers have a fraction or an exponent.
                measured = now.str.contains(r"[.e]").fill_null(False).to_numpy()
                differs = differs & (
                    ~measured | _far(was.cast(pl.Float64, strict=False).to_numpy(), numbers.to_numpy())
                )
            for row in map(int, np.flatnonzero(differs)[:1]):
                return _(
                    "row {row}, {column}: {old} instead of {new}",
                    row=row + 2,
                    column=header[int(was.name)],
                    old=was[row],
                    new=now[row],
                )
    return None


def _json_differences(stored: Any, fresh: Any, at: str, with_wording: bool) -> Iterator[str]:
    if stored == fresh or (not with_wording and at.rpartition(".")[2] in WORDING):
        return
    if isinstance(stored, dict) and isinstance(fresh, dict):
        if (
            at.startswith("checks[")
            and isinstance(stored.get("error"), int | float)
            and 0 <= stored["error"] <= fresh["tolerance"]
        ):
            fresh = fresh | {"error": stored["error"]}
        for key in {**stored, **fresh}:
            yield from _json_differences(stored.get(key), fresh.get(key), f"{at}.{key}".lstrip("."), with_wording)
    elif _is_measured(fresh) and _is_measured(stored) and np.shape(stored) == np.shape(fresh):
        old, new = np.array(stored, dtype=np.float64), np.array(fresh, dtype=np.float64)
        # An angle near zero is the arc cosine of a number near one, which keeps only half its digits.
        far = _far(old, new) & (np.abs(old - new) > 1e-5 * at.endswith("angles")) | (np.isnan(old) != np.isnan(new))
        for where in np.argwhere(np.atleast_1d(far))[:1]:
            yield at + "".join(f"[{index}]" for index in where[: new.ndim])
    elif isinstance(stored, list) and isinstance(fresh, list) and len(stored) == len(fresh):
        for index, (was, now) in enumerate(zip(stored, fresh, strict=True)):
            yield from _json_differences(was, now, f"{at}[{index}]", with_wording)
    else:
        yield at


def _is_measured(value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and all(item is None or _is_measured(item) for item in value)
    return isinstance(value, float)
