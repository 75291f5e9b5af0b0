"""A table in large parts, each of which Snakemake reads in a job of its own."""

import os
import re

import pandas as pd
import pytest
from helpers import Project, factor_table, load_csv, load_json, writable_copy

from pcacore.audit.verify import verify
from pcacore.support import files
from pcacore.versions.diff import compare
from pcacore.versions.version import Version

pytestmark = pytest.mark.slow

ROWS = 5000
TABLE = factor_table(4 * ROWS, 56)


def write_parts(project, *numbers, table=TABLE):
    for number in numbers:
        table[number * ROWS : (number + 1) * ROWS].to_csv(project / f"part{number}.csv")


def parts_read(output):
    return len(re.findall(r"^(?:local)?rule read_part:", output, re.MULTILINE))


def problems(path):
    return [problem for verdict in verify(path, True, None, ()) for problem in verdict.problems]


def test_parts_give_the_numbers_of_one_file_and_only_what_changed_is_read_again(project, tmp_path):
    write_parts(project, 0, 1, 2)
    project.analysis("a", data="part*.csv", scaling="autoscale")
    assert parts_read(project.snakemake()) == 3
    assert not list((project / "work/a/ingest").glob("*.bin")), "the parts are only put together"
    whole = Project(tmp_path / "whole").publish("a", TABLE[: 3 * ROWS], scaling="autoscale")
    first, second, third = (project / f"reports/a/v00{number}" for number in (1, 2, 3))
    for name in ("autoscale/scores.csv", "autoscale/loadings.csv", "causes.csv"):
        pd.testing.assert_frame_equal(load_csv(first / name), load_csv(whole / name), rtol=1e-9, atol=1e-9)

    write_parts(project, 3)
    assert parts_read(project.snakemake()) == 1
    assert (second / "input/part1.csv").samefile(first / "input/part1.csv")
    changes = Version.verified(second).manifest.changes
    assert changes == compare(Version.verified(first), Version.verified(second)) and changes.data.samples_added.count

    next((project / "work/a/parts").glob("*/values*.bin")).write_bytes(b"damaged")
    (project / "part3.csv").unlink()
    write_parts(project, 1, table=TABLE + 1)
    assert parts_read(project.snakemake()) in (1, 2)
    assert len(list((project / "work/a/parts").glob("*/"))) == 3 and not problems(third)
    alone = writable_copy(second, tmp_path / "alone")
    files.remove(project / "reports")
    assert not problems(alone)


def test_a_large_input_that_was_damaged_under_its_old_date_is_not_shared_with_the_next_version(project):
    archived = project.publish("a", TABLE[:ROWS], scaling="autoscale") / "input/a.csv"
    was = archived.stat()
    archived.chmod(0o644)
    archived.write_bytes(archived.read_bytes().replace(b"S17,", b"S71,"))
    os.utime(archived, ns=(was.st_atime_ns, was.st_mtime_ns))
    second = project.publish("a", scaling="center")
    assert not (second / "input/a.csv").samefile(archived)
    assert Version.verified(second).manifest.causes == ["damage"]


@pytest.mark.parametrize("more", [{}, {"exclude": {"S3": "spilt"}}])
def test_the_alarms_of_added_parts_are_those_that_a_whole_comparison_finds(project, more):
    project.publish("model", TABLE[:500], scaling="autoscale")
    write_parts(project, 0, 2)
    settings = {"data": "part*.csv", "model": "reports/model", **more}
    first = Version.verified(project.publish("new", **settings))
    write_parts(project, 1, 3)
    second = Version.verified(project.publish("new", **settings))
    assert second.manifest.changes == compare(first, second)
    assert second.manifest.changes.effect.added_and_flagged.count > ROWS / 10


def test_monitored_parts_follow_their_model(project):
    project.publish("model", TABLE[:500], scaling="autoscale")
    write_parts(project, 0, 1)
    project.analysis("new", data="part*.csv", model="reports/model")
    assert parts_read(project.snakemake()) == 2
    project.analysis("model", TABLE[:500].iloc[:, ::-1], scaling="autoscale")
    assert parts_read(project.snakemake()) == 2
    versions = [load_csv(project / f"reports/new/{name}/autoscale/scores.csv") for name in ("v001", "v002")]
    pd.testing.assert_frame_equal(*versions, rtol=1e-6, atol=1e-8)


@pytest.mark.parametrize("fault", ["text", "role"])
def test_what_only_a_later_part_shows_is_still_found(project, fault):
    table = TABLE[: 2 * ROWS].assign(total=TABLE.sum(axis=1).round(4)).astype({"m3_": object})
    table.loc["S9000", "m3_" if fault == "text" else "total"] = "oops" if fault == "text" else 1.0
    write_parts(project, 0, 1, table=table)
    project.analysis("a", data="part*.csv", scaling="autoscale")
    output = project.pcacore("run", status=2 if fault == "text" else 0)
    if fault == "text":
        assert output.count("part1.csv: cell E4002") == 1 and "If it means a missing value" in output
    else:
        assert "total" in load_json(project / "reports/a/v001/results.json")["data"]["variables"]
