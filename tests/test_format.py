"""What a release has published must open whole in every later one."""

import pytest
from helpers import ROOT, Project

import pcacore

REPORTS = ROOT / "tests/fixtures/format1"


def test_it_verifies_and_recomputes():
    assert Project(REPORTS).pcacore("verify", ".", "--recompute").count("Recomputed") == 3


def test_it_loads_and_projects():
    fitted, judged = pcacore.load(REPORTS / "line1/latest"), pcacore.load(REPORTS / "week12/v001")
    assert (fitted.components, len(fitted.scores), judged.scores.loc["B069", "status"]) == (2, 59, "outlier")
    again = fitted.project(REPORTS / "week12/v001/input/week12.csv")
    assert again["Q"].tolist() == pytest.approx(judged.scores["Q"].tolist())


def test_it_diffs():
    project = Project(REPORTS)
    assert "Samples analysed: 60 → 59." in project.pcacore("diff", "line1/v001", "line1/v002")
    assert "Model: none → line1/v002." in project.pcacore("diff", "line1/v002", "week12/v001")
