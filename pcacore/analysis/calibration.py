"""Gives a fitted model its limits."""

from dataclasses import replace

import numpy as np

from pcacore.analysis.decompose import Decomposition
from pcacore.analysis.samples import Projected
from pcacore.arrays import Floats
from pcacore.diagnostics import limits, serial
from pcacore.diagnostics.checks import Check
from pcacore.diagnostics.held_out import held_out_distances
from pcacore.model.model import Limits, Model


def with_limits(work: Decomposition, model: Model, seen: Projected) -> tuple[Model, list[Check]]:
    """Also the check that no limit rejects far more than alpha of the rows that set it."""
    n, k, chosen, alphas = model.n, model.k, work.settings.limits, (model.alpha, limits.OUTLIER_ALPHA)
    discarded = np.append(model.eigenvalues[k:], work.spectrum(model.scaling).following or 0)
    has_q = n >= limits.FEWEST_FOR_Q and discarded.any()
    t2_from_rows = chosen.t2 == "auto" and n >= limits.FEWEST_FOR_HELD_OUT_T2 and k < n - 1
    q_from_rows = has_q and chosen.q != "jackson_mudholkar"
    held_t2, held_q = seen.t2, seen.q
    if t2_from_rows or q_from_rows:
        held_t2, held_q = held_out_distances(work.table, model, seen.scores, work.settings.seed)

    def t2_limit(alpha: float) -> float | None:
        return _from_rows(held_t2, seen.t2, alpha) if t2_from_rows else limits.t2_new(n, k, alpha)

    def q_limit(alpha: float) -> float | None:
        if not q_from_rows:
            return limits.q_jackson_mudholkar(discarded, alpha) if has_q else None
        return limits.box_limit(held_q, alpha) if chosen.q == "box" else _from_rows(held_q, seen.q, alpha)

    usual, gross = (Limits(t2_limit(alpha), q_limit(alpha)) for alpha in alphas)
    gross = Limits(gross.t2 and max(gross.t2, usual.t2 or 0), gross.q and max(gross.q, usual.q or 0))
    own = Limits(limits.t2_fitted(n, k, model.alpha), limits.box_limit(seen.q, model.alpha) if q_from_rows else usual.q)
    pairs = [(held_t2, usual.t2), (seen.t2, usual.t2)] if t2_from_rows else []
    pairs += [(held_q, usual.q), (seen.q, own.q)] if q_from_rows else []
    shares = [float(np.mean(values > limit)) for values, limit in pairs if limit is not None]
    checks = [Check("limits", max(shares), limits.most_rejected(model.alpha) + 2 / n)] if shares else []
    times = serial.correlation_times(seen.scores.with_columns(np.arange(k)), seen.t2, seen.q)
    return replace(model, limits=own, new_limits=usual, new_outlier_limits=gross, correlation_times=times), checks


def _from_rows(held_out: Floats, own: Floats, alpha: float) -> float | None:
    """Where components nearly tie, the folds may retain others than the model does, and understate its distances."""
    limit = limits.quantile_limit(held_out, alpha)
    return limit and max(limit, float(np.quantile(own, 1 - alpha, method="lower")))
