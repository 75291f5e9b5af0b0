"""results.json: the answer and the figures that a script may want."""

from typing import Any, Literal

from pydantic import Field

from pcacore import FORMAT
from pcacore.core.model import STATUSES, Limits, Status
from pcacore.core.scaling import Scaling
from pcacore.core.solvers import Solver
from pcacore.eigen.results import Analysis, Fit, SampleAnalysis, TableFit
from pcacore.export.json import FloatArray, Published
from pcacore.support.findings import MOST_NAMED, Severity
from pcacore.wording import findings, reading, terms
from pcacore.wording.answer import summarise


class SetAsideRecord(Published):
    """A row, column or sheet that is left out."""

    kind: str
    name: str
    reason: str


class DataRecord(Published):
    """What was read, and what of it is analysed."""

    reading: dict[str, dict[str, Any]] = Field(description="For each file, as `read` settings.")
    rows: dict[str, int] = Field({}, description="What became of the input's rows. The rest sum to `total`.")
    id_column: str | None
    samples_read: int
    variables_read: list[str]
    samples: int
    variables: list[str]
    set_aside: list[SetAsideRecord]


class FlaggedRecord(Published):
    """A sample that stands out, and the variables behind that."""

    sample: str
    status: Status
    by: Literal["t2", "q", "constant"]
    variables: list[str]


class ModelSummary(Published):
    """One scaling's model, and what it says of the samples."""

    eigenvalues: FloatArray
    total_variance: float
    components: int
    limits: Limits
    solver: Solver | None = Field(description="Null in a monitoring run.")
    rules: dict[str, int | None] = Field(description="The count that each rule would retain.")
    status_counts: dict[Status, int] = {}
    flagged: list[FlaggedRecord] = Field([], description="The worst first.")


class BartlettRecord(Published):
    """Bartlett's test of sphericity."""

    chi2: float
    df: int
    p: float


class AdequacyRecord(Published):
    """Whether the variables share enough to be summarised."""

    kmo: float | None
    kmo_by_variable: FloatArray
    bartlett: BartlettRecord


class RankingRecord(Published):
    """The weights of the composite score."""

    component_weights: FloatArray
    net_weights: FloatArray = Field(description="On each scaled variable.")
    directions: FloatArray = Field(description="-1 where lower is better.")
    flips: FloatArray = Field(description="The share of resamples in which each component turns round.")


class ExclusionRecord(Published):
    """The excluded samples' distances, and the leading model had they been kept."""

    t2: FloatArray
    q: FloatArray
    n: int | None
    k: int
    percent: list[float]
    angles: list[float]


class PermanovaRecord(Published):
    """The share of the leading model's scaled table that lies between a grouping's levels."""

    r2: float | None
    f: float | None
    p: float


class FindingRecord(Published):
    """A warning or a note."""

    code: str
    severity: Severity
    text: str


class CheckRecord(Published):
    """A numerical check."""

    name: str
    error: float
    tolerance: float
    passed: bool


class ResultsFile(Published):
    """The results of one analysis."""

    format: int
    answer: list[str]
    data: DataRecord
    models: dict[Scaling, ModelSummary] = Field(description="The leading one first.")
    noise_thresholds: FloatArray | None = Field(description="Of parallel analysis, for autoscaled eigenvalues.")
    q2: FloatArray | None = Field(None, description="Of the leading model: for one component, for two, and so on.")
    groups: dict[str, PermanovaRecord] = {}
    adequacy: AdequacyRecord | None
    ranking: RankingRecord | None
    with_excluded: ExclusionRecord | None
    findings: list[FindingRecord]
    checks: list[CheckRecord]


def results_bytes(analysis: Analysis) -> bytes:
    """The analysis as results.json."""
    scree = analysis.scree if isinstance(analysis, Fit) else None
    adequacy = analysis.adequacy if isinstance(analysis, Fit) else None
    fit = analysis if isinstance(analysis, TableFit) else None
    ranking, exclusion = (fit.ranking, fit.exclusion) if fit else (None, None)
    return ResultsFile(
        format=FORMAT,
        answer=summarise(analysis).answer,
        data=_data(analysis),
        models={model.scaling: _model_summary(analysis, index) for index, model in enumerate(analysis.models)},
        noise_thresholds=scree and scree.thresholds,
        q2=fit.q2 if fit else None,
        groups={name: PermanovaRecord.of(test) for name, test in fit.permanova.items()} if fit else {},
        adequacy=adequacy and AdequacyRecord.of(adequacy, bartlett=BartlettRecord.of(adequacy)),
        ranking=ranking and RankingRecord.of(ranking),
        with_excluded=exclusion and ExclusionRecord.of(exclusion),
        findings=[FindingRecord.of(finding, text=findings.describe(finding)) for finding in analysis.findings],
        checks=[CheckRecord.of(check) for check in analysis.checks],
    ).as_bytes()


def _data(analysis: Analysis) -> DataRecord:
    dataset = analysis.dataset
    set_aside = []
    for aside in analysis.set_aside:
        shared = None if "reasons" in aside.values else reading.reason(aside, "")
        set_aside += [
            SetAsideRecord(kind=aside.kind, name=name, reason=shared or reading.reason(aside, name))
            for name in aside.names
        ]
    return DataRecord(
        reading={part.file: part.reading for part in dataset.parts},
        rows=analysis.rows,
        id_column=dataset.id_column,
        samples_read=dataset.samples_read,
        variables_read=dataset.variables,
        samples=analysis.n,
        variables=analysis.variables,
        set_aside=set_aside,
    )


def _model_summary(analysis: Analysis, index: int) -> ModelSummary:
    model = analysis.models[index]
    solution = analysis.solutions[index] if isinstance(analysis, Fit) else None
    summary = ModelSummary(
        eigenvalues=model.eigenvalues,
        total_variance=model.total_variance,
        components=model.k,
        limits=model.limits,
        solver=solution and solution.solver,
        rules=solution.counts_by_rule if solution else {},
    )
    if not isinstance(analysis, SampleAnalysis):
        return summary
    samples = analysis.by_scaling[index]
    rows = samples.flagged[:MOST_NAMED]
    flagged = [
        FlaggedRecord(
            sample=name,
            status=STATUSES[status],
            by=explanation.by,
            variables=[terms.cause(cause, model.variables) for cause in explanation.causes],
        )
        for name, status, explanation in zip(
            analysis.names(rows), samples.status[rows], samples.explanations, strict=False
        )
    ]
    counts = dict(zip(STATUSES, samples.status_counts, strict=True))
    return summary.model_copy(update={"limits": samples.limits, "status_counts": counts, "flagged": flagged})
