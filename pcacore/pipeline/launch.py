"""`pcacore run` and `pcacore init`: the packaged workflow, in a folder that need not have a Snakefile."""

import io
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stderr, suppress
from glob import escape as glob_escape
from importlib.resources import files as packaged
from itertools import count
from pathlib import Path

from ruamel.yaml import YAML

from pcacore import files
from pcacore.audit import store
from pcacore.audit.manifest import read_manifest
from pcacore.config import Document, quoted, read_document, to_yaml, validate
from pcacore.errors import UserError
from pcacore.i18n import _, language_of, speaking
from pcacore.pipeline import inputs
from pcacore.pipeline.closing import Outcome
from pcacore.pipeline.project import ANALYSES, find_analyses
from pcacore.pipeline.session import INTERNAL_ERROR, Session, lock_project
from pcacore.terminal import say

STARTER = Path(__file__).parent.parent / "starter"


def init(folder: Path) -> Iterator[tuple[Path, bool]]:
    """Each file of a new project, and whether it was written: one that exists is left alone."""
    sources = {name: STARTER / name for name in files.listed(STARTER)}
    sources |= {f"profiles/{name}/config.yaml": _profile(name) / "config.yaml" for name in ("default", "slurm")}
    for name, source in sources.items():
        target = folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if absent := not os.path.lexists(target):
            target.write_bytes(source.read_bytes())
        yield target, absent


def run(given: Sequence[str], changes: Mapping[str, object], cores: int) -> list[Outcome]:
    if changes and not given:
        raise UserError(_("`--model`, `--reason` and `--export` change an analysis file, so name one, or its table."))
    for name in given:
        inputs.find(name)
    validate(Document("pcacore run", {"data": "table", **changes}, {}))
    # An analysis must go on holding the model that others name, so its own table is judged under another name.
    owner = store.resolve(Path(str(changes["model"]))).resolve().parent if "model" in changes else None
    lock_project()
    chosen = [path for name in given for path in _analysis_files(name, owner)]
    for path in chosen if changes else ():
        _edit(path, changes)
    outcomes = _snakemake(chosen, cores)
    for version in (outcome.version for outcome in outcomes if outcome.version and given):
        _mention_model(version)
    return outcomes


def analyses_of(data: str) -> list[Path]:
    """The project's analysis files that read just these files."""
    wanted = [path.resolve() for path in files.matching(data)]

    def reads_it(path: Path) -> bool:
        with suppress(UserError):
            return [found.resolve() for found in files.matching(str(read_document(path).content.get("data")))] == wanted
        # Even its YAML is wrong. If it is named for the file, running it shows why.
        return path.stem == Path(data).stem

    known = [analysis.file for analysis in find_analyses({}) if analysis.file]
    return list(filter(reads_it, dict.fromkeys([*known, *sorted(ANALYSES.glob("*.yaml"))])))


def _analysis_files(name: str, model_owner: Path | None) -> list[Path]:
    if name.lower().endswith((".yaml", ".yml")):
        return files.matching(name)
    if existing := [path for path in analyses_of(name) if (store.REPORTS / path.stem).resolve() != model_owner]:
        return existing
    stem = re.sub(r"[*?\\\x00-\x1f]", "", Path(name.removesuffix(".gz")).stem).strip(". _-") or "table"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    # A name that has versions belongs to another table, even if its analysis file is gone.
    path = next(
        ANALYSES / f"{n}.yaml"
        for n in names
        if not list(ANALYSES.glob(f"{glob_escape(n)}.y*ml")) and not _taken(n, name)
    )
    data = Path(name).resolve()
    data = (
        data.relative_to(Path.cwd().resolve())
        if Path(name).is_absolute() and data.is_relative_to(Path.cwd().resolve())
        else Path(name)
    )
    with speaking("zh" if language_of([stem]) == "zh" else None):
        files.write_whole(path, f"data: {quoted(data.as_posix())}\n\n{_commented_settings()}")
        say(_("Wrote {file}, where you can change the settings.", file=path.as_posix()))
    return [path]


def _taken(analysis: str, data: str) -> bool:
    with suppress(UserError):
        if newest := store.newest(store.REPORTS / analysis):
            return [given.name for given in read_manifest(newest).inputs] != list(inputs.find(data))
    return False


def _commented_settings() -> str:
    lines = [
        ("title: My samples", ""),
        ("author: QC laboratory", ""),
        ("reason: Re-integrated peak 3", _("why the next version exists")),
        ("language: en", "en | zh"),
        ("read: {sheet: Sheet1, header_row: 3}", _("`pcacore inspect` shows how the file is read")),
        ("columns: {ignore: [comment], groups: [batch]}", _("also id, variables and supplementary")),
        ("exclude: {S17: Vial leaked}", _("each sample with its reason")),
        ("missing: auto", "auto | drop_samples | drop_variables | impute | half_minimum | error"),
        ("transform: [snv]", "snv | msc | log10 | sum_normalize | median_normalize | savgol"),
        ("scaling: [autoscale, center]", "center | autoscale | pareto"),
        ("components: auto", "auto | 3 | 85% | kaiser | cv"),
        ("rotation: varimax", ""),
        ("ranking: {lower_is_better: [cost]}", _("a composite score; {empty} if higher is always better", empty="{}")),
        ("export: [xlsx, docx]", "xlsx | docx | pdf | figures | all_tables"),
    ]
    heading = _("Only `data` is needed. To use another setting, remove the # before it and run again.")
    return f"# {heading}\n" + "".join(f"# {line:48}# {note}\n" if note else f"# {line}\n" for line, note in lines)


def _edit(path: Path, changes: Mapping[str, object]) -> None:
    """Only the lines of the changed settings are touched, and only if the result is valid."""
    document = read_document(path)
    validate(Document(document.name, {**document.content, **changes}, document.places))
    root = YAML(typ="safe", pure=True).compose(path.read_bytes())
    lines = (to_yaml(document.content) if root.flow_style else path.read_text(encoding="utf-8-sig")).splitlines()
    for key, value in reversed(YAML(typ="safe", pure=True).compose("\n".join(lines) + "\n").value):
        if key.value in changes:
            last = value.value[-1] if isinstance(value.value, list) and value.value and not value.flow_style else value
            del lines[key.start_mark.line : last.end_mark.line + bool(last.end_mark.column)]
    files.write_whole(path, "\n".join([*lines, *(f"{key}: {quoted(value)}" for key, value in changes.items()), ""]))


def _profile(name: str) -> Path:
    return Path(str(packaged("pcacore.profiles"))) / name


def _snakemake(chosen: Sequence[Path], cores: int) -> list[Outcome]:
    from snakemake.cli import args_to_api, parse_args

    arguments = [
        "--snakefile",
        str(packaged("pcacore.workflow") / "Snakefile"),
        "--cores",
        str(cores),
        "--quiet",
        "all",
    ]
    arguments += ["--workflow-profile", str(_profile("default"))]
    if chosen:
        arguments += ["--config", f"analyses={quoted([path.as_posix() for path in chosen])}"]
    with redirect_stderr(io.StringIO()):
        parser, parsed = parse_args(arguments)
    succeeded = args_to_api(parsed, parser)
    outcomes = Session.current.close() if Session.current else []
    if not succeeded and not any(outcome.exit_status for outcome in outcomes):
        say(_("Snakemake stopped before the end. Its log is in .snakemake/log."), error=True)
        outcomes.append(Outcome(None, INTERNAL_ERROR))
    return outcomes


def _mention_model(version: Path) -> None:
    """A first fit of a table that a published model could judge: a fresh fit would hide a shift."""

    def variables(folder: Path, which: str) -> set[str]:
        return set(json.loads((folder / "results.json").read_bytes())["data"][which])

    if (manifest := read_manifest(version)).model or manifest.previous:
        return
    for other in filter(None, map(store.newest, sorted(store.REPORTS.glob("*/")))):
        with suppress(UserError, OSError, ValueError, KeyError), speaking(manifest.language):
            if (
                other != version
                and not read_manifest(other).model
                and any(other.glob("*/scores.csv"))
                and variables(other, "variables") <= variables(version, "variables_read")
            ):
                hint = _(
                    "{name} has the variables of {model}. A fresh fit would hide a shift from it; "
                    "to judge these samples by that model, add `--model {model}`.",
                    name=manifest.analysis,
                    model=other.as_posix(),
                )
                say(f"  {hint}")
                return
