import os

import pytest
from helpers import Project
from hypothesis import settings

from pcacore.support import files

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")
os.environ["POLARS_WARN_UNSTABLE"] = "1"
os.environ["LC_ALL"] = "C.UTF-8"


@pytest.fixture
def project(tmp_path):
    yield Project(tmp_path / "项目 folder")
    files.remove(tmp_path / "项目 folder")
