"""A file's bytes become sheets of cells. The format is told by the content."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from polars.exceptions import PanicException

from pcacore.errors import UserError
from pcacore.i18n import _
from pcacore.ingest.cells import Sheet
from pcacore.settings import Read

# Each reader is imported only when its format turns up.
SIGNATURES = {
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"$FL2": "spss",
    b"$FL3": "spss",
    b"MATLAB 5.0 MAT-file": "matlab",
    b"MATLAB 7.3 MAT-file": "matlab",
    b"PAR1\x15": "frames",
}


def read_sheets(path: Path, settings: Read) -> list[Sheet]:
    with path.open("rb") as file:
        start = file.read(32)
    reader = next((name for signature, name in SIGNATURES.items() if start.startswith(signature)), "text")
    sheets: list[Sheet] = import_module(f"{__name__}.{reader}").read(path, settings)
    return sheets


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
