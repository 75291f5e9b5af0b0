"""Figures, notes and captions stay true when a table is large, cut or unusual."""

import numpy as np
import pytest
from helpers import factor_table, fit, monitor

from pcacore.core.diagnostics.groups import ellipse
from pcacore.report.blocks import Figure, Table, Text
from pcacore.report.figures import samples
from pcacore.report.figures.samples import Drawn
from pcacore.report.figures.scores import ScorePlot, first_view
from pcacore.report.sections import build_report

TABLE = factor_table(30_000, 6)
COLUMNS = {"variables": list(TABLE.columns)}


def first_plot(results):
    look = results.settings.plot
    return ScorePlot(Drawn(results, results.samples), first_view(results, look), look)


def captions(results):
    report = build_report(results)
    blocks = [report.lead_figure, *(block for section in report.sections for block in section.blocks)]
    return {block.name: block.caption for block in blocks if isinstance(block, Figure)}


def test_outliers_that_are_drawn_beside_the_sample_do_not_stretch_its_ellipses(monkeypatch):
    monkeypatch.setattr(samples, "MOST_DRAWN", 3000)
    table = TABLE.copy()
    table.iloc[::101] += 7 * table.std().to_numpy() * np.resize([1, 1, -1, -1], len(table[::101]))[:, None]
    results = fit(table.assign(lot=np.resize(["a", "b"], len(table))), scaling="autoscale", columns=COLUMNS)
    of_all = ellipse(results.samples.scores.read()[::2, :2], 0.95)
    assert np.ptp(first_plot(results).outlines[0], axis=0) == pytest.approx(np.ptp(of_all, axis=0), rel=0.15)


def test_every_figure_of_a_sample_of_the_rows_says_so():
    fitted = fit(TABLE, scaling="autoscale")
    for results, names in (
        (fitted, ["scores_autoscale", "biplot", "distances"]),
        (monitor(fitted, TABLE), ["scores_autoscale", "control_charts", "trend_1"]),
    ):
        written = captions(results)
        assert all("of 30,000: a seeded sample" in written[name] for name in names)


def test_a_grouping_called_status_is_not_taken_for_the_alarms():
    table = TABLE[:200].assign(status=np.resize(["released", "held"], 200))
    new = first_plot(monitor(fit(TABLE[200:400], scaling="autoscale"), table))
    assert new.colours.labels == ["ok", "extreme", "outlier"]
    table.iloc[5, 0] = 1e4
    own = first_plot(fit(table, scaling="autoscale", columns=COLUMNS))
    assert own.colours.labels == ["released", "held"] and own.rings_outliers


def test_tables_that_leave_out_retained_components_say_so():
    report = build_report(fit(factor_table(80, 16), scaling="autoscale", components=14, rotation="varimax"))
    notes = {
        block.caption: block.note for section in report.sections for block in section.blocks if isinstance(block, Table)
    }
    for caption in ("Loadings (component matrix)", "Score coefficients", "Transformation matrix", "Rotated scores"):
        assert "Showing 12 of 14 components." in notes[caption]


def test_the_methods_name_no_limit_that_the_model_lacks():
    report = build_report(monitor(fit(TABLE[:40], scaling="autoscale", components=6), TABLE[40:60]))
    text = " ".join(block.text for block in report.sections[-1].blocks if isinstance(block, Text))
    assert "The T² limit came from" in text and " Q" not in text
