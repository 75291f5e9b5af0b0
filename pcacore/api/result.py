"""What `analyze` and `load` return."""

import html
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from pcacore.api.samples import Data
from pcacore.core.model import Model
from pcacore.support.errors import UserError
from pcacore.support.findings import Summary
from pcacore.support.i18n import _, listing


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """An analysis. The named tables are the leading model's; each is indexed by its CSV file's first column."""

    summary: Summary
    _model: Model
    _monitor: Callable[[Data, dict[str, Any]], "Result"]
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
        return self._monitor(data, settings).scores

    def to_html(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_bytes(self._page())

    def __repr__(self) -> str:
        return "\n".join([*self.summary.answer, *self.summary.warnings, *self.summary.set_aside])

    def _repr_html_(self) -> str:
        table = self.table("eigenvalues").head(min(10, self.components + 2)).to_html(float_format="{:.4g}".format)
        return "".join(f"<p>{html.escape(line)}</p>" for line in repr(self).splitlines()) + table
