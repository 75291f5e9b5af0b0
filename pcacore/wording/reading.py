"""How a file was read, and what was left out of it."""

from collections.abc import Iterator
from typing import Any

from pcacore.settings.schema import quoted
from pcacore.support.findings import SetAside
from pcacore.support.i18n import _, listing, n_


def reason(aside: SetAside, name: str) -> str:
    """Why this one of them is left out."""
    first, last = aside.values.get("first"), aside.values.get("last")
    if aside.code == "excluded":
        return _("excluded: {reason}", reason=aside.values["reasons"][name])
    return {
        "heading": _("a title or a subheading"),
        "note": _("a note"),
        "summary": _("a total, a mean, a limit or another summary"),
        "incomplete": _("missing values"),
        "empty": _("no values"),
        "constant": _("constant"),
        "other_sheet": _("another sheet"),
        "no_table": _("not a table, and not used"),
        "sheet_copy": _("a working copy of the table"),
        "ignored": _("ignored in the settings"),
        "not_listed": _("not among the listed variables"),
        "not_in_model": _("not in the model"),
        "constant_in_model": _("constant in the model, and checked against its value there"),
        "margin": _("beside the table"),
        "as_names": _("used as the sample names"),
        "as_groups": _("class codes, used as groups"),
        "beside_spectrum": _("not part of the spectrum; shown as supplementary"),
        "about_samples": _("describes the samples; shown as supplementary"),
        "annotation": _("annotation of the variables"),
        "of_variables": _("differs within a sample, so it does not describe one"),
        "text": _("text"),
        "date": _("dates"),
        "year": _("years"),
        "rank": _("ranks"),
        "class_code": _("class codes"),
        "identifier": _("identifiers"),
        "serial": _("serial numbers"),
        "saved_score": _("saved component scores"),
        "composite": _("computed from the saved scores"),
        "sum_of_some": _("the sum or the mean of other columns"),
        "z_score": _("the z-scores of {first}", first=first),
        "sum": _("the sum of {first} to {last}", first=first, last=last),
        "mean": _("the mean of {first} to {last}", first=first, last=last),
        "range": _("the range of {first} to {last}", first=first, last=last),
    }[aside.code]


def remedy(aside: SetAside) -> str:
    """The setting that brings it back; "" where none can."""
    if aside.values.get("by_screen"):
        return "outliers"
    if aside.code in (
        "empty",
        "constant",
        "note",
        "not_in_model",
        "constant_in_model",
        "text",
        "of_variables",
        "no_table",
    ):
        return ""
    special = {
        "heading": "read.header_row",
        "summary": "read.keep_rows",
        "annotation": "read.keep_rows",
        "incomplete": "missing",
        "excluded": "exclude",
    }
    special["ignored"] = "columns.ignore"
    return special.get(aside.code) or ("read.sheet" if aside.kind == "sheet" else "columns.variables")


def kind(aside: SetAside, count: int = 1) -> str:
    """ "Row", "Column" or "Sheet", or the plural."""
    words = {
        "row": n_("Row", "Rows", count),
        "column": n_("Column", "Columns", count),
        "sheet": n_("Sheet", "Sheets", count),
    }
    return words[aside.kind]


def called(aside: SetAside, name: str, quote: bool = False) -> str:
    """A row that is no sample goes by its number and how it begins."""
    if aside.code in ("heading", "note"):
        number, _colon, beginning = name.partition(": ")
        return _("{name} ({reason})", name=number, reason=_("“{name}”", name=beginning)) if beginning else number
    return _("“{name}”", name=name) if quote else name


def set_aside_lines(everything: list[SetAside]) -> Iterator[str]:
    """One line for each reason. Dropped incomplete rows and columns have a warning of their own."""
    for aside in (aside for aside in everything if aside.code != "incomplete"):
        if aside.code == "as_names":
            yield _(
                "{kind} “{name}” names the samples, so its numbers are not analysed.",
                kind=kind(aside),
                name=aside.names[0],
            )
            continue
        reasons = aside.values.get("reasons", {})
        if aside.code == "excluded" and (len(aside.names) == 1 or len(set(reasons.values())) > 1):
            names = listing(
                [_("{name} ({reason})", name=name, reason=reasons[name]) for name in aside.names[:10]], len(aside.names)
            )
            why = _("excluded")
        else:
            names = listing([called(aside, name, quote=True) for name in aside.names[:10]], len(aside.names))
            why = reason(aside, aside.names[0])
        line = _("{kind} {names}: {reason}", kind=kind(aside, len(aside.names)), names=names, reason=why)
        setting = remedy(aside)
        yield (
            _("{line} (to change this: `{setting}`).", line=line, setting=setting)
            if setting
            else _("{line}.", line=line)
        )


def row_class(name: str) -> str:
    """A class of the account of rows."""
    return {
        "analysed": _("Analysed"),
        "header": _("Headings and units"),
        "blank": _("Blank"),
        "set_aside": _("Set aside, or outside the range"),
        "excluded": _("Excluded in the settings"),
        "incomplete": _("Dropped for missing values"),
        "total": _("In the input"),
    }[name]


def non_detects(count: int, policy: str) -> str:
    """What became of the values below a detection limit."""
    become = {"missing": _("missing"), "half": _("half the limit"), "zero": _("zero")}[policy]
    return _("Values below a detection limit ({count:,}) count as {policy}.", count=count, policy=become)


def as_settings(reading: dict[str, Any]) -> str:
    """The reading, as the settings that would spell it out."""
    return "read: {" + ", ".join(f"{key}: {quoted(value)}" for key, value in reading.items() if key != "format") + "}"
