"""What each kind of analysis yields. Exports and reports are drawn from these and compute no statistic of their own."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeVar

import numpy as np
import polars as pl

from pcacore.core.arrays import Floats, Ints, correlation_of
from pcacore.core.diagnostics.adequacy import Adequacy
from pcacore.core.diagnostics.causes import Band
from pcacore.core.diagnostics.checks import Check, ScoreMoments
from pcacore.core.diagnostics.permanova import Permanova
from pcacore.core.diagnostics.themes import Theme
from pcacore.core.model import OUTLIER, Model
from pcacore.core.ranking import Ranking
from pcacore.core.solvers import Solver
from pcacore.eigen.findings import Alarms, Onset
from pcacore.eigen.panel import RanksWithin
from pcacore.eigen.samples import Samples
from pcacore.ingest.dataset import Dataset, Timeline
from pcacore.preprocess.account import account_of_rows, account_of_variables
from pcacore.preprocess.selection import Prepared
from pcacore.settings.schema import Settings
from pcacore.support.findings import Finding, SetAside
from pcacore.support.label_file import Labels

MOST_TABLE_CELLS = 250_000
F = TypeVar("F", bound=Finding)


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """What a fit and a monitoring run have in common."""

    settings: Settings  # with every default filled in
    dataset: Dataset
    prepared: Prepared
    models: list[Model]  # one for each scaling
    checks: list[Check]
    own_findings: list[Finding] = field(default_factory=list)

    @property
    def model(self) -> Model:
        """The leading model."""
        return self.models[0]

    @property
    def n(self) -> int:
        """The number of samples that are analysed."""
        return self.dataset.matrix_n or self.prepared.values.n

    @property
    def variables(self) -> list[str]:
        """The names of the variables that are analysed."""
        return self.model.variables

    @property
    def axis(self) -> Floats | None:
        """The variables' positions, when the samples are spectra."""
        return self.prepared.selection.axis

    @property
    def findings(self) -> list[Finding]:
        """Of all the steps, the warnings first."""
        found = self.dataset.findings + self.prepared.selection.findings + self.own_findings
        return sorted(found, key=lambda finding: finding.severity != "warning")

    def found(self, kind: type[F]) -> list[F]:
        """The findings of one kind."""
        return [finding for finding in self.findings if isinstance(finding, kind)]

    @property
    def set_aside(self) -> list[SetAside]:
        """All that is left out of the analysis."""
        return self.dataset.set_aside + self.prepared.selection.set_aside

    @property
    def variable_account(self) -> dict[str, int]:
        """What became of the variables that were read."""
        return account_of_variables(self.dataset, self.prepared.selection)

    @property
    def rows(self) -> dict[str, int]:
        """What became of the input's rows."""
        return account_of_rows(self.dataset, self.prepared.selection)


@dataclass(frozen=True, kw_only=True)
class SampleAnalysis(Analysis):
    """An analysis that has the samples themselves."""

    by_scaling: list[Samples]

    @property
    def samples(self) -> Samples:
        """As the leading model sees them."""
        return self.by_scaling[0]

    @cached_property
    def sample_names(self) -> Labels:
        """Of all the analysed samples."""
        selection = self.prepared.selection
        names = self.dataset.samples
        return names.with_rows(selection.in_dataset(np.arange(self.n))) if len(selection.dropped_rows) else names

    def names(self, rows: Ints) -> list[str]:
        """Of these analysed samples."""
        return self.prepared.selection.sample_names(self.dataset, rows)

    @cached_property
    def groups(self) -> dict[str, pl.Series]:
        """Each analysed sample's level, by grouping."""
        return {name: self.prepared.selection.kept(cells) for name, cells in self.dataset.groups.items()}

    def numbers(self, name: str, rows: Ints) -> Floats | None:
        """A supplementary or an analysed variable's values in these rows; None if there is no such."""
        if name in self.dataset.supplementary:
            return self.dataset.supplementary[name][self.prepared.selection.in_dataset(rows)]
        if name in self.variables:
            return self.prepared.values.with_columns(np.array([self.variables.index(name)])).take(rows)[:, 0]
        return None

    @cached_property
    def time(self) -> Timeline | None:
        """When each analysed sample was taken."""
        time = self.dataset.time
        return time and replace(time, values=np.delete(time.values, self.prepared.selection.dropped_rows))

    @cached_property
    def filled_cells(self) -> Ints:
        """Row and column, in the analysed table, of each cell that was a gap."""
        return self.prepared.selection.filled_in_table()

    @cached_property
    def filled_values(self) -> Floats:
        """Half the minimum as the file would hold it; an imputed value after the transforms, which come first."""
        model = self.model
        rows, columns = self.filled_cells.T
        gappy, rows = np.unique(rows, return_inverse=True)

        def pick(block: Floats, span: slice) -> Floats:
            if np.isnan(block).any():  # in new samples, whose gaps the projection fills
                block = np.where(np.isnan(block), model.unscaled(model.scaled(block.copy())), block)
            cells = slice(*np.searchsorted(rows, [span.start, span.stop]))
            return np.asarray(block[rows[cells] - span.start, columns[cells]])

        values: Floats = np.concatenate(list(self.prepared.values.with_rows(gappy).map(pick)))
        if model.transforms.half_minima is None:
            return values
        halves = model.transforms.half_minima[model.transforms.sources[model.columns]][columns]
        return np.where(np.isnan(halves), values, halves)

    def status_by(self, statistic: Literal["t2", "q"], rows: Ints) -> Ints:
        """The status that one distance gives these rows. A fit's outliers come from the screen, not from a limit."""
        samples = self.samples
        is_beyond = getattr(samples, statistic)[rows] > (getattr(samples.limits, statistic) or np.inf)
        return np.where(samples.status[rows] == OUTLIER, OUTLIER, is_beyond)

    @property
    def missing_cells(self) -> Ints | None:
        """How many gaps each sample is judged with; None if all are complete."""
        return None


@dataclass(frozen=True)
class Solution:
    """How one scaling's model was found, and what its components are about."""

    model: Model
    solver: Solver
    is_complete: bool  # whether every eigenvalue was computed
    counts_by_rule: dict[str, int | None]  # None where a large table leaves a count open
    themes: list[Theme]
    rotated_themes: list[Theme]

    @property
    def has_structure(self) -> bool:
        """Whether any component may be larger than chance."""
        return self.counts_by_rule["auto"] != 0


@dataclass(frozen=True)
class Scree:
    """The leading autoscaled eigenvalues, and those that parallel analysis expects by chance."""

    eigenvalues: Floats
    thresholds: Floats
    is_permuted: bool


@dataclass(frozen=True, kw_only=True)
class Fit(Analysis):
    """An analysis that fitted its own models."""

    solutions: list[Solution]
    checked_variables: int
    scree: Scree | None  # None when a large table was not autoscaled
    covariance: Floats | None  # None when it is too large to keep
    adequacy: Adequacy | None

    @property
    def solution(self) -> Solution:
        """The leading model's."""
        return self.solutions[0]

    @property
    def rule_keeps_none(self) -> bool:
        """Whether the one component is kept only to show the samples."""
        return self.solution.counts_by_rule.get(str(self.settings.rule)) == 0

    @property
    def correlation(self) -> Floats | None:
        """Among the variables."""
        return None if self.covariance is None else correlation_of(self.covariance)


@dataclass(frozen=True, kw_only=True)
class MatrixFit(Fit):
    """A fit of a correlation or covariance matrix."""


@dataclass(frozen=True)
class Exclusion:
    """The leading model had nobody been excluded, and the excluded samples as the real one sees them."""

    t2: Floats
    q: Floats
    n: int | None = None  # None when they cannot be analysed with the others
    k: int = 0
    percent: list[float] = field(default_factory=list)
    angles: list[float] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class TableFit(Fit, SampleAnalysis):
    """A fit of a table of samples."""

    score_moments: ScoreMoments  # of the leading model
    likeness: list[float]  # |r| between each model's PC1 scores and the leading model's
    q2: Floats  # cumulative, of the leading model
    is_q2_approximate: bool
    permanova: dict[str, Permanova]
    ranking: Ranking | None
    ranks_within: RanksWithin | None
    exclusion: Exclusion | None


@dataclass(frozen=True, kw_only=True)
class Monitoring(SampleAnalysis):
    """New samples, judged by published models."""

    worst_alarms: int  # how many: the outliers, or else all
    alarm_profile: Floats | None  # each variable's share in the worst alarms
    alarm_causes: list[Band]

    @cached_property
    def missing_cells(self) -> Ints | None:
        """How many gaps each new sample has; None if all are complete."""
        selection = self.prepared.selection
        rows = selection.in_table(selection.filled[:, 0])
        return np.bincount(rows, minlength=self.n) if len(rows) else None

    @property
    def onset(self) -> Onset | None:
        """Where alarms become the rule, if they do."""
        return self.found(Alarms)[0].onset

    def in_sequence(self, most: int) -> Ints:
        """The last rows, in the order of their times or else of the input."""
        start = max(0, self.n - most)
        return np.argsort(self.time.values, kind="stable")[start:] if self.time else np.arange(start, self.n)

    def status_by(self, statistic: Literal["t2", "q"], rows: Ints) -> Ints:
        """By the limits for new samples. A moved constant makes an outlier whatever the distances."""
        t2, q = self.samples.t2[rows], self.samples.q[rows]
        status = self.model.classify_new(t2, 0 * q) if statistic == "t2" else self.model.classify_new(0 * t2, q)
        for departure in self.prepared.departures:
            status[np.isin(rows, departure.rows)] = OUTLIER
        return status
