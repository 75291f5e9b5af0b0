"""What preprocessing notices."""

from dataclasses import dataclass
from typing import Literal

from pcacore.support.findings import Finding, Named


@dataclass(frozen=True, kw_only=True)
class DroppedSamples(Named, Finding):
    """Samples that are left out for their gaps."""

    kind = "dropped_samples"
    total: int
    variables: Named | None = None  # with the gaps; None if the samples have no values at all
    at_random: bool = False


@dataclass(frozen=True, kw_only=True)
class DroppedVariables(Named, Finding):
    """Variables that are left out for their gaps."""

    kind = "dropped_variables"
    total: int
    at_random: bool


@dataclass(frozen=True, kw_only=True)
class FilledCells(Finding):
    """Gaps that were filled in."""

    kind = "filled_cells"
    how: str
    count: int
    total: int
    variables: Named
    non_detects: bool = False  # whether some gaps were cells such as <0.5


@dataclass(frozen=True, kw_only=True)
class NotMissingAtRandom(Named, Finding):
    """Variables whose gaps follow a pattern."""

    kind = "not_missing_at_random"
    pattern: Literal["below_limit", "weak_signal", "group"]
    group: str = ""


@dataclass(frozen=True, kw_only=True)
class ConstantsUnchecked(Named, Finding):
    """Constants of the model that the new samples lack."""

    kind = "constants_unchecked"


@dataclass(frozen=True, kw_only=True)
class IncompleteSamples(Named, Finding):
    """New samples that are judged on the cells they have."""

    kind = "incomplete_samples"


@dataclass(frozen=True, kw_only=True)
class MostlyBelowLimit(Named, Finding):
    """Variables that most samples have too little of to measure."""

    kind = "mostly_below_limit"
    is_stated: bool  # by cells such as <0.5
