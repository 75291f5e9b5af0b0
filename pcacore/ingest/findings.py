"""What the reading of a file notices."""

from dataclasses import dataclass

from pcacore.support.findings import Finding, Named


@dataclass(frozen=True, kw_only=True)
class Doubt(Finding):
    """The table was read as it stands, but its author may have meant something else."""

    @property
    def code(self) -> str:
        """One code for all doubts."""
        return "reading_in_doubt"


@dataclass(frozen=True, kw_only=True)
class RepeatedColumns(Finding):
    """Columns that share a name."""

    kind = "repeated_columns"
    names: list[str]


@dataclass(frozen=True, kw_only=True)
class RepeatedSamples(Named, Finding):
    """Samples that share a name."""

    kind = "repeated_samples"


@dataclass(frozen=True, kw_only=True)
class HiddenSamples(Named, Finding):
    """Samples that a workbook hides."""

    kind = "hidden_samples"


@dataclass(frozen=True, kw_only=True)
class HiddenVariables(Named, Finding):
    """Variables that a workbook hides."""

    kind = "hidden_variables"


@dataclass(frozen=True, kw_only=True)
class SimilarLabels(Finding):
    """One group under several spellings."""

    kind = "similar_labels"
    group: str
    spellings: list[list[str]]


@dataclass(frozen=True, kw_only=True)
class NoHeader(Doubt):
    """A first row that may be a header or a sample."""

    kind = "no_header"
    row: int


@dataclass(frozen=True, kw_only=True)
class ShortHeader(Doubt):
    """A header that lacks one cell, at one end or the other."""

    kind = "short_header"
    name: str


@dataclass(frozen=True, kw_only=True)
class NoHeading(Doubt):
    """Variables without a heading."""

    kind = "no_heading"
    names: list[str]


@dataclass(frozen=True, kw_only=True)
class YearColumn(Doubt):
    """Years among the measurements."""

    kind = "year"
    name: str


@dataclass(frozen=True, kw_only=True)
class CountingColumn(Doubt):
    """A column that is taken for a serial number."""

    kind = "counting"
    name: str


@dataclass(frozen=True, kw_only=True)
class Quantities(Doubt):
    """Numbers that are written with their units."""

    kind = "quantities"
    name: str
    example: str


@dataclass(frozen=True, kw_only=True)
class UnprovenTotal(Doubt):
    """A column that is only named like a total."""

    kind = "unproven_total"
    name: str


@dataclass(frozen=True, kw_only=True)
class UnprovenScore(Doubt):
    """A column that is only named like a saved score."""

    kind = "unproven_score"
    name: str


@dataclass(frozen=True, kw_only=True)
class DesignCode(Doubt):
    """Variables that run like the codes of a design."""

    kind = "design_code"
    names: list[str]
    groups: list[str]  # with them


@dataclass(frozen=True, kw_only=True)
class SeveralTotals(Doubt):
    """So many totals that other columns may be subtotals."""

    kind = "several_totals"
    names: list[str]


@dataclass(frozen=True, kw_only=True)
class SummaryInside(Doubt):
    """A summary row that may part two tables."""

    kind = "summary_inside"
    names: list[str]


@dataclass(frozen=True, kw_only=True)
class UnprovenTotalRow(Doubt):
    """Rows that are only named like summaries."""

    kind = "unproven_total_row"
    names: list[str]


@dataclass(frozen=True, kw_only=True)
class UnlikeSamples(Doubt):
    """Columns of a turned table that may describe its variables."""

    kind = "unlike_samples"
    names: list[str]
