"""The templates' filters: from plain text to safe HTML and CSS."""

import re

from markupsafe import Markup

from pcacore.report.blocks import equation_terms, page_share
from pcacore.terminal import code_spans


def prose(text: str) -> Markup:
    return Markup().join(
        Markup("<code>{}</code>").format(part) if is_code else breakable(part) for part, is_code in code_spans(text)
    )


def breakable(text: str) -> Markup:
    """A long name may wrap after an underscore, where browsers would not."""
    return Markup("<wbr>").join(re.split(r"(?<=_)", text) if re.search(r"[!-~]{24}", text) else [text])


def equation(text: str) -> Markup:
    return Markup(" ").join(map(Markup("<span>{}</span>").format, equation_terms(text)))


def tint(value: float) -> Markup:
    colour = "0 114 178" if value > 0 else "213 94 0"
    return Markup(' style="background:rgb({}/{:.0%})"').format(colour, 0.3 * value**2) if abs(value) > 0.2 else Markup()


def css_string(text: str) -> Markup:
    return Markup('"{}"').format("".join(c if c.isalnum() or c in " -_." else f"\\{ord(c):06x}" for c in text))


def kind(block: object) -> str:
    return type(block).__name__


FILTERS = {one.__name__: one for one in (prose, breakable, equation, tint, css_string, kind, page_share)}
