"""Judging new samples by a published model."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import aligned, factor_table, fit, found, load_csv, load_json, monitor, reference, shared, writable_copy
from numpy.testing import assert_allclose

import pcacore
from pcacore import UserError
from pcacore.core.model import OUTLIER
from pcacore.eigen.findings import UnitChanged
from pcacore.support import files
from pcacore.support.errors import VerificationError
from pcacore.wording.answer import summarise
from pcacore.wording.findings import describe

EVERYTHING = factor_table(120, 8, factors=2) + 300
GOOD, NEW = EVERYTHING[:80], EVERYTHING[80:]


@pytest.fixture(scope="module")
def model():
    return fit(GOOD)


@pytest.mark.parametrize("transform", [[], ["log10", "msc"], [{"savgol": {"window": 5}}, "snv"]])
def test_the_fitted_samples_get_their_own_scores(project, transform):
    fitted = project.publish("fit", GOOD.assign(same=400.0), transform=transform)
    judged = project.publish("new", GOOD.assign(same=400.0, other=1.5).iloc[:, ::-1], model="reports/fit/latest")
    for scaling in ("autoscale", "center"):
        ours, theirs = (
            load_csv(version / scaling / "scores.csv").drop(columns="status") for version in (judged, fitted)
        )
        assert_allclose(ours, theirs, atol=1e-9)
        assert (judged / scaling / "model.json").read_bytes() == (fitted / scaling / "model.json").read_bytes()


def test_gasoline_matches_mdatools():
    theirs = reference("gasoline")[1]["mdatools"]["train_new"]
    fitted = fit(shared("reference/gasoline/train.csv"), components=4, scaling=["center", "autoscale", "pareto"])
    for ours in monitor(fitted, shared("reference/gasoline/new.csv")).by_scaling:
        new = theirs[ours.model.scaling]["new"]
        assert_allclose(aligned(ours.scores.read(), new["scores"]), new["scores"], atol=1e-8)
        assert_allclose([ours.t2[:], ours.q[:]], [new["T2"], new["Q"]], rtol=1e-8)


def tennessee_eastman(q, t2):
    fitted = fit(
        shared("reference/tep/train.csv"), scaling="autoscale", components=11, limits={"alpha": 0.01, "q": q, "t2": t2}
    )
    runs = [monitor(fitted, shared(f"reference/tep/{name}.csv")) for name in ("test_normal", "fault01", "fault04")]
    limits = fitted.model.new_limits
    alarms = [np.array([run.samples.t2[:] > limits.t2, run.samples.q[:] > limits.q]) for run in runs]
    return alarms[0].sum(axis=1).tolist(), [(~alarm[:, 160:]).sum(axis=1).tolist() for alarm in alarms[1:]], runs[2]


def test_tennessee_eastman_with_jackson_mudholkar():
    assert tennessee_eastman("jackson_mudholkar", "f")[:2] == ([16, 68], [[6, 2], [730, 3]])


def test_tennessee_eastman_with_the_default_limit():
    false_alarms, misses, fault4 = tennessee_eastman("auto", "auto")
    assert false_alarms[1] <= 25 and max(misses[0][1], misses[1][1]) <= 15
    assert summarise(fault4).answer[1].startswith("The 581 worst alarms point mainly to XMV10")


@pytest.mark.parametrize("width", [3, 6, 10])
@pytest.mark.slow
def test_a_narrow_band_is_flagged_and_located(width):
    spectra = pd.read_csv(shared("reference/gasoline/data.csv"), index_col=0).drop(columns="octane")
    band = 0.03 * np.exp(-0.5 * ((spectra.columns.astype(float).to_numpy() - 1300) / width) ** 2)
    located = 0
    for fold in range(6):
        fitted = fit(spectra.drop(spectra.index[fold::6]))
        for row in range(fold, 60, 6):
            answer = " ".join(summarise(monitor(fitted, spectra[row : row + 1] + band)).answer)
            bands = re.findall(r"(\d{4})–(\d{4})", answer)
            located += spectra.index[row] in answer and any(1270 < int(a) <= 1300 <= int(b) < 1330 for a, b in bands)
    assert located >= 48


def test_a_status_never_depends_on_the_other_rows(model):
    faulty = NEW.copy()
    faulty.iloc[3, 2] += 8 * GOOD.iloc[:, 2].std()
    together = monitor(model, faulty).samples.status
    assert together[3] == 2
    assert [monitor(model, faulty[row : row + 1]).samples.status[0] for row in range(12)] == together[:12].tolist()


def test_a_single_sample_in_a_file(model, tmp_path):
    NEW[:1].to_csv(tmp_path / "one.csv")
    assert monitor(model, tmp_path / "one.csv").sample_names.read().to_list() == ["S80"]


def test_a_missing_variable_is_named(model):
    with pytest.raises(UserError, match="m3_, which the table does not have"):
        monitor(model, NEW.drop(columns="m3_"))


def test_a_sample_with_gaps_is_projected_and_marked(project, model):
    gappy = NEW.copy()
    gappy.iloc[2, 1] = -999
    project.publish("fit", GOOD, read={"missing": ["-999"]})
    version = project.publish("new", gappy, model="reports/fit/v001")
    scores, whole = load_csv(version / "autoscale/scores.csv"), monitor(model, NEW).samples.scores.read()
    assert scores.missing_cells.tolist() == [0, 0, 1] + [0] * 37
    assert_allclose(scores.iloc[2, :2].astype(float), whole[2, :2], atol=0.5)
    assert "judged on the cells it has, which can hide a fault: S82" in (version / "report.html").read_text("utf-8")
    gappy.iloc[2, :6] = np.nan
    with pytest.raises(UserError, match="More than half.*S82"):
        monitor(model, gappy)


def test_a_wrong_unit_and_a_drift(model):
    assert not summarise(monitor(model, NEW)).warnings
    assert "m4_ averages" in describe(found(monitor(model, NEW.assign(m4_=NEW.m4_ * 1000)), "unit_suspect"))
    step = model.model.loadings[:, 0] * model.model.scale
    shifted = NEW + np.outer(np.arange(40) >= 25, 2 * step)
    drift = found(monitor(model, shifted), "drift")
    assert (drift.component, round(drift.size)) == (1, 2) and drift.count >= 12


def test_a_monitoring_version_stands_alone(project, tmp_path):
    fitted = project.publish("fit", GOOD)
    version = project.publish("new", NEW, model=str(project / "reports/fit/latest"))
    model = load_json(version / "manifest.json")["model"]
    assert model == {"analysis": "fit", "version": "v001", "digest": files.digest(fitted / "SHA256SUMS")}
    assert "model: reports/fit/v001" in (version / "config.yaml").read_text("utf-8")
    limits = load_json(version / "results.json")["models"]["autoscale"]["limits"]
    assert limits == load_json(fitted / "autoscale/model.json")["new_limits"]
    with pytest.raises(UserError, match="only judges samples"):
        project.publish("third", NEW, model="reports/new/v001")
    alone = writable_copy(version, tmp_path / "alone")
    (fitted / "autoscale/model.json").chmod(0o644)
    (fitted / "autoscale/model.json").write_text("{}")
    with pytest.raises(VerificationError, match="model.json was changed"):
        project.publish("new", model="reports/fit/v001")
    assert "Recomputed" in project.pcacore("verify", alone, "--recompute")
    assert_allclose(pcacore.load(alone).project(NEW)["Q"], pcacore.load(alone).scores["Q"])


@pytest.mark.slow
def test_the_weekly_routine(project):
    project.analysis("fit", GOOD)
    project.analysis("weeks", data="week*.csv", model="reports/fit/latest")
    NEW[:20].to_csv(project / "week9.csv")
    project.snakemake()
    later = NEW[20:].copy()
    later.iloc[4, 0] += 10 * GOOD.iloc[:, 0].std()
    later.to_csv(project / "week10.csv")
    output = project.snakemake()
    assert "weeks: published v002\n  20 samples were added since the last version." in output and "S104" in output
    assert list(load_csv(project / "reports/weeks/v002/autoscale/scores.csv").index) == list(NEW.index)
    assert "Recomputed" in project.pcacore("verify", "reports/weeks/latest", "--recompute")
    project.analysis("fit", components=3)
    project.snakemake()
    assert load_json(project / "reports/weeks/v003/manifest.json")["model"]["version"] == "v002"


def test_a_non_detect_means_what_it_meant_in_the_fit(project):
    gappy = GOOD.copy()
    gappy.iloc[5, 2] = np.nan
    fitted = project.publish("fit", gappy, missing="half_minimum", transform="log10")
    assert_allclose(pcacore.load(fitted).project(gappy)["Q"], pcacore.load(fitted).scores["Q"])


def test_a_model_without_limits_passes_nothing_in_silence():
    with pytest.raises(UserError, match="no limits"):
        monitor(fit(GOOD[:3], components=2), NEW)
    exact = GOOD.iloc[:, :2].assign(c=lambda table: table.m0_ + table.m1_)
    broken = exact[:4].assign(c=exact.c[:4] + np.array([0, 0, 5, 0]))
    assert found(monitor(fit(exact, components=2), broken), "unjudged_residuals").names == ["S2"]


def test_the_expected_value_leaves_the_wrong_cell_out(model):
    faulty = NEW[:1].copy()
    faulty.iloc[0, 2] *= 10
    (cause,) = monitor(model, faulty).samples.explanations[0].causes
    assert cause.band.peak == 2 and abs(cause.expected - NEW.iloc[0, 2]) < GOOD.iloc[:, 2].std()


def test_a_late_part_renames_no_sample(project):
    project.publish("fit", GOOD)
    for week in (1, 3, 2):
        NEW[4 * week : 4 * week + 4].to_csv(project / f"wk{week}.csv", index=False)
        version = project.publish("weeks", data="wk*.csv", model="reports/fit")
    data = load_json(version / "manifest.json")["changes"]["data"]
    assert data["samples_added"]["first"] == ["wk2:1", "wk2:2", "wk2:3", "wk2:4"] and not data["cells"]


def test_a_stated_unit_must_be_the_models(tmp_path):
    for name, table, unit in (("good", GOOD, "mg/L"), ("new", NEW, "µg/L")):
        header, _, body = table.to_csv().partition("\n")
        (tmp_path / name).write_text(f"{header}\n,{unit}{',mg/L' * 7}\n{body}")
    changed = found(monitor(fit(tmp_path / "good"), tmp_path / "new"), "unit_changed")
    assert changed == UnitChanged(name="m0_", now="µg/L", usual="mg/L")


@pytest.mark.parametrize("shape", [(40_000, 30), (400, 3000), (60, 20_000)])
def test_a_large_models_q_limit_suits_new_samples(shape):
    table = factor_table(shape[0] + 400, shape[1])
    model = fit(table[400:], scaling="autoscale", components=3).model
    assert 0.015 <= (model.project(table[:400].to_numpy(copy=True)).q > model.new_limits.q).mean() <= 0.1


def test_the_verdict_says_where_a_lasting_fault_begins():
    model, faulty = fit(GOOD, scaling="autoscale"), NEW.copy()
    faulty.iloc[25:, 2] += 8 * GOOD.iloc[:, 2].std()
    judged = monitor(model, faulty)
    first = np.flatnonzero(judged.samples.status == 0).max() + 1  # a chance alarm may come just before
    assert 23 <= first <= 25 and f"From {NEW.index[first]} on, 100% are out of limits" in summarise(judged).answer[0]
    assert "From" not in summarise(monitor(model, faulty.sample(frac=1, random_state=0))).answer[0]


def test_the_models_variables_choose_the_sheet(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "new.xlsx") as book:
        factor_table(9, 3).add_prefix("standard_").to_excel(book, sheet_name="Calibration")
        NEW.to_excel(book, sheet_name="Data")
    assert monitor(fit(GOOD), path).dataset.parts[0].reading["sheet"] == "Data"


def test_what_was_never_detected_is_remembered():
    model = fit(GOOD.assign(Hg="n.d."))
    judged = monitor(model, NEW[:3].assign(Hg=["n.d.", "0.4", "<0.1"]))
    assert list(judged.samples.status == 2) == [False, True, False]
    assert "Hg is 0.4, where the model's samples had none" in " ".join(summarise(judged).answer)
    assert list(judged.status_by("q", np.arange(3)) == 2) == [False, True, False]
    assert found(monitor(model, NEW), "constants_unchecked").names == ["Hg"]


def test_a_gap_in_a_new_sample_is_filled_within_its_sign():
    amounts = pd.DataFrame(
        np.linspace(0.1, 9, 40)[:, None] + [0, 5, 7] + factor_table(40, 3).to_numpy() % 0.3, columns=list("abc")
    )
    judged = monitor(
        fit(amounts, components=1), pd.DataFrame([[np.nan, 1.0, 3.0], [np.nan, 10, 12]], columns=list("abc"))
    )
    assert judged.filled_values == pytest.approx([0, 5], abs=0.2)


@pytest.mark.slow
def test_a_numbered_model_that_was_replaced_is_noticed(project):
    project.publish("line", GOOD)
    project.publish("week", NEW, model="reports/line/v001")
    files.remove(project / "reports/line")
    project.publish("line", GOOD[5:])
    assert "no longer the version that reports/week/v001 used" in project.pcacore("run", status=1)
    project.publish("week", model="reports/line/v001", reason="The model was fitted again")
    assert "line/v001 was replaced" in project.pcacore("diff", "reports/week/v001", "reports/week/v002")


@pytest.mark.parametrize(("cell", "remedy"), [("<0.5", "half"), ("n.d.", "zero")])
def test_an_analyte_that_has_vanished_is_not_judged_as_usual(cell, remedy):
    name = (GOOD.mean() / GOOD.std()).idxmax()
    new = NEW[:4].astype({name: str})
    new.loc[new.index[1], name] = cell
    model = fit(GOOD, scaling="autoscale")
    with pytest.raises(UserError, match=f"{name} are below a detection limit") as asked:
        monitor(model, new)
    assert asked.value.answers[0].changes == {"read": {"below_limit": remedy}}
    with pytest.raises(UserError, match="below a detection limit"):
        monitor(model, new.rename(columns={name: name.replace("m", "ｍ")}))
    assert monitor(model, new, read={"below_limit": remedy}).samples.status[1] == OUTLIER
    assert monitor(model, new, read={"below_limit": "missing"}).missing_cells.tolist() == [0, 1, 0, 0]
    assert monitor(fit(GOOD, scaling="autoscale", missing="half_minimum"), new).samples.status[1] == OUTLIER


def test_the_column_of_times_is_not_reported_as_unused():
    dates = [f"2024-05-{day:02}" for day in range(1, 13)]
    judged = monitor(fit(GOOD), NEW[:12].assign(Date=dates, other=np.sin(np.arange(12))))
    assert judged.time.name == "Date" and [aside.names for aside in judged.set_aside] == [["other"]]
