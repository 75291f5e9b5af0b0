"""results.json and model.json."""

from dataclasses import asdict, fields
from typing import Any

import numpy as np
from pydantic_core import from_json, to_json

from pcacore import FORMAT
from pcacore.core.model import OUTLIER, STATUSES, HeldOutliers, Limits, Model
from pcacore.core.transforms.chain import Step, Transforms
from pcacore.eigen.results import Fit, Results
from pcacore.support.findings import MOST_NAMED
from pcacore.wording import findings, reading, terms
from pcacore.wording.answer import summarise

_LIMITS = ("limits", "new_limits", "new_outlier_limits")


def json_bytes(content: object, indent: int | None = 1) -> bytes:
    """Strict JSON: null stands for NaN."""
    return to_json(content, indent=indent, inf_nan_mode="null", fallback=lambda array: array.tolist()) + b"\n"


def results_document(results: Results) -> dict[str, Any]:
    dataset, outcome = results.dataset, results.outcome
    adequacy = outcome.adequacy and {
        "kmo": outcome.adequacy.kmo,
        "kmo_by_variable": outcome.adequacy.kmo_by_variable,
        "bartlett": {"chi2": outcome.adequacy.chi2, "df": outcome.adequacy.df, "p": outcome.adequacy.p},
    }
    ranking = outcome.ranking and {
        name: getattr(outcome.ranking, name) for name in ("component_weights", "net_weights", "directions", "flips")
    }
    return {
        "format": FORMAT,
        "answer": summarise(results).answer,
        "data": {
            "reading": {part.file: part.reading for part in dataset.parts},
            "rows": results.rows,
            "id_column": dataset.id_column,
            "samples_read": dataset.matrix_n or dataset.values.n,
            "variables_read": dataset.variables,
            "samples": results.n,
            "variables": results.variables,
            "set_aside": [
                {"kind": aside.kind, "name": name, "reason": reason}
                for aside in results.set_aside
                for shared in [None if aside.code == "excluded" else reading.reason(aside, "")]
                for name in aside.names
                for reason in [shared or reading.reason(aside, name)]
            ],
        },
        "models": {fit.model.scaling: _model_summary(results, fit) for fit in outcome.fits},
        "noise_thresholds": outcome.noise,
        "adequacy": adequacy,
        "ranking": ranking,
        "with_excluded": outcome.exclusion and asdict(outcome.exclusion),
        "findings": [{"code": f.code, "severity": f.severity, "text": findings.describe(f)} for f in results.findings],
        "checks": [asdict(check) | {"passed": check.passed} for check in outcome.checks],
    }


def _model_summary(results: Results, fit: Fit) -> dict[str, Any]:
    model, samples = fit.model, fit.samples
    summary = {
        "eigenvalues": model.eigenvalues,
        "total_variance": model.total_variance,
        "components": model.k,
        "limits": asdict(samples.limits if samples else model.limits),
        "solver": fit.solver or None,
        "rules": fit.rules,
    }
    if samples is None:
        return summary
    flagged = zip(results.names(samples.flagged), samples.flagged, samples.explanations, strict=True)
    return summary | {
        "status_counts": dict(zip(STATUSES, np.bincount(samples.status, minlength=OUTLIER + 1).tolist(), strict=True)),
        "flagged": [
            {
                "sample": name,
                "status": STATUSES[samples.status[row]],
                "by": explanation.by,
                "variables": [
                    cause.constant or terms.band(cause.band, model.variables) for cause in explanation.causes
                ],
            }
            for name, row, explanation in flagged
        ][:MOST_NAMED],
    }


def model_bytes(model: Model) -> bytes:
    content = {field.name: getattr(model, field.name) for field in fields(model)}
    return json_bytes({"format": FORMAT, **content}, indent=None)


def read_model(data: bytes) -> Model:
    content = from_json(data)
    del content["format"]
    given = content["transforms"]
    steps = [
        Step(s["name"], s["options"], s["reference"] and np.array(s["reference"]), s.get("gaps", []))
        for s in given["steps"]
    ]
    halves = given["half_minima"] and np.array(given["half_minima"], dtype=np.float64)
    content["transforms"] = Transforms(given["inputs"], steps, np.array(given["typical"]), given["is_spectrum"], halves)
    content |= {name: Limits(**content[name]) for name in _LIMITS}
    content["outliers"] = content.get("outliers") and HeldOutliers(**content["outliers"])
    arrays = ("mean", "scale", "variances", "eigenvalues", "eigenvectors", "cloud", "correlation_times", "signs")
    return Model(**content | {name: np.array(content[name], dtype=np.float64) for name in arrays if name in content})
