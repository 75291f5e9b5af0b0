"""SPSS .sav files. Values that the file declares missing come as gaps."""

from pathlib import Path

import polars as pl
import pyreadstat

from pcacore.ingest import limits
from pcacore.ingest.cells import Sheet, sheet_of_columns
from pcacore.ingest.formats import unless_damaged
from pcacore.ingest.formats.encoding import find_encoding
from pcacore.ingest.formats.frames import split
from pcacore.settings import Read

# Old files name no encoding, or a wrong one. Latin-1 keeps every byte, so that the text can be decoded afterwards.
RAW = "ISO-8859-1"


def read(path: Path, settings: Read) -> list[Sheet]:
    with unless_damaged("SPSS"):
        _, extent = pyreadstat.read_sav(path, metadataonly=True, encoding=RAW, output_format="dict")
        limits.check_in_memory(extent.number_rows or 0, extent.number_columns or 0)
        frame, about = pyreadstat.read_sav(path, encoding=RAW, output_format="polars")
    assert isinstance(frame, pl.DataFrame)
    stored, texts = split(frame)
    labels = {name: label for name, label in about.column_names_to_labels.items() if label}
    codes = about.variable_value_labels
    words = [*frame.columns, *labels.values(), *(word for names in codes.values() for word in names.values())]
    words += [word for column in texts.values() for word in column.drop_nulls().head(1000)]
    encoding = settings.encoding or find_encoding("\n".join(words).encode(RAW)) or RAW

    def decoded(text: str | None) -> str:
        # SPSS cuts text at a count of bytes, which may fall within a character.
        return (text or "").encode(RAW).decode(encoding, errors="replace")

    texts = {index: pl.Series(map(decoded, column), dtype=pl.String) for index, column in texts.items()}
    sheet = sheet_of_columns(
        [decoded(name) for name in frame.columns],
        iter([(stored, texts)]),
        "SPSS",
        variable_labels={decoded(name): decoded(label) for name, label in labels.items()},
        value_labels={decoded(name): {code: decoded(word) for code, word in codes[name].items()} for name in codes},
    )
    sheet.reading["encoding"] = encoding
    return [sheet]
