"""What an analysis yields. Exports and reports are drawn from these and compute no statistic of their own."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from pcacore.core.arrays import Floats, Ints, correlation_of
from pcacore.core.blocks import Matrix
from pcacore.core.diagnostics.adequacy import Adequacy
from pcacore.core.diagnostics.causes import Band, Explanation
from pcacore.core.diagnostics.checks import Check, ScoreMoments
from pcacore.core.diagnostics.groups import Grouping
from pcacore.core.diagnostics.themes import Theme
from pcacore.core.model import Limits, Model
from pcacore.core.ranking import Ranking
from pcacore.ingest.dataset import Dataset
from pcacore.preprocess import Prepared, account_of_rows
from pcacore.settings.schema import Settings
from pcacore.support.findings import Finding, SetAside

MOST_TABLE_CELLS = 250_000


@dataclass(frozen=True)
class Samples:
    """The samples as one model sees them."""

    scores: Matrix
    t2: Floats
    q: Floats
    status: Ints
    limits: Limits
    flagged: Ints  # the rows that stand out most, the worst first
    explanations: list[Explanation]  # of the flagged rows
    worst_rebuilt: Ints  # by the first component alone
    groups: dict[str, Grouping] = field(default_factory=dict)
    supplementary: dict[str, Floats] = field(default_factory=dict)
    robustly_explained: bool = False  # the outliers, that is


@dataclass(frozen=True)
class Fit:
    model: Model
    samples: Samples | None  # None when the input was a matrix
    solver: str = ""
    complete: bool = True  # whether every eigenvalue was computed
    rules: dict[str, int | None] = field(default_factory=dict)  # None where a large table leaves a count open
    themes: list[Theme] = field(default_factory=list)
    rotation: Floats | None = None
    rotated_themes: list[Theme] = field(default_factory=list)
    score_moments: ScoreMoments | None = None
    likeness: float = 1.0  # |r| between its PC1 scores and the leading model's


@dataclass(frozen=True)
class Exclusion:
    """The leading model had nobody been excluded, and the excluded samples as the real one sees them."""

    t2: Floats
    q: Floats
    n: int | None = None  # None when they cannot be analysed with the others
    k: int = 0
    percent: list[float] = field(default_factory=list)
    angles: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Outcome:
    fits: list[Fit]
    checks: list[Check]
    findings: list[Finding]
    checked_variables: int = 0
    noise: Floats | None = None  # thresholds for the autoscaled eigenvalues
    autoscaled_eigenvalues: Floats | None = None
    noise_is_permuted: bool = False
    covariance: Floats | None = None
    adequacy: Adequacy | None = None
    ranking: Ranking | None = None
    exclusion: Exclusion | None = None
    alarm_causes: list[Band] = field(default_factory=list)  # over all the alarms of a monitoring run
    alarm_profile: Floats | None = None


@dataclass(frozen=True)
class Results:
    settings: Settings  # with every default filled in
    dataset: Dataset
    prepared: Prepared
    outcome: Outcome

    @property
    def lead(self) -> Fit:
        return self.outcome.fits[0]

    @property
    def is_monitoring(self) -> bool:
        return self.settings.model is not None

    @property
    def n(self) -> int:
        return self.dataset.matrix_n or self.prepared.values.n

    @property
    def variables(self) -> list[str]:
        return self.lead.model.variables

    @property
    def findings(self) -> list[Finding]:
        found = self.dataset.findings + self.prepared.selection.findings + self.outcome.findings
        return sorted(found, key=lambda finding: finding.severity != "warning")

    @property
    def set_aside(self) -> list[SetAside]:
        return self.dataset.set_aside + self.prepared.selection.set_aside

    @property
    def rows(self) -> dict[str, int]:
        return account_of_rows(self.dataset, self.prepared.selection)

    @cached_property
    def sample_names(self) -> pl.Series:
        return self.prepared.selection.kept(self.dataset.samples)

    @cached_property
    def groups(self) -> dict[str, pl.Series]:
        return {name: self.prepared.selection.kept(cells) for name, cells in self.dataset.groups.items()}

    @cached_property
    def filled_cells(self) -> Ints:
        """Row and column, in the analysed table, of each cell that was a gap."""
        return self.prepared.selection.filled_in_table()

    @cached_property
    def filled_values(self) -> Floats:
        """Half the minimum as the file would hold it; an imputed value after the transforms, which come first."""
        model, (rows, columns) = self.lead.model, self.filled_cells.T
        gappy, rows = np.unique(rows, return_inverse=True)

        def pick(block: Floats, span: slice) -> Floats:
            if self.is_monitoring:  # where the projection fills the gaps
                block = np.where(np.isnan(block), model.scaled(block.copy()) * model.scale + model.mean, block)
            cells = slice(*np.searchsorted(rows, [span.start, span.stop]))
            return np.asarray(block[rows[cells] - span.start, columns[cells]])

        values: Floats = np.concatenate(list(self.prepared.values.with_rows(gappy).map(pick)))
        if model.transforms.half_minima is None:
            return values
        halves = model.transforms.half_minima[model.columns][columns]
        return np.where(np.isnan(halves), values, halves)

    @cached_property
    def missing_cells(self) -> Ints:
        """How many gaps each analysed sample had; empty when none had any."""
        selection = self.prepared.selection
        rows = selection.filled[:, 0]
        return np.bincount(selection.in_table(rows), minlength=self.n if len(rows) else 0)

    @property
    def axis(self) -> Floats | None:
        return None if self.dataset.axis is None else self.dataset.axis[self.prepared.selection.columns]

    @property
    def correlation(self) -> Floats | None:
        return None if self.outcome.covariance is None else correlation_of(self.outcome.covariance)

    def names(self, rows: Ints) -> list[str]:
        return self.prepared.selection.sample_names(self.dataset, rows)
