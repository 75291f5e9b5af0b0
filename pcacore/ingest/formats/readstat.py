"""SPSS .sav and Stata .dta files. Values that the file declares missing come as gaps."""

import codecs
import mmap
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl
import pyreadstat

from pcacore.ingest import limits
from pcacore.ingest.cells import Sheet, sheet_of_columns
from pcacore.ingest.formats import unless_damaged
from pcacore.ingest.formats.encoding import find_encoding
from pcacore.ingest.formats.frames import split
from pcacore.settings.schema import Read

# Latin-1 keeps every byte, so that the text can be decoded afterwards.
RAW = "ISO-8859-1"
# SPSS's record of machine integers, the last of which is the code page.
_CODE_PAGE = re.compile(rb"\x07\0\0\0\x03\0\0\0\x04\0\0\0\x08\0\0\0.{28}(.{4})", re.DOTALL)
FIRST_STATA_IN_UTF8 = 118


def read(path: Path, settings: Read) -> list[Sheet]:
    """One sheet, with its variable and value labels."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        is_spss = content[:3] == b"$FL"
        declared = _spss_encoding(content) if is_spss else _stata_encoding(content[:64])
    kind, reader = ("SPSS", pyreadstat.read_sav) if is_spss else ("Stata", pyreadstat.read_dta)
    return [_sheet(path, kind, reader, settings.encoding or declared)]


def _spss_encoding(content: mmap.mmap) -> str | None:
    """Old files say only that they are ASCII, whatever they hold."""
    found = _CODE_PAGE.search(content)
    page = int.from_bytes(found[1], "little") if found else 0
    try:
        return codecs.lookup(
            {20936: "gbk", 28591: "latin-1", 51949: "euc-kr", 54936: "gb18030"}.get(page, f"cp{page}")
        ).name
    except LookupError:
        return None


def _stata_encoding(start: bytes) -> str | None:
    release = re.search(rb"<release>(\d+)", start)
    return "utf-8" if release and int(release[1]) >= FIRST_STATA_IN_UTF8 else None


def _sheet(path: Path, kind: str, reader: Callable[..., Any], encoding: str | None) -> Sheet:
    with unless_damaged(kind):
        _, extent = reader(path, metadataonly=True, encoding=RAW, output_format="dict")
        limits.check_in_memory(extent.number_rows or 0, extent.number_columns or 0)
        frame, about = reader(path, encoding=RAW, output_format="polars")
    stored, texts = split(frame)
    labels = {name: label for name, label in about.column_names_to_labels.items() if label}
    codes = about.variable_value_labels
    words = [*frame.columns, *labels.values(), *(word for names in codes.values() for word in names.values())]
    words += [word for column in texts.values() for word in column.drop_nulls().head(1000)]
    chosen = encoding or find_encoding("\n".join(words).encode(RAW)) or RAW

    def decoded(text: str | None) -> str:
        # SPSS cuts text at a count of bytes, which may fall within a character.
        return (text or "").encode(RAW).decode(chosen, errors="replace")

    def labelled(names: dict[float | str, str]) -> dict[str, str]:
        ordered = sorted(names, key=lambda code: (isinstance(code, str), code))
        return {decoded(str(code)).removesuffix(".0"): " ".join(decoded(names[code]).split()) for code in ordered}

    texts = {index: pl.Series(map(decoded, column), dtype=pl.String) for index, column in texts.items()}
    sheet = sheet_of_columns(
        [decoded(name) for name in frame.columns],
        iter([(stored, texts)]),
        kind,
        variable_labels={decoded(name): decoded(label) for name, label in labels.items()},
        value_labels={decoded(name): labelled(codes[name]) for name in codes},
    )
    sheet.reading["encoding"] = chosen
    return sheet
