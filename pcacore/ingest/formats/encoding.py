"""Which encoding some bytes are in."""

import codecs

import chardet

ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")


def find_encoding(sample: bytes) -> str | None:
    """None when the bytes are not text."""
    found = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=ENCODINGS)["encoding"]
    # What begins as ASCII may go on as UTF-8.
    return codecs.lookup(found).name.replace("ascii", "utf-8") if found else None
