"""`pcacore run`: the packaged workflow, in a folder that need not have a Snakefile."""

import json
import re
import signal
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.resources import files as packaged
from pathlib import Path

from pcacore.pipeline import inputs
from pcacore.pipeline.analysis_files import find_or_write
from pcacore.pipeline.closing import Ending
from pcacore.pipeline.failures import INTERNAL_ERROR
from pcacore.pipeline.lock import lock_project
from pcacore.pipeline.project import ANALYSES, CONFIG
from pcacore.pipeline.session import Session
from pcacore.pipeline.snakemake_internals import run_snakemake
from pcacore.pipeline.starter import profile
from pcacore.pipeline.workspace import WORK
from pcacore.settings.schema import quoted
from pcacore.support import files
from pcacore.support.errors import UserError
from pcacore.support.i18n import _, in_language
from pcacore.support.terminal import say
from pcacore.versions import store
from pcacore.versions.manifest import read_manifest


def run(given: Sequence[str], changes: Mapping[str, object], cores: int) -> list[Ending]:
    """Runs these tables or analysis files, or all, after writing the changes into their settings."""
    if changes and not given:
        raise UserError(
            _("`--set`, `--model`, `--reason` and `--export` change an analysis file, so name one, or its table.")
        )
    _refuse_wrong_folder(given)
    joined = " ".join(given)
    if given[1:] and not files.data_files(given[0]) and files.data_files(joined):
        raise UserError(_("Put a name that holds spaces in quotes: {name}.", name=f'"{joined}"'))
    for name in given:
        inputs.find(name)
    lock_project(WORK)
    chosen = [path for name in given for path in find_or_write(name, changes)]
    endings = _snakemake(chosen, cores)
    for version in (ending.version for ending in endings if ending.version and given):
        _mention_model(version)
    return endings


def _refuse_wrong_folder(given: Sequence[str]) -> None:
    """Inside another project's folders, a run would start a second project there."""
    here = Path.cwd()
    project = next((folder for folder in (here, *here.parents) if (folder / ANALYSES).is_dir()), here)
    if project == here or CONFIG.exists():
        return
    if not given or here.relative_to(project).parts[0] in ("config", "reports", "work"):
        raise UserError(_("This folder lies inside a project. Run from the project's own: {folder}", folder=project))


def _snakemake(chosen: Sequence[Path], cores: int) -> list[Ending]:
    arguments = [
        "--snakefile",
        str(packaged("pcacore.workflow") / "Snakefile"),
        "--cores",
        str(cores),
        "--quiet",
        "all",
    ]
    # The keys say all that Snakemake's own records would, and no other rules take part.
    arguments += ["--workflow-profile", str(profile("default")), "--drop-metadata"]
    if chosen:
        arguments += ["--config", f"analyses={quoted([path.as_posix() for path in chosen])}"]
    with _passing_on_interrupts():
        succeeded = run_snakemake(arguments)
    endings = [ending for session in Session.begun.values() for ending in session.endings]
    if not succeeded and not any(ending.exit_status for ending in endings):
        say(_("Snakemake stopped before the end. Its log is in .snakemake/log."), error=True)
        endings.append(Ending(None, INTERNAL_ERROR))
    return endings


@contextmanager
def _passing_on_interrupts() -> Iterator[None]:
    """Snakemake catches Ctrl-C, and reports it as a failed job."""
    interrupted = False

    def interrupt(_number: int, _frame: object) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    usual = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if interrupted:
        raise KeyboardInterrupt


def _fits(needed: set[str], given: set[str]) -> bool:
    """Columns without headings are numbered, so among them only an equal count is a sign."""
    return needed == given if all(re.fullmatch(r"V\d+", name) for name in needed) else needed <= given


def _mention_model(version: Path) -> None:
    """A first fit of a table that a published model could judge: a fresh fit would hide a shift."""

    def variables(folder: Path, which: str) -> set[str]:
        return set(json.loads((folder / "results.json").read_bytes())["data"][which])

    manifest = read_manifest(version)
    if manifest.model or manifest.previous:
        return
    for other in filter(None, map(store.newest, sorted(store.REPORTS.glob("*/")))):
        with suppress(UserError, OSError, ValueError, KeyError), in_language(manifest.language):
            if (
                other != version
                and not read_manifest(other).model
                and any(other.glob("*/scores.csv"))
                and _fits(variables(other, "variables"), variables(version, "variables_read"))
            ):
                hint = _(
                    "{name} has the variables of {model}. A fresh fit would hide a shift from it; "
                    "to judge these samples by that model, add `--model {model}`.",
                    name=manifest.analysis,
                    model=other.as_posix(),
                )
                say(f"  {hint}")
                return
