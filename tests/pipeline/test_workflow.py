"""The real workflow, through `snakemake` and `pcacore`."""

import gc
import os
import re
import shutil
import signal
import subprocess
import time
import weakref
from pathlib import Path

import numpy as np
import pytest
from helpers import BIN, DATA, ROOT, Project, factor_table, load_csv, load_json, need

from pcacore import UserError
from pcacore.core import parallel
from pcacore.core.blocks import Matrix
from pcacore.pipeline import inputs, intermediates, rules
from pcacore.pipeline.keys import STEPS
from pcacore.support import files, progress
from pcacore.support.label_file import Labels

TABLE = factor_table(14, 4)


def steps_run(output):
    return re.findall(r"rule (ingest|preprocess|eigen|export|report|publish):", output)


def test_the_rule_graph_is_the_chain(project):
    project.analysis("a", TABLE)
    graph = project.snakemake("--rulegraph")
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", graph)}
    assert edges >= set(zip(STEPS, [*STEPS[1:], "all"], strict=True)) and len(names) == 7
    assert steps_run(project.snakemake("--dry-run")) == list(STEPS)
    assert not (project / "reports").exists()


@pytest.mark.slow
def test_only_something_new_is_published(project):
    project.analysis("a", TABLE)
    assert "a: published v001" in project.snakemake()
    first = files.stamps(project / "reports/a/v001")
    assert "Nothing to be done" in project.snakemake()
    assert "nothing new since v001" in project.snakemake("--forceall")

    project.analysis("a", title="Another title")
    assert {"publish"} <= set(steps_run(project.snakemake())) <= {"export", "report", "publish"}
    assert (project / "reports/a/v002/input/a.csv").read_bytes() == (project / "a.csv").read_bytes()

    before = (project / "a.csv").stat()
    (project / "a.csv").write_text(TABLE.to_csv().replace("S3", "S0"), "utf-8", newline="")
    os.utime(project / "a.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "published v003" in project.snakemake()
    project.analysis("a", TABLE)
    assert "published v004" in project.snakemake()

    for folder in ("work", ".snakemake"):
        shutil.rmtree(project / folder)
    assert "nothing new since v004" in project.snakemake()
    assert files.stamps(project / "reports/a/v001") == first
    assert files.IS_WINDOWS or (project / "reports/a/latest").resolve().name == "v004"
    assert len((project / "reports/a/log.jsonl").read_text("utf-8").splitlines()) == 7
    files.remove(project / "reports")
    assert "published v001" in project.snakemake()


@pytest.mark.slow
def test_a_change_of_template_is_new(project, tmp_path):
    shutil.copytree(ROOT / "pcacore", tmp_path / "code/pcacore")
    shutil.copytree(ROOT / "workflow", tmp_path / "code/pcacore/workflow", dirs_exist_ok=True)
    project.analysis("a", TABLE)
    project.snakemake(PYTHONPATH=str(tmp_path / "code"))
    with (tmp_path / "code/pcacore/report/templates/page.css").open("a") as style:
        style.write("/* new */")
    project.snakemake(PYTHONPATH=str(tmp_path / "code"))
    assert load_json(project / "reports/a/v002/manifest.json")["causes"] == ["software"]


def test_bad_analyses_fail_alone(project):
    project.analysis("好的 {one}", TABLE)
    project.analysis("absent")
    project.analysis("typo", TABLE, scalling="center")
    project.analysis("short", TABLE[:2])
    for output in (project.snakemake(status=1), project.pcacore("run", status=2)):
        for message in ("no file absent.csv", "typo.yaml, line 2", "needs 3 samples", "好的 {one}/v001/report.html"):
            assert message in output
    assert [path.parent.name for path in (project / "reports").glob("*/v0*")] == ["好的 {one}"]
    assert (project / "reports/typo/log.jsonl").read_text("utf-8").count('"failed"') == 2
    index = (project / "reports/index.html").read_text("utf-8")
    assert index.count("The last run failed") == 2 * 3 and "%7Bone%7D/v001/report.html" in index


@pytest.mark.slow
def test_choosing_analyses_and_defaults(project):
    for name in "abc":
        project.analysis(name, TABLE)
    (project / "config/config.yaml").write_text("defaults: {author: no}\n")
    (project / "other.yaml").write_text("analyses: [config/analyses/b.yaml]\n")
    project.snakemake("--config", "analyses=config/analyses/a.yaml")
    project.snakemake("--configfile", "other.yaml")
    assert [project.versions(name) for name in "abc"] == [["v001"], ["v001"], []]
    assert load_json(project / "reports/b/v001/manifest.json")["author"] == "no"


@pytest.mark.slow
def test_run_on_a_table_writes_its_analysis_once(project):
    shutil.copy(DATA / "wine.csv", project.folder)
    assert "3 components carry 66.5%" in project.pcacore("run", "wine.csv")
    project.pcacore("run", project / "wine.csv", "--reason", "For: Word", "--export", "xlsx,all_tables")
    text = (project / "config/analyses/wine.yaml").read_text("utf-8")
    assert "# scaling:" in text and "For: Word" in text and (project / "reports/wine/v002/tables.xlsx").exists()
    (project / "b").mkdir()
    shutil.copy(DATA / "wine.csv", project / "b")
    assert "--model reports/wine/v002" in project.pcacore("run", "b/wine.csv")
    assert sorted(path.name for path in (project / "config/analyses").iterdir()) == ["wine-2.yaml", "wine.yaml"]
    assert "no file nope.csv" in project.pcacore("run", "nope.csv", status=2)


@pytest.mark.slow
def test_numbered_columns_suggest_a_model_only_if_they_are_as_many(project):
    for name, width in (("a", 4), ("b", 9), ("c", 4)):
        factor_table(20, width, seed=ord(name)).to_csv(project / f"{name}.csv", header=False, index=False)
    outputs = [project.pcacore("run", f"{name}.csv") for name in "abc"]
    assert ["--model reports/a/v001" in output for output in outputs] == [False, False, True]


def test_init_overwrites_nothing_and_inspect_writes_nothing(project):
    (project / "Snakefile").write_text("mine")
    assert "Kept Snakefile" in project.pcacore("init")
    before = files.stamps(project.folder)
    output = project.pcacore("inspect", "data/week12.csv")
    assert "12 samples, 8 variables" in output and 'separator: ","' in output
    assert files.stamps(project.folder) == before and (project / "Snakefile").read_text("utf-8") == "mine"


@pytest.mark.slow
def test_as_a_module_of_a_workflow_that_makes_the_table(project):
    TABLE.to_csv(project / "raw.txt")
    project.analysis("made")
    shutil.copytree(ROOT / "profiles", project / "profiles")
    example = re.search(r"```snakemake\n(.*?)```", (ROOT / "docs/workflow.md").read_text("utf-8"), re.DOTALL)[1]
    (project / "Snakefile").write_text(example, "utf-8", newline="")
    project.snakemake()
    TABLE[1:].to_csv(project / "raw.txt")
    project.snakemake()
    assert [load_json(project / f"reports/made/{v}/results.json")["data"]["samples"] for v in ("v001", "v002")] == [
        14,
        13,
    ]


@pytest.mark.slow
def test_results_do_not_depend_on_folder_zone_locale_or_cores(project, tmp_path):
    other, table = Project(tmp_path / "other"), factor_table(30_000, 40)
    for place in (project, other):
        place.analysis("a", table)
    project.snakemake("--cores", 1, TZ="Asia/Shanghai", LC_ALL="zh_CN.UTF-8", OPENBLAS_NUM_THREADS="1")
    other.snakemake(TZ="UTC", LC_ALL="C", PYTHONHASHSEED="7")
    sums = [(place / "reports/a/v001/SHA256SUMS").read_text("utf-8").splitlines() for place in (project, other)]
    assert sorted(line[66:] for line in set(sums[0]) - set(sums[1])) in (
        ["manifest.json", "report.html"],
        ["manifest.json"],
        [],
    )


@pytest.mark.slow
def test_damaged_work_is_rebuilt_not_published(project):
    project.analysis("a", TABLE)
    project.snakemake()
    for title, name in enumerate(["ingest/values.bin", "eigen/arrays.npy", "eigen/record.json"], 2):
        path = project / "work/a" / name
        before = path.stat()
        path.write_bytes(path.read_bytes()[:-8] + b"12345678")
        if not files.IS_WINDOWS:  # which keeps no change time
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        project.analysis("a", title=str(title))
        assert "eigen" in steps_run(project.snakemake())
    assert len({(project / f"reports/a/v00{n}/autoscale/scores.csv").read_bytes() for n in range(1, 5)}) == 1


def test_a_damaged_latest_version_is_reported_not_repaired(project):
    path = project.publish("a", TABLE) / "results.json"
    path.chmod(0o644)
    path.write_text("{}")
    assert "results.json was changed" in project.pcacore("run", status=1)
    assert "previous version is damaged" in project.pcacore("run", "a.csv", "--reason", "v001 is damaged")
    assert path.read_text("utf-8") == "{}" and project.versions("a") == ["v001", "v002"]


@pytest.mark.parametrize("moment", ["copying", "analysing"])
def test_an_input_that_changes_during_a_run(project, monkeypatch, moment):
    def meddling(function):
        return lambda *arguments: (function(*arguments), TABLE[1:].to_csv(project / "a.csv"))[0]

    if moment == "copying":
        monkeypatch.setattr(inputs, "archive", meddling(inputs.archive))
        with pytest.raises(UserError, match="changed during the run"):
            project.publish("a", TABLE)
        assert not project.versions("a")
    else:
        monkeypatch.setattr(rules, "eigen", meddling(rules.eigen))
        version = project.publish("a", TABLE)
        assert (version / "input/a.csv").read_bytes().decode() == TABLE.to_csv()
        assert "Recomputed" in project.pcacore("verify", version, "--recompute")


@pytest.mark.slow
def test_a_table_in_eight_parts_gives_the_single_files_results(project):
    table = factor_table(24_000, 50)
    for part in range(8):
        table[part * 3000 : (part + 1) * 3000].to_csv(project / f"part{part * 3}.csv")
    whole, parts = project.publish("whole", table), project.publish("parts", data="part*.csv")
    assert load_csv(parts / "autoscale/scores.csv").equals(load_csv(whole / "autoscale/scores.csv"))
    assert len(list(parts.glob("input/*"))) == 8
    assert not (whole / "autoscale/preprocessed.csv").exists() and (whole / "correlation.csv").exists()


def test_all_tables_writes_the_large_ones_too(project):
    version = project.publish("a", factor_table(20, 510), export=["all_tables"], scaling="center")
    assert load_csv(version / "correlation.csv").shape == (510, 510)
    assert not (project.publish("a", scaling="center") / "correlation.csv").exists()


def test_options_change_only_their_own_lines(project):
    TABLE.rename(index={"S5": "+5"}).to_csv(project / "a.csv")
    before = "data: a.csv  # mine\nexport:\n  - xlsx\n\n# why\nexclude: {+5: TRUE}\ncomponents: 2\n"
    files.write_whole(path := project / "config/analyses/a.yaml", before)
    project.pcacore("run", "a.csv", "--export", "none")
    assert path.read_text("utf-8") == (after := before.replace("export:\n  - xlsx\n", "export: [none]\n"))
    assert "would change the model" in project.pcacore("run", path, "--model", "reports/a/v001", status=2)
    assert "a-2: published v001" in project.pcacore("run", "a.csv", "--model", "reports/a/latest")
    assert path.read_text("utf-8") == after


def test_a_long_step_shows_its_progress(monkeypatch, capsys):
    monkeypatch.setattr(progress, "INTERVAL_SECONDS", -1)
    with parallel.job(2, progress.Progress("a, eigen").reached):
        for _ in range(2):
            Matrix.of(np.ones((20_000, 50))).sum(lambda block, _span: block[0])
    assert capsys.readouterr().err.splitlines()[1:3] == ["a, eigen: pass 1, 100%", "a, eigen: pass 2, 50%"]


@pytest.mark.slow
def test_a_newcomers_slips_are_named_and_leave_nothing_behind(project):
    factor_table(12, 3).to_csv(project / "my table.csv")
    assert '"my table.csv"' in project.pcacore("run", "my", "table.csv", status=2)
    project.pcacore("run", "my table.csv", "--export", "xlsx")
    assert 'replaces `export: ["xlsx"]`' in project.pcacore("run", "my table.csv", "--export", "all_tables")
    assert "such as reports/my table/v002" in project.pcacore("diff", "v1", "v2", status=2)
    before = files.listed(project.folder)
    for folder, arguments in (("reports", []), ("config/analyses", ["my table.yaml"])):
        assert "inside a project" in Project(project / folder).pcacore("run", *arguments, status=2)
    assert files.listed(project.folder) == before


def test_an_analysis_that_never_published_does_not_verify(project):
    project.analysis("a", factor_table(2, 3))
    project.pcacore("run", status=2)
    assert "no published version" in project.pcacore("verify", "reports/a", status=2)


def test_a_version_is_renamed_before_it_is_made_read_only(project, monkeypatch):
    def rename_as_macos_does(source, target, rename=os.rename):
        if not os.stat(source).st_mode & 0o200:  # noqa: PTH116
            raise PermissionError(source)
        rename(source, target)

    need(not files.IS_WINDOWS, "read-only folders")
    monkeypatch.setattr(os, "rename", rename_as_macos_does)
    assert not project.publish("a", TABLE).stat().st_mode & 0o222


def test_on_windows_a_rename_waits_until_a_scanner_lets_go(project, monkeypatch):
    refused = set()

    def refusing_once(rename):
        def patched(source, target):
            if target not in refused and Path(target).name in ("v001", "record.json", "results.json"):
                refused.add(target)
                raise PermissionError(source)
            rename(source, target)

        return patched

    monkeypatch.setattr(files, "IS_WINDOWS", True)
    for name in ("rename", "replace"):
        monkeypatch.setattr(os, name, refusing_once(getattr(os, name)))
    assert project.publish("a", TABLE).name == "v001" and len(refused) == 8


def test_piped_output_is_utf8_whatever_the_code_page(project):
    project.analysis("水质", TABLE)
    assert "水质" in project.pcacore("run", PYTHONIOENCODING="cp1252")
    assert "水质" in project.snakemake(PYTHONIOENCODING="cp1252")


@pytest.mark.slow
def test_a_namesake_does_not_continue_a_retired_tables_history(project):
    for folder, table in (("a", TABLE), ("b", TABLE * 2)):
        (project / folder).mkdir()
        table.to_csv(project / folder / "data.csv")
    project.pcacore("run", "a/data.csv")
    (project / "config/analyses/data.yaml").unlink()
    assert "data-2: published v001" in project.pcacore("run", "b/data.csv")
    assert "data: nothing new since v001" in project.pcacore("run", "./a/data.csv")


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_ctrl_c_is_no_fault(project):
    project.analysis("a", factor_table(20_000, 20), export=["xlsx"])
    run = subprocess.Popen([BIN / "pcacore", "run"], cwd=project.folder, stderr=subprocess.PIPE, text=True)
    while not (project / "work/a/ingest").exists() and run.poll() is None:
        time.sleep(0.01)
    run.send_signal(signal.SIGINT)
    said = [line for line in run.communicate()[1].splitlines() if line and not line.endswith("%")]  # but for progress
    assert said == ["Interrupted. Published versions are unharmed."]
    assert run.returncode == 130 and not project.versions("a")


def test_what_a_step_hands_over_is_freed_at_once(tmp_path):
    gc.disable()  # as good as in a run
    try:
        saved = Labels.blank(3)
        intermediates.save(saved, tmp_path)
        references = weakref.ref(saved), weakref.ref(intermediates.load(Labels, tmp_path))
        del saved
        assert [reference() for reference in references] == [None, None]
    finally:
        gc.enable()
