"""The Python interface: the workflow's own steps, in memory, with pandas tables as results."""

import html
import os
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from pcacore.analysis.results import Results
from pcacore.analysis.steps import Steps
from pcacore.audit.version import Version
from pcacore.config import Document, validate
from pcacore.errors import UserError
from pcacore.export import csv
from pcacore.export.tables import all_tables
from pcacore.findings import Summary
from pcacore.i18n import _, listing, speaking
from pcacore.ingest import Source
from pcacore.ingest.formats.frames import sheet_of_frame
from pcacore.model.model import Model
from pcacore.parallel import repeatable
from pcacore.pipeline import inputs
from pcacore.settings import Settings
from pcacore.wording.answer import summarise
from pcacore.wording.terms import components

Data = pd.DataFrame | pd.Series | pl.DataFrame | np.ndarray | str | os.PathLike[str]


class AnalysisWarning(UserWarning):
    """A warning from the report's first screen, or a line on what was set aside."""


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """An analysis. The named tables are the leading model's; each is indexed by its CSV file's first column."""

    summary: Summary
    _model: Model
    _fitted_with: Settings
    _tables: dict[str, Callable[[], pd.DataFrame]]
    _page: Callable[[], bytes]

    @property
    def components(self) -> int:
        """How many are retained. The tables hold at least ten, or all that exist."""
        return self._model.k

    @property
    def eigenvalues(self) -> "pd.Series[float]":
        return self.table("eigenvalues")["eigenvalue"]

    @property
    def eigenvectors(self) -> pd.DataFrame:
        return self.table("eigenvectors")

    @property
    def loadings(self) -> pd.DataFrame:
        return self.table("loadings")

    @property
    def scores(self) -> pd.DataFrame:
        return self.table("scores")

    def table(self, name: str) -> pd.DataFrame:
        """Any table by its CSV file's name, such as "contributions", "correlation" or "center/scores"."""
        for path in (f"{self._model.scaling}/{name}", name):
            if path in self._tables:
                return self._tables[path]().copy()
        raise UserError(
            _("There is no table {name}. There are {names}.", name=name, names=listing(list(self._tables), most=50))
        )

    def project(self, data: Data, **settings: Any) -> pd.DataFrame:
        """New samples' scores, T2, Q and status under this model. Keywords are `read`, `columns` and `exclude`."""
        given = _settings(data, settings | {"model": "this result"})
        return _run(Steps.judging(given, [self._model], self._fitted_with), data, self._fitted_with).scores

    def to_html(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_bytes(self._page())

    def __repr__(self) -> str:
        return "\n".join([*self.summary.answer, *self.summary.warnings, *self.summary.set_aside])

    def _repr_html_(self) -> str:
        table = self.table("eigenvalues").head(min(10, self.components + 2)).to_html(float_format="{:.4g}".format)
        return "".join(f"<p>{html.escape(line)}</p>" for line in repr(self).splitlines()) + table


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
    return _run(Steps.judging(given, version.models, version.model_settings), data, version.model_settings)


def load(path: str | os.PathLike[str]) -> Result:
    """A published version, after checking that none of its files has changed."""
    version = Version.verified(Path(path))
    folder = version.folder.resolve()
    stored = [file for file in sorted(folder.rglob("*.csv")) if not file.is_relative_to(folder / "input")]
    tables = {
        file.relative_to(folder).with_suffix("").as_posix(): cache(lambda file=file: _read(file)) for file in stored
    }

    def page() -> bytes:
        """Without its links to CSV files, which a copy elsewhere would not find."""
        return re.sub(rb' <a href="[^"]+\.csv">[^<]*</a>', b"", (folder / "report.html").read_bytes())

    return Result(version.manifest.summary, version.models[0], version.model_settings, dict(tables), page)


def _settings(data: Data, keywords: dict[str, Any]) -> Settings:
    name = os.fspath(data) if isinstance(data, str | os.PathLike) else "DataFrame"
    paths = {key: os.fspath(value) for key, value in keywords.items() if isinstance(value, os.PathLike)}
    return validate(Document("analyze", {**keywords, **paths, "data": name}, {}))


def _run(steps: Steps, data: Data, fitted_with: Settings) -> Result:
    labels = None
    if isinstance(data, str | os.PathLike):
        sources = [Source(*found) for found in inputs.find(steps.settings.data).items()]
    else:
        if isinstance(data, pd.Series):
            data = data.to_frame().T.infer_objects()
        elif isinstance(data, pl.DataFrame):
            data = pd.DataFrame({column.name: column.to_numpy() for column in data})
        elif not isinstance(data, pd.DataFrame):
            steps, data = _as_frame(steps, np.asarray(data))
        sources, labels = [Source("DataFrame", sheet_of_frame(data))], data.index
    results = steps.run(sources)
    with speaking(results.settings.language):
        summary = summarise(results)
    routine = ("as_names", "ignored", "not_listed", "not_in_model", "excluded")
    guessed = any(aside.code not in routine for aside in results.set_aside)
    for text in summary.warnings + summary.set_aside * guessed:
        warnings.warn(text, AnalysisWarning, stacklevel=3)

    def table(path: str) -> pd.DataFrame:
        with repeatable():
            (found,) = (table for table in all_tables(results) if table.path == path)
            return _relabelled(_to_pandas(found.frame(slice(0, found.height)), found.header), labels)

    tables = {found.path: cache(lambda path=found.path: table(path)) for found in all_tables(results)}
    return Result(summary, results.lead.model, fitted_with, dict(tables), lambda: _page(results))


def _as_frame(steps: Steps, array: np.ndarray) -> tuple[Steps, pd.DataFrame]:
    """An array has no names to go by: every column is a variable, in the model's order if there is one."""
    array = np.atleast_2d(array)
    names = components(array.shape[1], "V")
    if steps.models and not set(needed := steps.models[0].transforms.inputs) <= set(names):
        names = needed
    if array.ndim != 2 or array.shape[1] != len(names):
        raise UserError(_("The array must have a row for each sample and {count} columns.", count=len(names)))
    columns = steps.settings.columns
    if not steps.models and columns == type(columns)():
        steps = Steps(steps.settings.model_copy(update={"columns": type(columns)(variables=names)}))
    return steps, pd.DataFrame(array, columns=names, copy=False)


def _to_pandas(frame: pl.DataFrame, header: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(
        {c.name: c.to_numpy() if c.dtype.is_numeric() else c.cast(pl.String).fill_null("").to_list() for c in frame}
    )
    return table.set_index("0").rename_axis(header[0]).set_axis(header[1:], axis="columns")


def _relabelled(table: pd.DataFrame, labels: "pd.Index[Any] | None") -> pd.DataFrame:
    """Samples that the caller's index named get its own labels back, so that the result joins with the input."""
    if labels is None or table.index.name != "sample" or not labels.is_unique:
        return table
    written = pd.Index([str(label).strip() for label in labels])
    if not written.is_unique or ((positions := written.get_indexer(table.index)) < 0).any():
        return table
    return table.set_axis(labels[positions].to_flat_index().rename("sample"))


def _read(path: Path) -> pd.DataFrame:
    header, text = csv.read_header(path), csv.scan_text(path).collect()
    status = header.index("status") if path.stem == "scores" else len(header)

    def typed(index: int, column: pl.Series) -> pl.Series:
        counts = header[index] in ("rank", "rank_low", "rank_high", "samples", "missing_cells")
        names = (
            index == 0
            or (index >= status and not counts)
            or (index == 1 and path.stem in ("group_centroids", "filled_cells"))
        )
        whole = counts and not column.str.contains(r"\D").any()
        return csv.restored(column).alias(column.name) if names else column.cast(pl.Int64 if whole else pl.Float64)

    return _to_pandas(pl.DataFrame([typed(*item) for item in enumerate(text)]), header)


def _page(results: Results) -> bytes:
    from pcacore.report.document import compose
    from pcacore.report.pages import report_page
    from pcacore.report.sections import build_report

    settings = inputs.without_machine_paths(results.settings, None)
    return report_page(compose(build_report(results), settings, None), csv_as=None).encode()
