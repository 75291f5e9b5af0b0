"""The saved results that the page's script shows, with its words. Arrays travel as base64 floats."""

import base64
import json
from typing import Any

import numpy as np
import polars as pl

from pcacore.core.arrays import Floats, Ints, at_random, largest
from pcacore.core.diagnostics.causes import Band
from pcacore.core.model import Limits
from pcacore.eigen.results import Monitoring, SampleAnalysis
from pcacore.report.figures import classes
from pcacore.report.figures.canvas import BLUE, PALETTE
from pcacore.report.figures.samples import sampled_note
from pcacore.report.figures.scores import first_view
from pcacore.support.i18n import _
from pcacore.wording import terms

MOST_SAMPLES = 50_000
SAMPLED, WORST = 20_000, 2000  # beyond that
MOST_CELLS = 1_100_000  # of scores and values, beyond which the values are left out
CELLS_FOR_EACH = 30  # that a sample may have in any case
MOST_SCORES = 300_000  # cells of scores and loadings, beyond which unretained components are left out
MOST_COMPONENTS = 20
SHADES = 7
Packed = dict[str, list[str]]


def explorer_data(results: SampleAnalysis) -> str:
    """JSON that is safe within a script element."""
    model, samples, look = results.model, results.samples, results.settings.plot
    rows = _held_rows(results)
    view = first_view(results, look)
    time = results.time
    is_monitoring = isinstance(results, Monitoring)
    components = _components(results, rows, max(view.pair) + 1)
    has_values = len(components) <= _room_beside_values(results, rows)
    data = {
        "words": _words(len(rows), results.n),
        "names": results.names(rows),
        "status": _packed(samples.status[rows], "<u1"),
        "t2": _packed(samples.t2[rows]),
        "q": _packed(samples.q[rows]),
        "limits": _rounded(samples.limits),
        "outerLimits": _rounded(model.new_outlier_limits) if is_monitoring else {},
        "components": components,
        "cloud": [_packed(_steadied(column)) for column in model.cloud.T] if is_monitoring else [],
        "groups": _groups(results, rows),
        "numbers": [[name, _packed(results.numbers(name, rows), "<f8")] for name in results.dataset.supplementary],
        "variables": results.variables,
        "axis": None if results.axis is None else _packed(results.axis, "<f8"),
        "mean": _packed(model.mean),
        "band": [_packed(edge) for edge in model.usual_band],
        "values": _values(results, rows) if has_values else None,
        "causes": _causes(results, rows),
        "sequence": {
            "title": time.name if time else _("Sample, in input order"),
            "isClock": bool(time and time.is_clock),
            "values": _packed(time.values[rows] if time else rows + 1, "<f8" if time else "<u4"),
        },
        "onset": results.onset.name if isinstance(results, Monitoring) and results.onset else None,
        "start": {
            "view": "q" if is_monitoring else "scores",
            "pair": view.pair,
            "colour": view.colour,
            "isByStatus": view.is_by_status,
        },
        "mostShapes": len(classes.MARKERS),
        "plot": look.model_dump(exclude_defaults=True),
        "excluded": list(results.settings.exclude.items()),
        "colours": {
            "plain": BLUE,
            "curves": PALETTE,
            "status": classes.STATUS_COLOURS,
            "none": classes.NO_VALUE,
            "ramp": classes.ramp(SHADES),
        },
    }
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def _held_rows(results: SampleAnalysis) -> Ints:
    samples = results.samples
    if results.n <= MOST_SAMPLES:
        return np.arange(results.n)
    flagged = np.flatnonzero(samples.status)
    worst = flagged[largest(samples.distances.excess(samples.limits, flagged), WORST)]
    return np.union1d(at_random(results.n, SAMPLED, results.settings.seed), np.append(worst, samples.flagged))


def _room_beside_values(results: SampleAnalysis, rows: Ints) -> int:
    """For how many components."""
    return max(CELLS_FOR_EACH, MOST_CELLS // len(rows)) - len(results.variables)


def _components(results: SampleAnalysis, rows: Ints, fewest: int) -> list[dict[str, Any]]:
    space = results.samples.shown
    affordable = MOST_SCORES // (len(rows) + len(results.variables))
    beside_values = _room_beside_values(results, rows)
    if beside_values >= space.retained:
        affordable = min(affordable, beside_values)
    count = max(2, fewest, min(MOST_COMPONENTS, space.scores.p, max(affordable, min(space.retained, 10))))
    scores, loadings = (
        np.pad(columns[:, :count], ((0, 0), (0, 1)))
        for columns in (space.scores.with_rows(rows).read(), space.loadings)
    )
    return [
        {
            "name": space.name(index),
            "title": terms.axis_title(space.prefix, space.percent, index),
            "scores": _packed(_steadied(scores[:, index])),
            "loadings": _packed(_steadied(loadings[:, index])),
        }
        for index in range(count)
    ]


def _groups(results: SampleAnalysis, rows: Ints) -> list[dict[str, Any]]:
    classed = {name: classes.by_name(results, name, rows, results.settings.plot) for name in results.groups}
    return [
        {"name": name, "labels": own.labels, "colours": own.colours, "codes": _packed(own.codes, "<u2")}
        for name, own in classed.items()
    ]


def _values(results: SampleAnalysis, rows: Ints) -> Packed:
    """Row after row. A cell that was not measured stays a gap."""
    values = results.prepared.values.with_rows(rows).read()
    values[results.prepared.selection.were_gaps(rows)] = np.nan
    return _packed(values)


def _causes(results: SampleAnalysis, rows: Ints) -> dict[str, Any]:
    causes = results.samples.causes.filter(pl.col("row").is_in(rows))
    bands = causes.select("constant", "first", "last", "peak").iter_rows()
    return {
        "rows": _packed(np.searchsorted(rows, causes["row"]), "<u4"),
        "names": [constant or terms.band(Band(*band), results.variables) for constant, *band in bands],
        **{name: _packed(causes[name].to_numpy()) for name in ("value", "expected", "share")},
    }


def _packed(values: Any, kind: str = "<f4") -> Packed:
    """Its type and its bytes. Values beyond single precision's range get double."""
    sizes = np.abs(values[values != 0]) if kind == "<f4" else np.empty(0)
    if (sizes > 1e38).any() or ((sizes < 1e-30).all() and len(sizes)):
        kind = "<f8"
    return {"packed": [kind, base64.b64encode(np.ascontiguousarray(values, dtype=kind).tobytes()).decode()]}


def _steadied(values: Floats) -> Floats:
    """Rounded to seven digits of the largest, so that another machine's rounding noise gives the same page."""
    step = 2.0 ** (np.frexp(np.abs(values).max())[1] - 24)
    return np.asarray(np.round(values / step) * step + 0.0)


def _rounded(limits: Limits) -> dict[str, float | None]:
    """To seven digits, for the same reason."""
    return {name: limit and float(f"{limit:.7g}") for name, limit in vars(limits).items()}


def _words(held: int, total: int) -> dict[str, Any]:
    return {
        "sampled": sampled_note(held, total),
        "statuses": classes.by_status(np.empty(0, dtype=int)).labels,
        "status": _("Status"),
        "none": _("None"),
        "blank": _("no value"),
        "groups": _("Groups"),
        "supplementary": _("Supplementary variables"),
        "variables": _("Variables"),
        "sample": _("Sample"),
        "variable": _("Variable"),
        "value": _("Value"),
        "expected": _("Expected"),
        "share": _("Share (%)"),
        "mean": _("Mean"),
        "band": _("Usual band"),
        "loading": _("Loading"),
        "position": _("Position in the spectrum"),
        "model": _("model's samples"),
        "causes": _("What makes it unusual"),
        "noValues": _("The table is too large for its values to be in this page."),
        "noMatch": _("Nothing has that name."),
        "reason": _("Give the reason"),
        "range": _("{low} to {high}", low="{low}", high="{high}"),
    }
