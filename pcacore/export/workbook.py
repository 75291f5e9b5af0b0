"""All the tables in one Excel workbook."""

import io
from collections.abc import Sequence
from pathlib import Path

import polars as pl
from rustpy_xlsxwriter import Format, write_worksheets

from pcacore.core.parallel import repeatable
from pcacore.eigen.results import Analysis
from pcacore.export.table import Key, ResultTable
from pcacore.export.tables import written_tables
from pcacore.ingest.cells import kept_apart
from pcacore.support.errors import UserError
from pcacore.support.i18n import _, in_language, language
from pcacore.support.terminal import code_spans, text_width
from pcacore.wording import numbers
from pcacore.wording import tables as names
from pcacore.wording.answer import summarise

MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384
MOST_CELLS = 50_000_000  # of one table, which is held in memory
A4 = 9
_SHORT = {"autoscale": "auto", "standardized": "std", "coefficients": "coef"}


def write_workbook(results: Analysis, path: Path) -> None:
    """The answer on the first sheet, and then a sheet for each table."""
    with repeatable(), in_language(results.settings.language):
        summary = summarise(results)
        path.write_bytes(_workbook(written_tables(results), summary.answer + summary.warnings))


def _workbook(tables: Sequence[ResultTable], answer: Sequence[str]) -> bytes:
    too_large = [
        table
        for table in tables
        if table.height >= MOST_ROWS
        or len(table.header) > MOST_COLUMNS
        or table.height * len(table.header) > MOST_CELLS
    ]
    if too_large:
        raise UserError(
            _(
                "The table {name} is too large for a workbook. Remove xlsx from `export`, and use the CSV files.",
                name=too_large[0].path,
            )
        )
    sentences = ["".join(part for part, _is_code in code_spans(sentence)) for sentence in answer]
    front = _sheet_name("answer")
    sheets = {front: pl.DataFrame({_("Answer"): sentences})}
    widths, formats = {front: [80.0]}, {front: [Format().set_text_wrap().set_align("top")]}
    for table in tables:
        name, frame = _sheet_name(table.path), table.frame(slice(0, table.height))
        frame = frame.with_columns(column.cast(pl.String) for column in frame if not column.dtype.is_numeric())
        frame.columns = kept_apart(pl.Series([_heading(text) for text in table.header])).to_list()
        looks = [_look(column.head(200), table.path, is_first=index == 0) for index, column in enumerate(frame)]
        sheets[name], widths[name], formats[name] = frame, [look[0] for look in looks], [look[1] for look in looks]
    titled = {"paper_size": A4, "repeat_rows": 0, "repeat_columns": 0, "header": "&C&A"}  # with the sheet's name
    output = io.BytesIO()
    write_worksheets(
        list(sheets.items()),
        output,
        freeze_panes={name: {"row": 1, "col": 1} for name in sheets if name != front},
        column_widths=dict(widths),
        column_formats=dict(formats),
        header_format=dict.fromkeys(sheets, Format().set_bold().set_border_bottom("thin").set_align("center")),
        row_heights={front: {row: 15 * (2 + text_width(text) // 70) for row, text in enumerate(sentences, 1)}},
        page_setup=dict.fromkeys(sheets, titled) | {front: {"paper_size": A4, "fit_to_pages": (1, 0)}},
    )
    return output.getvalue()


def _look(column: pl.Series, path: str, is_first: bool) -> tuple[float, Format]:
    """Its width and its format."""
    shown, pattern = _as_shown(column, path)
    indent = 0 if column.dtype.is_numeric() or is_first else 1
    return min(50, max(9, *map(text_width, [column.name, *shown])) + 3), Format().set_num_format(pattern).set_indent(
        indent
    )


def _as_shown(column: pl.Series, path: str) -> tuple[list[str], str]:
    """The cells as the report would show them, and Excel's pattern for that. The values keep all their digits."""
    cells = column.drop_nulls().to_list()
    if not (any(cells) and column.dtype.is_float()):
        return list(map(str, cells)), "General"
    shown = numbers.column(cells, 5, mixed=path.endswith(("eigenvalues", "covariance")))
    if any("e" in cell for cell in shown):
        return shown, "0.0000E+00"
    return shown, f"{0:.{len(shown[0].partition('.')[2])}f}"


def _heading(text: str) -> str:
    return names.heading(text) if isinstance(text, Key) and language() != "en" else text


def _sheet_name(path: str) -> str:
    """In English a sheet goes by its file's name, as its headings do."""
    if language() != "en":
        return names.title(path)
    name = path.replace("/", " ")
    for long, short in _SHORT.items():
        name = name.replace(long, short) if len(name) > 31 else name
    return name
