"""`pcacore run` and `pcacore init`: the packaged workflow, in a folder that need not have a Snakefile."""

import io
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stderr, suppress
from importlib.resources import files as packaged
from pathlib import Path

from pcacore import files
from pcacore.audit import store
from pcacore.audit.manifest import read_manifest
from pcacore.config import Document, quoted, validate
from pcacore.errors import UserError
from pcacore.i18n import _, speaking
from pcacore.pipeline import inputs
from pcacore.pipeline.analysis_files import edit, find_or_write
from pcacore.pipeline.closing import Outcome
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
    chosen = [path for name in given for path in find_or_write(name, owner)]
    for path in chosen if changes else ():
        edit(path, changes)
    outcomes = _snakemake(chosen, cores)
    for version in (outcome.version for outcome in outcomes if outcome.version and given):
        _mention_model(version)
    return outcomes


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
