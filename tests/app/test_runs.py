"""How far a run has come, which the page asks while Snakemake is changing the files."""

import os
from types import SimpleNamespace

import pytest

from pcacore.app.runs import Run


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_a_log_that_vanishes_as_it_is_looked_at_is_a_step_not_yet_done(tmp_path):
    for step in ("ingest", "preprocess", "report"):
        (tmp_path / f"{step}.log").touch()
    os.utime(tmp_path / "report.log", (0, 0))
    (tmp_path / "publish.log").symlink_to("gone")
    assert Run(SimpleNamespace(root=tmp_path), None, started=1000).steps_done == 2
