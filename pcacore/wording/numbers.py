"""Numbers as people read them."""

import math
from collections.abc import Iterable

import numpy as np

BLANK = "–"


def number(value: float, digits: int = 4) -> str:
    """To so many significant digits, without trailing zeros."""
    if not math.isfinite(value):
        return BLANK
    if value and not 1e-4 <= abs(value) < 10.0 ** max(9, digits):
        return np.format_float_scientific(value, digits - 1, trim="-", exp_digits=1).replace("e+", "e")
    decimals = max(0, digits - 1 - _magnitude(value))
    return _fixed(value, decimals).rstrip("0").rstrip(".") if decimals else _fixed(value, 0)


def beside(value: float, spread: float) -> str:
    """With enough digits to resolve the spread, however large the value."""
    return number(value, min(15, 4 + max(0, _magnitude(value) - _magnitude(spread))))


def against(value: float, expected: float) -> tuple[str, str]:
    """The value as one would find it in the file, and the expected one with the digits that show the difference."""
    gap = value - expected
    digits = min(15, max(3, 2 + _magnitude(expected) - _magnitude(gap))) if math.isfinite(gap) and gap else 4
    return number(value, max(6, digits)), number(expected, digits)


def percent(value: float, decimals: int = 1) -> str:
    """Never "100%" for less than all, nor "0%" for something."""
    step = 10.0**-decimals
    if 1e-9 < value < step / 2:
        return f"<{step:.{decimals}f}%"
    return f">{100 - step:.{decimals}f}%" if 100 - step / 2 <= value < 100 - 1e-9 else f"{_fixed(value, decimals)}%"


def p_value(p: float) -> str:
    """With its sign, to follow "p"."""
    return "< 0.001" if p < 0.001 else f"= {p:.3f}"


def fixed(values: Iterable[float], decimals: int) -> list[str]:
    """Each with so many decimals."""
    return [_fixed(value, decimals) for value in values]


def column(values: Iterable[float], decimals: int = 4, mixed: bool = False, least: float = 0) -> list[str]:
    """One number of decimals for a whole column: fewer for large values, more for small ones.

    In a `mixed` column, whose rows have different units, the smallest value down to `least` keeps three digits too.
    """
    cells = [float(value) for value in values]
    sizes = [abs(value) for value in cells if math.isfinite(value) and value]
    if not sizes:
        return fixed(cells, 0)
    top = _magnitude(max(sizes))
    decimals = max(0, decimals - max(0, top - 3), 3 - top, 2 - _magnitude(max(least, min(sizes))) if mixed else 0)
    if top < -4 or top > 7 or top + decimals > 11:
        floor = 0 if mixed else max(sizes) * 1e-12
        return [f"{value:.4e}" if abs(value) > floor else _fixed(value * 0, 0) for value in cells]
    return fixed(cells, decimals)


def as_given(values: Iterable[float]) -> list[str]:
    """Measurements with the decimals that they were written with."""
    cells = [float(value) for value in values]
    known = [value for value in cells if math.isfinite(value)]
    if all(abs(value) < 1e8 for value in known):
        for decimals in range(7):
            if all(abs(round(value, decimals) - value) <= 1e-13 * abs(value) for value in known):
                return fixed(cells, decimals)
    return column(cells)


def _magnitude(value: float) -> int:
    # Rounded first, so that 0.9999999999999999 and 1 are laid out alike.
    return math.floor(round(math.log10(abs(value)), 9)) if value else 0


def _fixed(value: float, decimals: int) -> str:
    if not math.isfinite(value):
        return BLANK
    # Rounded twice, so that noise in the last bits cannot tip a value that ends in 5.
    return f"{float(f'{value:.13g}') if abs(value) < 1e6 else value:z.{decimals}f}"
