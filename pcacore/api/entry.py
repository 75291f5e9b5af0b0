"""`analyze` and `load`."""

import os
import re
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pcacore.api.result import Result
from pcacore.api.samples import Data, as_sources
from pcacore.api.tables import computed_tables, stored_tables
from pcacore.core.model import Model
from pcacore.eigen.results import Analysis
from pcacore.eigen.steps import Steps
from pcacore.pipeline import inputs
from pcacore.settings.loader import YamlMapping, validate
from pcacore.settings.schema import Settings
from pcacore.support.errors import UserError
from pcacore.support.i18n import _, in_language, listing
from pcacore.versions.version import Version
from pcacore.wording.answer import summarise


class AnalysisWarning(UserWarning):
    """A warning from the report's first screen, or a line on what was set aside."""


def analyze(data: Data, **settings: Any) -> Result:
    """Analyse a DataFrame, an array or a file. The keywords are an analysis file's keys. Nothing is written."""
    given = _settings(data, settings)
    if extras := set(given.export) - {"all_tables"}:
        raise UserError(
            _(
                "`analyze` writes no files, so it cannot export {names}. Use `pcacore run`.",
                names=listing(sorted(extras)),
            )
        )
    if not given.model:
        return _run(Steps(given), data, given)
    version = Version.verified(Path(given.model))
    return _run(Steps.monitoring(given, version.models, version.model_settings), data, version.model_settings)


def load(path: str | os.PathLike[str]) -> Result:
    """A published version, after checking that none of its files has changed."""
    version = Version.verified(Path(path))
    folder, model = version.folder.resolve(), version.models[0]

    def page() -> bytes:
        """Without its links to CSV files, which a copy elsewhere would not find."""
        return re.sub(rb' <a href="[^"]+\.csv">[^<]*</a>', b"", (folder / "report.html").read_bytes())

    return Result(
        version.manifest.summary, model, partial(_monitor, model, version.model_settings), stored_tables(folder), page
    )


def _settings(data: Data, keywords: dict[str, Any]) -> Settings:
    name = os.fspath(data) if isinstance(data, str | os.PathLike) else "DataFrame"
    paths = {key: os.fspath(value) for key, value in keywords.items() if isinstance(value, os.PathLike)}
    return validate(YamlMapping("analyze", {**keywords, **paths, "data": name}, {}))


def _run(steps: Steps, data: Data, fitted_with: Settings, stacklevel: int = 3) -> Result:
    steps, sources, labels = as_sources(steps, data)
    results = steps.run(sources)
    with in_language(results.settings.language):
        summary = summarise(results)
        aside = replace(summary, warnings=[]).remarks()
    routine = ("as_names", "ignored", "not_listed", "not_in_model", "constant_in_model", "excluded")
    guessed = any(group.code not in routine for group in results.set_aside)
    for text in summary.warnings + aside * guessed:
        warnings.warn(text, AnalysisWarning, stacklevel=stacklevel)
    model, tables = results.model, computed_tables(results, labels)
    return Result(summary, model, partial(_monitor, model, fitted_with), tables, partial(_page, results))


def _monitor(model: Model, fitted_with: Settings, data: Data, keywords: dict[str, Any]) -> Result:
    given = _settings(data, keywords | {"model": "this result"})
    return _run(Steps.monitoring(given, [model], fitted_with), data, fitted_with, stacklevel=4)


def _page(results: Analysis) -> bytes:
    from pcacore.report.document import compose
    from pcacore.report.pages import report_page
    from pcacore.report.sections import build_report

    settings = inputs.without_machine_paths(results.settings, None)
    return report_page(compose(build_report(results), settings, None), csv_as=None).encode()
