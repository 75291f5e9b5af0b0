"""Whether a point or a comma marks the decimals. 1.131 and 1,131 can be read in two ways, and are never guessed."""

import numpy as np

from pcacore.core.arrays import Floats, Ints, ratio
from pcacore.ingest.cells import Cells
from pcacore.ingest.dataset import Dataset, address
from pcacore.ingest.grid import Grid, as_number, tidied
from pcacore.ingest.questions import Question, reading
from pcacore.support.i18n import _


def find_decimal(cells: Cells, separator: str | None, offset: int = 0) -> str | None:
    """From the cells that can be read in only one way. None when they all can be read in both."""
    plain = cells.text.tail(1000).str.contains(r"^-?(?:0\.\d+|\d+\.(?:\d\d?|\d{4,}))$")
    if not cells.text.str.contains("[,，]").any() and plain.any():
        return "."
    text = tidied(cells.text).str.strip_chars_start("<≤= ")
    has_comma = text.str.contains(",", literal=True).fill_null(False)
    if not has_comma.any() and not text.str.contains(".", literal=True).any():
        return None
    as_point, as_comma = (as_number(text, mark).is_not_null() for mark in ".,")
    for_point = (as_point & ~as_comma).sum()
    for_comma = (as_comma & ~as_point).sum()
    if for_point or for_comma:
        return "," if for_comma > for_point else "."
    either = (as_point & has_comma).to_numpy()[cells.slots]
    if not either.any():
        return None
    whole = text.str.contains(r"^-?\d{1,3}$").fill_null(False).to_numpy()[cells.slots] | (np.abs(cells.stored) < 1000)
    # Beside 987, in a comma-separated file, 1,234 is a thousand and more.
    if separator == "," and (either.any(0) & whole[1:].any(0)).any():
        return "."
    row, column = np.argwhere(either)[0]
    raise _about_the_comma(address(row + offset, column))


def refuse_later_commas(piece: Grid, separator: str | None, offset: int) -> None:
    """For a table whose head does not show its decimal mark, and is being read with a point."""
    commas = np.argwhere(piece.matching(r"^[-+<]?[\d.]+,\d+$"))
    if len(commas) and find_decimal(Cells(piece.text, piece.slots, piece.numbers), separator, offset) == ",":
        raise _about_the_comma(piece.address(commas[0, 0], commas[0, 1], offset))


def odd_group_marks(cells: Grid, decimal: str) -> Ints:
    """Cells such as 7,125 among 7.08 and 7.21, which fit their column only if the mark does not group thousands."""
    grouped = cells.matching(rf"^\d{{1,3}}[{',' if decimal == '.' else '.'}]\d{{3}}$")
    columns = np.flatnonzero(grouped.any(axis=0))
    grouped, values = grouped[:, columns], cells.numbers[:, columns]
    others = np.where(grouped, np.nan, values)
    odd = grouped & (values > 100 * np.fmax.reduce(others, initial=0)) & (others % 1 > 0).any(axis=0)
    rows, at = np.nonzero(odd)
    return np.column_stack([rows, columns[at]])


def _about_the_comma(cell: str) -> Question:
    # The cell is not quoted, because its column may be one that the settings ignore.
    return Question(
        _("cell {cell}: the comma in this number may be a decimal mark or may group thousands.", cell=cell),
        reading(_("If {written} means {meant}", written="1,234", meant="1.234"), decimal=","),
        reading(_("If {written} means {meant}", written="1,234", meant="1234"), decimal="."),
    )


def refuse_points_as_thousands(dataset: Dataset) -> None:
    """In a column that nowhere shows its decimal mark, 1.131 beside 992 may be 1131."""

    def look(block: Floats, _span: slice) -> Floats:
        size = np.abs(np.nan_to_num(block, copy=False), out=block)
        pointed = size != np.floor(size)
        whole = ~pointed & (size > 0)
        if not pointed.any():
            return np.array([np.zeros(size.shape[1])] * 3 + [whole.sum(axis=0), size.sum(axis=0)])
        decimals = pointed & ((size < 1) | (size >= 1000) | (np.abs(np.round(size, 3) - size) > 1e-9))
        terms = (decimals, pointed, size * pointed, whole, size * whole)
        return np.array([term.sum(axis=0) for term in terms], dtype=np.float64)

    decimals, pointed, pointed_sum, whole, whole_sum = dataset.values.sum(look)
    suspects = np.flatnonzero(
        (pointed > 0) & (decimals == 0) & (ratio(whole_sum, whole) > 3 * ratio(pointed_sum, pointed))
    )
    if not len(suspects):
        return
    column = dataset.values.with_columns(suspects[:1]).read()[:, 0]
    example = column[column % 1 > 0][0]
    written = f"{example:.3f}"
    raise Question(
        _(
            "{name} holds {written} beside {whole:.0f}, so the point may be a decimal mark or may group thousands.",
            name=dataset.variables[suspects[0]],
            written=written,
            whole=np.nanmax(column),
        ),
        reading(_("If {written} means {meant}", written=written, meant=written.replace(".", "")), decimal=","),
        reading(_("If the point is a decimal mark"), decimal="."),
        otherwise=_("If the columns differ in this, write them all alike."),
    )
