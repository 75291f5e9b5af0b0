"""Numbers and labels that may not mean what they seem to."""

import numpy as np
import pandas as pd
import pytest
from helpers import factor_table, fit, found, monitor, printed_settings, read

from pcacore import UserError
from pcacore.ingest.formats import text as text_format

RANDOM = np.random.default_rng(0)
TABLE = factor_table(40, 4)
RATINGS = pd.DataFrame(RANDOM.integers(1, 6, (40, 4)), TABLE.index, TABLE.columns)


def with_cells(table, *values):
    table = table.astype(float)
    table.iloc[3 : 3 + len(values), 1] = values
    return table


@pytest.mark.parametrize(
    ("table", "codes"),
    [
        (TABLE, [9999, 9999]),
        (TABLE.abs() * 1000, [-999, -999]),
        (TABLE.astype(np.float32), np.float32([-999.9, -999.9])),
        (RATINGS, [-9, -9, -8]),
        (RATINGS, [9, 9]),
        (RATINGS, [99, 99, 98]),
    ],
)
def test_a_repeated_far_off_code_stops_the_run(table, codes):
    with pytest.raises(UserError, match="far from the other values: in m1_") as question:
        fit(table := with_cells(table, *codes))
    missing, measured = map(printed_settings, str(question.value).split(", add ")[1:])
    assert (fit(table, **missing).n, fit(table, **measured).n) == (40 - len(codes), 40)


def test_values_that_only_resemble_a_code_pass():
    for table in (with_cells(TABLE, -999), with_cells(TABLE * 0 + RANDOM.uniform(60, 95, (40, 4)), 99, 99)):
        assert fit(table).n == 40
    counts = RANDOM.negative_binomial(0.3, 0.3 / (0.3 + RANDOM.lognormal(1, 2, 3000)), (12, 3000))
    assert fit(counts, scaling="center", components=1).n == 12


def test_new_samples_are_asked_about_a_code_unless_the_model_knows_it():
    new = with_cells(TABLE, -999, -999)
    with pytest.raises(UserError, match="-999 occurs 2 times"):
        monitor(fit(TABLE), new)
    assert monitor(fit(TABLE, read={"keep_values": -999}), new).samples.status[3] == 2


@pytest.mark.parametrize(("late", "meant"), [("1.131", 1131), ("1,131", 1.131), ("1,5", 1.5)])
def test_a_mark_that_first_appears_far_down_is_asked_about(tmp_path, monkeypatch, late, meant):
    monkeypatch.setattr(text_format, "HEAD_BYTES", 2000)
    table = pd.DataFrame(RANDOM.integers(500, 999, (900, 3)), columns=list("abc")).astype(str)
    table.iloc[800, 1] = late
    table.to_csv(path := tmp_path / "table.csv", sep=";", index=False)
    with pytest.raises(UserError, match="may group thousands") as question:
        read(path)
    assert read(path, **printed_settings(str(question.value).split(", add ")[1])).values.read()[800, 1] == meant


def test_three_decimals_throughout_are_decimals(tmp_path):
    with_cells(TABLE.abs() + 1, 30).to_csv(path := tmp_path / "table.csv", sep=";", float_format="%.3f")
    assert read(path).values.read()[3, 1] == 30


@pytest.mark.parametrize(
    ("code", "doubted"),
    [
        (np.repeat([10, 20, 40, 80], 10), True),
        ([1, 2, 3, 4] * 10, True),
        ([0] * 25 + [1] * 15, True),
        ([1, 3, 2, 2] * 10, False),
    ],
)
def test_design_codes_are_doubted(code, doubted):
    assert bool(read(TABLE.assign(dose=code)).findings) == doubted


@pytest.mark.parametrize("other", ["café au lait", "Café  au lait", "Cafe\u0301 au lait", "Ｃafé au lait"])
def test_one_label_in_two_spellings_is_warned_of(other):
    dataset = read(TABLE.assign(drink=["Café au lait", "tea"] * 19 + [other, "tea"]))
    assert found(dataset, "similar_labels").spellings == [["Café au lait", other]]


def test_one_column_or_cell_with_the_other_mark(tmp_path):
    TABLE.assign(count=["2.282", "941", "1.003", "877"] * 10).to_csv(path := tmp_path / "table.csv", sep=";")
    with pytest.raises(UserError, match=r"count holds 2\.282 beside 941"):
        read(path)
    TABLE.assign(pH=["7.08"] * 39 + ["7,125"]).to_csv(path, sep=";")
    with pytest.raises(UserError, match=r"cell F41.*wrong kind"):
        read(path)
