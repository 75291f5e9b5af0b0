"""What every section draws on, and how a long or wide table is cut to what matters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from typing import Generic, TypeVar

import numpy as np

from pcacore.core.arrays import Floats, Ints, largest
from pcacore.core.model import Model
from pcacore.eigen.results import Analysis, SampleAnalysis
from pcacore.eigen.samples import Samples
from pcacore.export.tables import written_tables
from pcacore.report.blocks import Column, Text
from pcacore.report.figures.canvas import FigureMaker
from pcacore.report.figures.samples import Drawn
from pcacore.support.findings import Finding
from pcacore.support.i18n import _, paragraph
from pcacore.wording import findings, numbers, terms

UNCUT_ROWS = 200
CUT_ROWS = 30
UNCUT_VARIABLES = 16
CUT_VARIABLES = 8
MOST_COMPONENTS = 12


A = TypeVar("A", bound=Analysis, covariant=True)


@dataclass(frozen=True)
class Context(Generic[A]):
    """An analysis, and the means to draw it."""

    results: A
    figures: FigureMaker
    _drawn: dict[str, Drawn] = field(default_factory=dict)

    def drawn(self: "Context[SampleAnalysis]", samples: Samples | None = None) -> Drawn:
        """Chosen and read once for all the figures of a scaling; the leading one unless told."""
        samples = samples or self.results.samples
        if samples.model.scaling not in self._drawn:
            self._drawn[samples.model.scaling] = Drawn(self.results, samples)
        return self._drawn[samples.model.scaling]

    @cached_property
    def _written(self) -> set[str]:
        return {table.path for table in written_tables(self.results)}

    def csv(self, name: str, model: Model | None = None) -> str | None:
        """The path of a table's file, if the version has it."""
        path = f"{model.scaling}/{name}" if model else name
        return f"{path}.csv" if path in self._written else None

    def files(self, name: str, model: Model) -> list[str]:
        """Likewise, as a list."""
        return list(filter(None, [self.csv(name, model)]))

    def notes(self, *kinds: type[Finding]) -> Iterator[Text]:
        """A paragraph for each finding of these kinds."""
        return (Text(findings.describe(finding)) for finding in self.results.findings if isinstance(finding, kinds))

    def sample_rows(self: "Context[SampleAnalysis]", notable: Ints | None = None) -> Ints:
        """All samples or, of many, the notable ones and the first."""
        n, lead = self.results.n, self.results.samples
        if n <= UNCUT_ROWS:
            return np.arange(n)
        first = dict.fromkeys([*(lead.flagged if notable is None else notable).tolist(), *range(CUT_ROWS)])
        return np.sort(list(first)[:CUT_ROWS])

    def variable_rows(
        self, model: Model, uncut: int = UNCUT_ROWS, cut: int = CUT_ROWS, loadings: Floats | None = None
    ) -> Ints:
        """All variables or, of many, each shown component's strongest at both ends, in turn."""
        if len(model.variables) <= uncut:
            return np.arange(len(model.variables))
        loadings = model.loadings[:, : min(max(2, model.k), MOST_COMPONENTS)] if loadings is None else loadings
        ends = [
            _strongest(sign * column, model.transforms.is_spectrum, cut) for column in loadings.T for sign in (1, -1)
        ]
        in_turn = dict.fromkeys(row for rank in zip_longest(*ends) for row in rank if row is not None)
        return np.sort(list(in_turn)[:cut])

    def variable_columns(self, model: Model) -> Ints:
        """The variables that fit across a page."""
        return self.variable_rows(model, UNCUT_VARIABLES, CUT_VARIABLES)

    def sample_column(self: "Context[SampleAnalysis]", rows: Ints, *footer: str) -> Column:
        """The names of these samples, and any headings of footer rows."""
        return Column(
            _("Sample"), [*self.results.names(rows), *footer], numeric=False, is_partial=len(rows) < self.results.n
        )

    def variable_column(self, rows: Ints) -> Column:
        """The names of these variables."""
        return Column(
            _("Variable"), self.variable_names(rows), numeric=False, is_partial=len(rows) < len(self.results.variables)
        )

    def variable_names(self, rows: Ints) -> list[str]:
        """Of these variables."""
        return [self.results.variables[row] for row in rows]

    def showing(self, samples: Ints | None = None, variables: Ints | None = None, components: int | None = None) -> str:
        """A note on how much of a table is shown; "" if all is."""
        p = len(self.results.variables)
        parts = [] if samples is None else [some_samples(len(samples), self.results.prepared.values.n)]
        if variables is not None and len(variables) < p:
            values = {"shown": len(variables), "total": p}
            parts.append(_("Showing {shown} of {total:,} variables, the strongest at either end.", **values))
        if components is not None and components < (k := self.results.model.k):
            parts.append(_("Showing {shown} of {total:,} components.", shown=components, total=k))
        return paragraph(parts)


def some_samples(shown: int, total: int) -> str:
    """A note that a table lists only some; "" if it lists all."""
    return _("Showing {shown} of {total:,} samples.", shown=shown, total=total) if shown < total else ""


def _strongest(weights: Floats, is_spectrum: bool, most: int) -> list[int]:
    """Of those above zero. Neighbouring points of a spectrum say the same, so only its peaks count."""
    if is_spectrum:
        around = np.pad(weights, 1, constant_values=-np.inf)
        weights = np.where((weights >= around[:-2]) & (weights > around[2:]), weights, 0)
    return [row for row in largest(np.maximum(weights, 0), most).tolist() if weights[row] > 0]


def shown_components(model: Model) -> int:
    """The retained ones and at least two; all, when they are few."""
    existing = model.eigenvectors.shape[1]
    return existing if existing <= 4 else min(max(2, model.k), MOST_COMPONENTS)


def number_columns(headings: Sequence[str], values: Floats, decimals: int = 4) -> list[Column]:
    """Each column with the decimals that suit it."""
    return [Column(name, numbers.column(cells, decimals)) for name, cells in zip(headings, values.T, strict=True)]


def like_columns(headings: Sequence[str], values: Floats, decimals: int, least: float = 0) -> list[Column]:
    """Columns that are read across too, and so share one layout."""
    cells = numbers.column(values.T.ravel(), decimals, mixed=True, least=least)
    height = len(values)
    return [Column(name, cells[index * height : (index + 1) * height]) for index, name in enumerate(headings)]


def correlation_columns(values: Floats, decimals: int, headings: Sequence[str]) -> list[Column]:
    """Shaded by their values."""
    columns = zip(fixed_columns(values, decimals, headings), values.T.round(3).tolist(), strict=True)
    return [replace(column, tints=tints) for column, tints in columns]


def fixed_columns(values: Floats, decimals: int, headings: Sequence[str] | None = None) -> list[Column]:
    """For values of a known size, such as correlations and percentages. Headed PC1, PC2, ... unless told."""
    headings = headings or terms.components(values.shape[1])
    return [Column(name, numbers.fixed(cells, decimals)) for name, cells in zip(headings, values.T, strict=True)]
