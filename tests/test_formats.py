"""What each format declares is believed, and what is no table is refused."""

import pytest
from helpers import factor_table, printed_settings, read

from pcacore import UserError
from pcacore.ingest.formats import text as text_format

TABLE = factor_table(12, 4).round(2)


@pytest.mark.parametrize(
    ("encoding", "headings", "language"),
    [
        ("cp1252", "Cu (µg/g),Zn µg/L,T (°C),m²", "en"),
        ("cp1252", "Año,Región,Température,Fläche", "en"),
        ("cp1251", "масса,рост,возраст,пульс", "en"),
        ("gbk", "铜,锌,铅,镉", "zh"),
        ("utf-8", "苝,芘,䓛,菲", "zh"),
        ("utf-8", "温度,湿度,気圧,風速", "en"),
        ("utf-8", "重さ,温度,湿度,糖度", "en"),
        ("utf-16-le", "铜,锌,铅,镉", "zh"),
    ],
)
def test_headings_in_many_encodings(tmp_path, encoding, headings, language):
    TABLE.set_axis(headings.split(","), axis=1).to_csv(path := tmp_path / "table.csv", encoding=encoding)
    dataset = read(path)
    assert (dataset.variables, dataset.language) == (headings.split(","), language)


def test_an_encoding_that_shows_only_far_down_is_offered(tmp_path, monkeypatch):
    monkeypatch.setattr(text_format, "HEAD_BYTES", 2000)
    factor_table(900, 4).rename(index={"S800": "Müller"}).to_csv(path := tmp_path / "table.csv", encoding="cp1252")
    with pytest.raises(UserError, match="not utf-8 text throughout") as question:
        read(path)
    assert read(path, **printed_settings(str(question.value))).samples[800] == "Müller"


ROWS = [", ".join(map(str, row)) for row in TABLE.to_numpy()]


@pytest.mark.parametrize(
    "lines",
    [
        ["##TITLE=a spectrum", "##JCAMP-DX=4.24", "##XYDATA=(X++(Y..Y))", *ROWS, "##END="],
        [f"##$PARAMETER{number}= 1, {row}" for number, row in enumerate(ROWS)],
        ["[Method]", *(f"Step {number}=0, {row}" for number, row in enumerate(ROWS))],
        ['{"rows": [', *(f"[0, {row}, 1]," for row in ROWS), "]}"],
        ['<?xml version="1.0"?>', *(f"<row>0, {row}, 1</row>" for row in ROWS)],
    ],
    ids=lambda lines: lines[0][:10],
)
def test_text_that_is_no_table_is_refused(tmp_path, lines):
    (path := tmp_path / "table.txt").write_text("\n".join(lines) + "\n")
    with pytest.raises(UserError, match=r"not a table|no table in a known format"):
        read(path)
