"""`analyze` and `load`."""

import os
from pathlib import Path
from typing import Any

from pcacore.api.content import Stored
from pcacore.api.data import Data, settings_for
from pcacore.api.result import Result, run
from pcacore.eigen.steps import Steps
from pcacore.support.errors import UserError
from pcacore.support.i18n import _, listing
from pcacore.versions.version import Version


def analyze(data: Data, **settings: Any) -> Result:
    """Analyse a DataFrame, an array or a file. The keywords are an analysis file's keys. Nothing is written."""
    given = settings_for(data, settings)
    extras = set(given.export) - {"all_tables"}
    if extras:
        raise UserError(
            _(
                "`analyze` writes no files, so it cannot export {names}. Use `pcacore run`.",
                names=listing(sorted(extras)),
            )
        )
    if not given.model:
        return run(Steps(given), data, settings.get("metadata"), given)
    version = Version.verified(Path(given.model))
    steps = Steps.monitoring(given, version.models, version.model_settings)
    return run(steps, data, settings.get("metadata"), version.model_settings)


def load(path: str | os.PathLike[str]) -> Result:
    """A published version, after checking that none of its files has changed."""
    version = Version.verified(Path(path))
    return Result(version.manifest.summary, version.models[0], version.model_settings, Stored(version.folder.resolve()))
