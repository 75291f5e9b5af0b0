"""Small files of kinds that are easy to misread, each with its right reading."""

import pytest
from helpers import ROOT, fit

from pcacore import UserError

CASES = ROOT / "tests/cases"


@pytest.mark.parametrize(("name", "line"), [("unclosed_quote.csv", 41), ("ditto_marks.csv", 12)])
def test_a_stray_quote_is_named_by_its_line(name, line):
    with pytest.raises(UserError, match=f"line {line}: a quotation mark"):
        fit(CASES / name)
