"""Delimited and whitespace-separated text, plain or gzipped, cut into pieces at line ends."""

import codecs
import gzip
import re
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path

from pcacore.core.parallel import report_progress
from pcacore.ingest import limits
from pcacore.ingest.cells import Sheet
from pcacore.ingest.formats import unless_damaged
from pcacore.ingest.formats.encoding import find_encoding
from pcacore.ingest.formats.lines import Lines, count_lines
from pcacore.ingest.questions import Question, reading
from pcacore.settings.schema import Read
from pcacore.support.errors import UserError
from pcacore.support.i18n import _

SEPARATORS = ",;\t| ，"
# A file's layout is worked out from its head; what follows takes the fast parser.
HEAD_BYTES = 512 << 10
HEAD_LINES = 6
PIECE_BYTES = 6 << 20
_DOCUMENT = re.compile(rb'(?i)\s*(?:<\?xml|<!doctype|<html|<table|\{\\rtf|\{\s*"|\[\s*[\[{]|MIME-Version:)')
_KEYED_LINE = re.compile(rb"\s*(?:[#$\w][\w$#. /-]*=|\[[\w ]+\]\s*$)")


def read(path: Path, settings: Read) -> list[Sheet]:
    """One sheet, of which only the head is read yet."""
    chunks = _chunks(path)
    first = next(chunks, b"")
    encoding = settings.encoding or find_encoding(first)
    if encoding is None or first.startswith(b"%PDF"):
        raise _no_table()
    pieces = _whole_lines(_as_utf8(chain([first], chunks), encoding))
    head = b""
    for piece in pieces:
        head += piece
        if len(head) >= HEAD_BYTES / 2 and head.count(b"\n") >= HEAD_LINES:
            break
    head = head.removeprefix(codecs.BOM_UTF8)
    if not head.strip():
        raise UserError(_("The file is empty. Save the table in it."))
    _refuse_other_text(head)
    separator = settings.separator or _find_separator(head)
    top = Lines(head, separator, count_lines(head))
    cells = top.cells()

    def rest(before: int) -> Iterator[Lines]:
        for piece in pieces:
            height = count_lines(piece)
            yield Lines(piece, separator, height, cells.slots.shape[1], before)
            before += height

    return [Sheet(cells, {"format": "text", "encoding": encoding, "separator": separator}, rest=rest(top.height))]


def _no_table() -> UserError:
    return UserError(_("This is no table in a known format. Save it as CSV or as an Excel workbook."))


def _refuse_other_text(head: bytes) -> None:
    """Markup and instruments' records hold lines of numbers too, which would pass for samples."""
    if re.match(rb"\s*##TITLE *=", head) or re.search(rb"(?m)^##JCAMP", head[:2000]):
        raise UserError(
            _("This is a JCAMP-DX file, not a table. Put the spectra in a folder of their own, and name that.")
        )
    lines = [line for line in head[:HEAD_BYTES].splitlines()[:2000] if line.strip()]
    if _DOCUMENT.match(head) or sum(map(bool, map(_KEYED_LINE.match, lines))) > 0.9 * len(lines):
        raise _no_table()


def _find_separator(head: bytes) -> str:
    import clevercsv

    # Long lines are clipped and blanks are squeezed, so that columns aligned with spaces look like any others.
    # The later lines of the head, because an instrument's preamble can be long.
    late = head[: 4 << 20].replace(b"\0", b"").splitlines()[:300][-20:]  # the detector takes no NUL
    lines = [line[:600].decode(errors="ignore").replace('\\"', "") for line in late]
    sample = "\n".join(" ".join(filter(None, line.split(" "))) + '"' * (line.count('"') % 2) for line in lines)
    dialect = clevercsv.Detector().detect(sample, delimiters=list(SEPARATORS))
    if dialect is None:
        raise Question(
            _("The character between the cells is unclear."),
            *(reading(_("If it is “{mark}”", mark=mark), separator=mark) for mark in (",", ";", "tab", "|", "space")),
        )
    return dialect.delimiter or ","


def _chunks(path: Path) -> Iterator[bytes]:
    size = max(1, path.stat().st_size)
    unpacked = 0
    with path.open("rb") as file:
        packed = file.peek(2).startswith(b"\x1f\x8b")
        with unless_damaged("gzip") if packed else nullcontext():
            stream = gzip.GzipFile(fileobj=file) if packed else file
            while True:
                wanted = min(PIECE_BYTES, max(HEAD_BYTES, unpacked))
                if not packed:
                    # Look ahead to the line's end, so that the piece need not be cut and joined again.
                    file.seek(unpacked + wanted)
                    wanted += len(file.readline(PIECE_BYTES))
                    file.seek(unpacked)
                chunk = stream.read(wanted)
                if not chunk:
                    return
                unpacked += len(chunk)
                limits.check_unpacked(unpacked, limits.GZIP_ALLOWANCE_BYTES + limits.MOST_GZIP_RATIO * file.tell())
                report_progress(file.tell() / size)
                yield chunk


def _as_utf8(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)()
    chunk = b""
    try:
        for chunk in chunks:
            same = encoding.startswith("utf-8") and chunk.isascii() and not decoder.getstate()[0]
            yield chunk if same else decoder.decode(chunk).encode()
        decoder.decode(b"", final=True)
    except UnicodeError:
        other = find_encoding(chunk) or "gb18030"
        raise Question(
            _("The file is not {encoding} text throughout.", encoding=encoding),
            reading(_("To read it as {encoding}", encoding=other), encoding=other),
            otherwise=_("Saving it again as UTF-8 avoids the doubt."),
        ) from None


def _whole_lines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Pieces that end at a line end outside quotes. A last line without an end is a piece of its own."""
    held = b""
    for chunk in chunks:
        data = held + chunk
        if b"\n" not in data:
            data = data[:-1].replace(b"\r", b"\n") + data[-1:]
        end = data.rfind(b"\n") + 1
        if b'"' in data and data.count(b'"', 0, end) % 2:
            # Either a quoted cell runs over the cut, or an inch mark stands alone.
            opened = data.rfind(b'"', 0, end)
            if end - opened < limits.MOST_CELL_CHARACTERS:
                end = data.rfind(b"\n", 0, opened) + 1
        held = data[end:]
        if len(held) > limits.MOST_LINE_BYTES:
            raise UserError(_("A line is longer than {most} MB, the limit.", most=limits.MOST_LINE_BYTES >> 20))
        if end:
            yield data[:end]
    if held:
        yield held
