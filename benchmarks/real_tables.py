"""How the limits and the warnings behave on the real tables of `benchmarks.corpus`."""

from collections import Counter

import numpy as np

from benchmarks import corpus
from benchmarks.harness import header, row
from benchmarks.simulation import fit
from pcacore.core.arrays import Floats
from pcacore.core.blocks import Matrix
from pcacore.core.centred import CentredTable
from pcacore.core.count.cross_validation import approximate_q2
from pcacore.core.decomposition import Decomposition
from pcacore.core.model import OUTLIER
from pcacore.preprocess.codes import CODES
from pcacore.support.errors import UserError

FEWEST_ROWS = 600
# The question is what the statistics make of the tables as they are.
AS_THEY_ARE = {"read": {"keep_values": CODES.tolist(), "samples_in": "rows"}}


def complete_tables(share: float = 1.0) -> list[Floats]:
    tables = (corpus.measurements(table).to_numpy(float) for _name, table in corpus.tables(share))
    return [values[np.isfinite(values).all(axis=1)] for values in tables]


def alarm_rates(tables: list[Floats], fitted: int, seed: int = 0) -> Floats:
    """For each long table, shuffled: the percent of its other rows beyond T², beyond Q, and called outliers."""
    rates = []
    for number, values in enumerate(values for values in tables if len(values) >= FEWEST_ROWS):
        reference, others = np.split(np.random.default_rng([seed, number]).permutation(values), [fitted])
        results = fit(reference, **AS_THEY_ARE)
        model = results.model
        seen = model.project(others[:, results.prepared.selection.columns])
        beyond = [seen.t2 > (model.new_limits.t2 or np.inf), seen.q > (model.new_limits.q or np.inf)]
        rates.append(100 * np.mean([*beyond, model.classify_new(seen.t2, seen.q) == OUTLIER], axis=1))
    return np.array(rates)


def finding_shares(tables: list[Floats]) -> dict[tuple[str, str], float]:
    """By code and severity, in percent of the tables that can be fitted. The code "any" stands for any warning."""
    counts, fitted = Counter[tuple[str, str]](), 0
    for values in (values for values in tables if len(values) >= 12):
        try:
            findings = fit(values, **AS_THEY_ARE).findings
        except UserError:
            continue
        fitted += 1
        counts.update({(finding.code, str(finding.severity)) for finding in findings})
        counts["any", "warning"] += any(finding.severity == "warning" for finding in findings)
    return {key: 100 * count / fitted for key, count in counts.most_common()}


def q2_difference(values: Floats) -> float:
    """Between the cross-validated Q² and the approximation that large tables get."""
    decomposition = Decomposition(CentredTable.of(Matrix.of(values[:, values.std(axis=0) > 0])), "kaiser", seed=0)
    found = decomposition.subspace("autoscale")
    exact, approximate = (q2[: found.k][-1] for q2 in (decomposition.q2(found), approximate_q2(found, len(values))))
    return float(abs(max(exact, 0) - max(approximate, 0)))


def main() -> None:
    tables = complete_tables()
    header("Fitted rows", "Tables", "Limit", "Mean, %", "Tables with 2-9%", "Worst, %", "`outlier`, %")
    for fitted in (300, 30):
        rates = alarm_rates(tables, fitted)
        for name, own in zip(("T²", "Q"), rates.T, strict=False):
            within = f"{np.mean((own >= 2) & (own <= 9)):.0%}"
            row(fitted, len(rates), name, float(own.mean()), within, float(own.max()), float(rates[:, 2].mean()))
    differences = [q2_difference(np.asarray(table, dtype=float)) for table in tables if len(table) >= 600]
    print("\nQ², approximate against exact: median, 90%, worst", np.percentile(differences, [50, 90, 100]).round(3))
    shares = finding_shares(tables)
    header("Finding", "Warning, % of tables", "Note, %")
    for code in dict.fromkeys(code for code, _severity in shares):
        row(code, shares.get((code, "warning"), 0.0), shares.get((code, "info"), 0.0))


if __name__ == "__main__":
    main()
