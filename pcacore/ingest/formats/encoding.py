"""Which encoding some bytes are in."""

import codecs
import re

import chardet

ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("gb18030", "big5hkscs", "cp932", "cp949", "cp1251", "cp1252"),
)
# The signs in units, such as µ and ℃, are too few to tell an encoding by, and pass for characters of another.
_GBK_SIGN = re.compile(rb"(?<![\x80-\xff])(?:\xa1[\xc0\xe3\xe6\xeb]|\xa6\xcc)(?![\x80-\xff])")
_TELLING = re.compile(rb"[\x80-\xaf\xb4\xb6\xb8-\xff]")  # beyond ASCII, but for Windows-1252's °, ±, ², ³, µ and ·


def find_encoding(sample: bytes) -> str | None:
    """None when the bytes are not text. chardet drowns in digits, so it is shown only the cells that tell."""
    words, gbk_signs = (b"", 0) if sample.isascii() else _GBK_SIGN.subn(b"", sample)
    # UTF-16 has zero bytes, and cannot be cut byte by byte.
    shown = sample if b"\0" in sample else b"\t".join(filter(_TELLING.search, re.split(rb'[,;\t\r\n"]', words)))
    # What begins as ASCII may go on as UTF-8.
    plain = "utf-8" if sample.isascii() else "gb18030" if gbk_signs else "cp1252"
    found = chardet.detect(shown, max_bytes=len(shown) + 1, include_encodings=ENCODINGS, empty_input_encoding=plain)
    return codecs.lookup(found["encoding"]).name if found["encoding"] else None
