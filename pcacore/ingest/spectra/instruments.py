"""The instruments' own formats, each through its library."""

import codecs
import io
import logging
import re
import threading
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pcacore.core.arrays import Floats
from pcacore.ingest.formats import unless_damaged
from pcacore.support.errors import UserError
from pcacore.support.i18n import _


@dataclass(frozen=True)
class SpectrumFile:
    """What one file holds."""

    axis: Floats
    values: Floats  # a row for each spectrum
    format: str
    quantity: str = ""  # as the file calls it, such as absorbance


# OPUS keeps its raw measurements beside the result. These are the blocks of results, the most usual first.
OPUS_BLOCKS = ("a", "atr", "km", "logr", "t", "r", "ra", "e", "pas", "aria", "arit", "sm")
_printing = threading.Lock()
# Both log to the terminal what concerns no number, such as a date that is not one.
for _library in ("spc_io", "spectrochempy-omnic"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


def instrument_format(path: Path) -> str | None:
    """By the file's first bytes."""
    with path.open("rb") as file:
        start = file.read(2000)
    return next((name for name, (signature, _) in _FORMATS.items() if re.match(signature, start, re.DOTALL)), None)


def read_instrument_file(path: Path, kind: str) -> SpectrumFile:
    """Of the format that `instrument_format` names."""
    with unless_damaged(kind):
        axis, values, quantity = _FORMATS[kind][1](path)
        axis = np.asarray(axis, dtype=np.float64)
        values = np.array(values, dtype=np.float64, ndmin=2)
        if values.shape[1] != len(axis) or not values.size:
            raise ValueError(f"{values.shape[1]} values for {len(axis)} points")
    return SpectrumFile(axis, values, kind, quantity.lower())


def _jcamp(path: Path) -> tuple[Any, Any, str]:
    import jcamp

    content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    with _printing, redirect_stdout(io.StringIO()) as said:  # which is how it reports a failed check
        root = jcamp.read(line.lstrip() for line in content.splitlines(keepends=True))
    if "Y-Check failed" in said.getvalue() or b"##END" not in content[-1000:].upper():
        raise ValueError("a check value or the end is wrong")
    blocks = [block for block in root.get("children", [root]) if "xydata" in block or "xypoints" in block]
    if not blocks:
        raise UserError(
            _("The file holds no spectrum as XYDATA or XYPOINTS. Export the spectrum again in one of those.")
        )
    _require_one_axis([block["x"] for block in blocks])
    return blocks[0]["x"], [block["y"] for block in blocks], str(blocks[0].get("yunits", ""))


def _opus(path: Path) -> tuple[Any, Any, str]:
    from brukeropus import read_opus

    content = read_opus(str(path))
    blocks = [key for key in OPUS_BLOCKS if key in content.all_data_keys]
    if content.parse_error_blocks or content.unmatched_data_blocks or not blocks:
        raise ValueError("a block is incomplete")
    spectrum = getattr(content, blocks[0])
    return spectrum.x, spectrum.y, spectrum.label


def _spc(path: Path) -> tuple[Any, Any, str]:
    from spc_io import SPC

    with path.open("rb") as file:
        content = SPC.from_bytes_io(file)
    _require_one_axis([spectrum.xarray for spectrum in content])
    quantity = {"YABSRB": "absorbance", "YTRANS": "transmittance"}.get(content.ytype, content.ytype)
    return content[0].xarray, [spectrum.yarray for spectrum in content], quantity


def _omnic(path: Path) -> tuple[Any, Any, str]:
    from spectrochempy_omnic import OMNICReader

    content = OMNICReader(path.read_bytes(), suffix=".spa")
    return content.x, content.data, str(content.title)


def _require_one_axis(axes: list[Any]) -> None:
    if not all(np.array_equal(axis, axes[0]) for axis in axes):
        raise UserError(_("The spectra in this file have different axes. Export them one to a file."))


_FORMATS: dict[str, tuple[bytes, Callable[[Path], tuple[Any, Any, str]]]] = {
    "JCAMP-DX": (rb"(\xef\xbb\xbf)?\s*##(TITLE *=|JCAMP)", _jcamp),
    "OPUS": (rb"\n\n\xfe\xfe", _opus),
    # Flags, the version, the technique, an exponent, and a count of points that is under 16 million. Not a zip.
    "SPC": (rb"(?!PK\x03\x04).[KLM][\0-\x0e].{4}\0", _spc),
    "OMNIC": (rb"Spectral Data File", _omnic),
}
