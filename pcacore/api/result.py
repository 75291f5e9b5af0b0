"""What `analyze` and `load` return."""

import html
import os
import warnings
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from pcacore.api.content import Computed, Content
from pcacore.api.data import Data, as_sources, settings_for
from pcacore.core.model import Model
from pcacore.eigen.steps import Steps
from pcacore.settings.schema import Settings
from pcacore.support.errors import UserError
from pcacore.support.findings import Summary
from pcacore.support.i18n import _, in_language, listing
from pcacore.wording.answer import summarise

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ROUTINE = (
    "as_names",
    "ignored",
    "not_listed",
    "not_in_model",
    "constant_in_model",
    "excluded",
    "excluded_replicate",
    "not_selected",
    "unused_in_sheet",
    "max_missing",
    "max_qc_rsd",
    "top_variance",
)


class AnalysisWarning(UserWarning):
    """A warning from the report's first screen, or a line on what was set aside."""


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """An analysis. The named tables are the leading model's; each is indexed by its CSV file's first column."""

    summary: Summary
    _model: Model
    _fitted_with: Settings
    _content: Content
    _made: dict[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def components(self) -> int:
        """How many are retained. The tables hold at least ten, or all that exist."""
        return self._model.k

    @property
    def eigenvalues(self) -> "pd.Series[float]":
        """By component."""
        return self.table("eigenvalues")["eigenvalue"]

    @property
    def eigenvectors(self) -> pd.DataFrame:
        """A row for each variable."""
        return self.table("eigenvectors")

    @property
    def loadings(self) -> pd.DataFrame:
        """The eigenvectors times the roots of their eigenvalues."""
        return self.table("loadings")

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each sample, with its T2, Q, status and groups."""
        return self.table("scores")

    def table(self, name: str) -> pd.DataFrame:
        """Any table by its CSV file's name, such as "contributions", "correlation" or "center/scores"."""
        if name not in self._made:
            known = self._content.table_paths
            path = next((path for path in (f"{self._model.scaling}/{name}", name) if path in known), None)
            if path is None:
                raise UserError(
                    _("There is no table {name}. There are {names}.", name=name, names=listing(known, most=50))
                )
            self._made[name] = self._content.table(path)
        return self._made[name].copy()

    def project(self, data: Data, **settings: Any) -> pd.DataFrame:
        """New samples' scores, T2, Q and status under this model, and then any rotated scores.

        The keywords are those of a monitoring analysis, such as `read`, `metadata` and `exclude`.
        """
        given = settings_for(data, settings | {"model": "this result"})
        steps = Steps.monitoring(given, [self._model], self._fitted_with)
        judged = run(steps, data, settings.get("metadata"), self._fitted_with)
        if self._model.rotation is None:
            return judged.scores
        rotated = judged.table("rotated_scores")
        return judged.scores.assign(**{str(name): column.to_numpy() for name, column in rotated.items()})

    def plot(self, kind: str = "scores", **options: Any) -> "Figure":
        """One of scores, loadings, biplot, scree or influence. The options are those of the `plot` setting."""
        from pcacore.api.plots import plot

        return plot(self._content.computed(), kind, options)

    def to_html(self, path: str | os.PathLike[str]) -> None:
        """Writes the report as one page."""
        Path(path).write_bytes(self._content.page())

    def __repr__(self) -> str:
        return "\n".join([*self.summary.answer, *self.summary.warnings, *self.summary.set_aside])

    def _repr_html_(self) -> str:
        table = self.table("eigenvalues").head(min(10, self.components + 2)).to_html(float_format="{:.4g}".format)
        return "".join(f"<p>{html.escape(line)}</p>" for line in repr(self).splitlines()) + table


def run(steps: Steps, data: Data, metadata: object, fitted_with: Settings) -> Result:
    """Analyses the data, and warns the caller's caller of what the report would."""
    steps, sources, labels = as_sources(steps, data, metadata)
    analysis = steps.run(sources)
    with in_language(analysis.settings.language):
        summary = summarise(analysis)
        remarks = list(summary.warnings)
        if any(group.code not in ROUTINE for group in analysis.set_aside):
            remarks += replace(summary, warnings=[]).remarks()
    for text in remarks:
        warnings.warn(text, AnalysisWarning, stacklevel=3)
    return Result(summary, analysis.model, fitted_with, Computed(analysis, labels))
