"""Users' names, cut to the room that a figure has for them."""

import re
from collections.abc import Sequence
from os.path import commonprefix

from pcacore.report.blocks import printable
from pcacore.support.terminal import text_width

_WORD = re.compile(r"[A-Za-z]+|-?[\d.]+|.")
_UNIT = re.compile(r"(?<=.)\s*[(（\[][^(（\[]*[)）\]]$")


def shortened(names: Sequence[str], most: int = 22) -> list[str]:
    """Each on one line. What tells least goes first: the unit, the words that all begin with, then the middle."""
    labels = [" ".join(printable(name).split()) for name in names]
    if max(map(text_width, labels), default=0) <= most:
        return labels
    bare = [_UNIT.sub("", label) if text_width(label) > most else label for label in labels]
    if len(set(bare)) == len(set(labels)):
        labels = bare
    shared = re.match(r".*\D[\s_]", commonprefix(labels)) if len(set(labels)) > 1 else None  # noqa: RUF071
    if shared and shared.end() > 6 and max(map(text_width, labels)) > most:
        labels = [f"…{label[shared.end() :]}" for label in labels]
    cut = [_without_middle(label, most) for label in labels]
    if len(set(cut)) == len(set(labels)):
        return cut
    # It is their middles that tell some apart, so the words that those share go instead.
    alike = {label for label, short in zip(labels, cut, strict=True) if cut.count(short) > labels.count(label)}
    words = set.intersection(*(set(_WORD.findall(label)) for label in alike))
    return [_without_middle(_without(words, label) if label in alike else label, most) for label in labels]


def _without(words: set[str], label: str) -> str:
    return re.sub("…+", "…", "".join("…" if word in words else word for word in _WORD.findall(label)))


def _without_middle(label: str, most: int) -> str:
    width = text_width(label)
    if width <= most:
        return label
    kept = max(2, len(label) * (most - 1) // width)
    return f"{label[: kept - kept // 2]}…{label[-(kept // 2) :]}"
