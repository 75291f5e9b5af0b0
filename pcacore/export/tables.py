"""Every exported table, as a header and a way to get any run of its rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from pcacore.core.arrays import Floats
from pcacore.core.model import STATUSES
from pcacore.eigen.results import MOST_TABLE_CELLS, Fit, Results, Samples
from pcacore.wording.terms import components

ColumnValues = pl.Series | np.ndarray  # a two-dimensional array stands for several columns
PIECE_CELLS = 400_000
ALWAYS_WRITTEN = ("eigenvalues", "eigenvectors", "loadings", "contributions", "scores", "ranking")


@dataclass(frozen=True)
class ResultTable:
    path: str  # within a version, without the suffix
    header: list[str]
    height: int
    columns: Callable[[slice], Sequence[ColumnValues]]

    def spans(self) -> Iterator[slice]:
        step = max(16, PIECE_CELLS // len(self.header))
        return (slice(start, min(start + step, self.height)) for start in range(0, self.height, step))

    def frame(self, span: slice) -> pl.DataFrame:
        """Its columns go by position, because a user's variable may be called "sample" or "PC1"."""
        series = [
            part if isinstance(part, pl.Series) else pl.Series(part, nan_to_null=True)
            for column in self.columns(span)
            for part in (
                np.ascontiguousarray(column.T) if isinstance(column, np.ndarray) and column.ndim == 2 else [column]
            )
        ]
        return pl.DataFrame([column.alias(str(index)) for index, column in enumerate(series)])


def written_tables(results: Results) -> list[ResultTable]:
    return [
        table
        for table in all_tables(results)
        if "all_tables" in results.settings.export
        or table.path.rpartition("/")[2] in ALWAYS_WRITTEN
        or table.height * (1 if table.path == "filled_cells" else len(table.header) - 1) <= MOST_TABLE_CELLS
    ]


def all_tables(results: Results) -> Iterator[ResultTable]:
    variables = pl.Series(results.variables)
    for fit in results.outcome.fits:
        yield from _model_tables(fit, variables)
        if fit.samples:
            yield from _sample_tables(results, fit, fit.samples)
    for name, matrix in (("covariance", results.outcome.covariance), ("correlation", results.correlation)):
        if matrix is not None and (name == "correlation" or results.dataset.matrix_kind != "correlation"):
            yield _of_arrays(name, ["variable", *results.variables], variables, matrix)
    if ranking := results.outcome.ranking:
        header = ["sample", "score", "rank", "rank_low", "rank_high"]
        yield _of_arrays(
            "ranking", header, results.sample_names, ranking.score, ranking.rank, ranking.rank_low, ranking.rank_high
        )
    if len(cells := results.filled_cells):
        names = results.sample_names.gather(cells[:, 0]), variables.gather(cells[:, 1])
        yield _of_arrays("filled_cells", ["sample", "variable", "value"], *names, results.filled_values)


def reconstruction(fit: Fit, rows: Floats, first_scores: Floats) -> tuple[Floats, Floats]:
    """Samples in the model's units, and what the first component alone rebuilds of them."""
    return fit.model.scaled(rows), np.outer(first_scores, fit.model.eigenvectors[:, 0])


def _of_arrays(path: str, header: list[str], *columns: ColumnValues) -> ResultTable:
    return ResultTable(path, header, len(columns[0]), lambda span: [column[span] for column in columns])


def _model_tables(fit: Fit, variables: pl.Series) -> Iterator[ResultTable]:
    model, folder = fit.model, fit.model.scaling
    header = ["component", "eigenvalue", "percent", "cumulative_percent"]
    names = pl.Series(components(len(model.eigenvalues)))
    yield _of_arrays(f"{folder}/eigenvalues", header, names, model.eigenvalues, model.percent, np.cumsum(model.percent))
    by_variable = {
        "eigenvectors": model.eigenvectors,
        "loadings": model.loadings,
        "contributions": 100 * model.eigenvectors**2,
        "score_coefficients": model.score_coefficients,
    }
    for name, values in by_variable.items():
        yield _of_arrays(f"{folder}/{name}", ["variable", *components(values.shape[1])], variables, values)
    yield _of_arrays(f"{folder}/communalities", ["variable", "communality"], variables, model.communalities(model.k))
    if fit.rotation is not None:
        header = ["variable", *components(model.k, "RC")]
        for name, values in (
            ("rotated_loadings", model.loadings),
            ("rotated_score_coefficients", model.score_coefficients),
        ):
            yield _of_arrays(f"{folder}/{name}", header, variables, values[:, : model.k] @ fit.rotation)


def _sample_tables(results: Results, fit: Fit, samples: Samples) -> Iterator[ResultTable]:
    model, values, names = fit.model, results.prepared.values, results.sample_names
    headings, spread = components(samples.scores.p), np.sqrt(model.eigenvalues[: samples.scores.p])

    def table(name: str, header: list[str], columns: Callable[[slice], Sequence[ColumnValues]]) -> ResultTable:
        return ResultTable(
            f"{model.scaling}/{name}", ["sample", *header], len(names), lambda span: [names[span], *columns(span)]
        )

    extras = {
        f"{name} (group)" if name in ("T2", "Q", "status") else name: cells for name, cells in results.groups.items()
    }
    if results.is_monitoring and len(results.missing_cells):
        extras["missing_cells"] = pl.Series(results.missing_cells)

    def scores(span: slice) -> list[ColumnValues]:
        status = pl.Series(STATUSES, dtype=pl.Enum(STATUSES)).gather(samples.status[span])
        return [
            samples.scores.read(span),
            samples.t2[span],
            samples.q[span],
            status,
            *(c[span] for c in extras.values()),
        ]

    def rebuilt(span: slice) -> list[ColumnValues]:
        first = samples.scores.read(span)[:, 0]
        return [first, np.stack(reconstruction(fit, values.read(span), first), axis=2).reshape(len(first), -1)]

    yield table("scores", [*headings, "T2", "Q", "status", *extras], scores)
    yield table("standardized_scores", headings, lambda span: [samples.scores.read(span) / spread])
    yield table("preprocessed", model.variables, lambda span: [model.scaled(values.read(span))])
    yield table(
        "reconstruction_pc1", ["PC1", *(h for name in model.variables for h in (name, f"{name} (PC1)"))], rebuilt
    )
    if (rotation := fit.rotation) is not None:
        turned = rotation / spread[: model.k, None]
        yield table(
            "rotated_scores", components(model.k, "RC"), lambda span: [samples.scores.read(span)[:, : model.k] @ turned]
        )
    if samples.supplementary:
        correlations = np.array(list(samples.supplementary.values()))
        yield _of_arrays(
            f"{model.scaling}/supplementary",
            ["variable", *headings],
            pl.Series(list(samples.supplementary)),
            correlations,
        )
    if groupings := samples.groups:
        yield _of_arrays(
            f"{model.scaling}/group_centroids",
            ["group", "level", "samples", *headings],
            pl.Series([name for name, grouping in groupings.items() for _ in grouping.levels], dtype=pl.String),
            pl.Series([level for grouping in groupings.values() for level in grouping.levels], dtype=pl.String),
            np.concatenate([grouping.counts for grouping in groupings.values()]),
            np.vstack([grouping.centroids for grouping in groupings.values()]),
        )
        effects = np.array([grouping.eta_squared for grouping in groupings.values()])
        yield _of_arrays(
            f"{model.scaling}/group_eta_squared", ["group", *headings], pl.Series(list(groupings)), effects
        )
