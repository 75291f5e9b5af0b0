"""A sentence or two for each way in which the reading of a file may be wrong, with the setting that settles it."""

from collections.abc import Callable
from types import SimpleNamespace

from pcacore.settings.schema import as_setting
from pcacore.support.i18n import _, listing, n_


def _ignoring(name: str) -> str:
    return as_setting("columns", {"ignore": [name]})


DOUBTS: dict[str, Callable[[SimpleNamespace], str]] = {
    "no_header": lambda v: _(
        "No header was found, so row {row} is analysed as a sample. If it names the variables, add `{header}`; "
        "if it is a sample, `{none}`.",
        row=v.row,
        header=f"read: {{header_row: {v.row}}}",
        none="read: {header_row: 0}",
    ),
    "short_header": lambda v: _(
        "The header is one cell short, as R writes it, so {name} is taken to head the second column. "
        "If it is the last column that lacks a heading, give it one in the file.",
        name=v.name,
    ),
    "no_heading": lambda v: _(
        "Columns without a heading are analysed as {names}. Check that the headings stand over the right "
        "columns, or leave these out with `columns.ignore`.",
        names=listing(v.names),
    ),
    "year": lambda v: _(
        "{name} holds years but stands among the measurements, so it is analysed. "
        "If it is only a label, add `{setting}`.",
        name=v.name,
        setting=_ignoring(v.name),
    ),
    "counting": lambda v: _(
        "{name} changes by one from row to row, so it is taken for a serial number. "
        "If it is a measurement, list it in `columns.variables`.",
        name=v.name,
    ),
    "quantities": lambda v: _(
        "{name} holds values such as “{example}”, which are text and are not analysed. "
        "To analyse them, leave only the number in each cell.",
        name=v.name,
        example=v.example,
    ),
    "unproven_total": lambda v: _(
        "{name} is analysed, although its name suggests a total: it is not the sum of any run of columns. "
        "To leave it out, add `{setting}`.",
        name=v.name,
        setting=_ignoring(v.name),
    ),
    "unproven_score": lambda v: _(
        "{name} is analysed, although it looks like a saved score: the other columns do not give its values. "
        "To leave it out, add `{setting}`.",
        name=v.name,
        setting=_ignoring(v.name),
    ),
    "design_code": lambda v: n_(
        "{names} runs in order like the code of a design, such as 1, 1, 2, 2, but is analysed as a measurement. "
        "If it is a code, add `{setting}`.",
        "{names} run in order like the codes of a design, such as 1, 1, 2, 2, but are analysed as measurements. "
        "If they are codes, add `{setting}`.",
        len(v.names),
        names=listing(v.names),
        setting=as_setting("columns", {"groups": v.groups}),
    ),
    "several_totals": lambda v: _(
        "The table holds several totals ({names}), so some remaining columns may be parts of others. "
        "Check them, and list the ones to analyse in `columns.variables`.",
        names=listing(v.names),
    ),
    "summary_inside": lambda v: _(
        "A summary row ({names}) stands inside the table, so the rows above and below it may be different "
        "tables. Choose the rows with `read.range` or `exclude`.",
        names=listing(v.names),
    ),
    "unproven_total_row": lambda v: _(
        "Analysed as samples, because their values do not summarise the others: {names}. List each under `exclude` "
        "if it is no sample, or under `read.keep_rows` if it is.",
        names=listing(v.names),
    ),
    "unlike_samples": lambda v: _(
        "Analysed as samples, though unlike all the other columns: {names}. If they describe the variables, "
        "add `{setting}`.",
        names=listing(v.names),
        setting=as_setting("columns", {"ignore": v.names}),
    ),
}
