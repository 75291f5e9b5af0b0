"""Printing for people."""

import re
import sys


def say(text: str, error: bool = False) -> None:
    """Text from a user's file must not be able to steer the terminal, nor fail on one that lacks its letters."""
    stream = sys.stderr if error else sys.stdout
    safe = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)
    print(
        safe.encode(stream.encoding or "utf-8", "backslashreplace").decode(stream.encoding or "utf-8"),
        file=stream,
        flush=True,
    )
