"""A file's bytes become sheets of cells. The format is told by the content."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from io import BufferedIOBase
from pathlib import Path

from polars.exceptions import PanicException

from pcacore.ingest.cells import Sheet
from pcacore.settings.schema import Read
from pcacore.support.errors import UserError
from pcacore.support.i18n import _

# How each format begins. A reader is imported only when its format turns up.
SIGNATURES = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "readstat": rb"\$FL[23]|<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    # Version 4 has no mark, but begins with a type, two sizes, a flag and the length of a name.
    "matlab": rb"MATLAB (5\.0|7\.3) MAT-file"
    rb"|([\0-\x34]\0\0\0.{8}[\0\1]\0\0\0.\0\0\0|\0\0[\3\4].{9}\0\0\0[\0\1]\0\0\0.)[A-Za-z]",
    "parquet": rb"PAR1\x15",
    "r": rb"RD[ABX][23]\r?\n|X\n\0\0\0[\2\3]|B\n[\2\3]\0\0\0|A\r?\n[23]\r?\n\d{6}\r?\n",
}


def read_sheets(path: Path, settings: Read) -> list[Sheet]:
    """By the reader whose signature the file begins with, or else as text."""
    start = b""
    # A file that cannot be unpacked goes to the reader of text, which says so.
    with unpacked(path) as stream, suppress(OSError, EOFError, lzma.LZMAError, zlib.error):
        start = stream.read(32)
    reader = next((name for name, pattern in SIGNATURES.items() if re.match(pattern, start, re.DOTALL)), "text")
    sheets: list[Sheet] = import_module(f"{__name__}.{reader}").read(path, settings)
    return sheets


def unpacked(path: Path) -> BufferedIOBase:
    """The file's content. R packs its files in any of these three ways."""
    with path.open("rb") as file:
        start = file.read(10)
    if start.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(path)
    if start.startswith(b"\xfd7zXZ"):
        return lzma.LZMAFile(path)
    return bz2.BZ2File(path) if re.match(rb"BZh\d1AY", start) else path.open("rb")


@contextmanager
def unless_damaged(kind: str) -> Iterator[None]:
    """Parsers raise all manner of exceptions on damaged bytes; to the user they all mean the same."""
    try:
        yield
    except (UserError, MemoryError):
        raise
    except (Exception, PanicException) as error:
        raise UserError(
            _(
                "This {kind} file is damaged, cut short or protected by a password ({cause}). Save or copy it again.",
                kind=kind,
                cause=" ".join(str(error).split())[:100],
            )
        ) from None
