"""log.jsonl: a line for every run of an analysis, failures too. It is only ever appended to."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import psutil

NAME = "log.jsonl"


def now() -> str:
    """The time in UTC, as ISO 8601 writes it."""
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def account() -> str:
    """As the system knows it: an environment variable could claim any name."""
    return str(psutil.Process().username())


def append(analysis: Path, outcome: str, **details: object) -> None:
    """Adds a line for one run."""
    line = json.dumps({"time": now(), "account": account(), "outcome": outcome, **details}, ensure_ascii=False)
    analysis.mkdir(parents=True, exist_ok=True)
    with (analysis / NAME).open("ab+") as file:
        # A full disk may have cut the last line short; it must not swallow this one.
        file.seek(max(0, file.tell() - 1))
        start = b"" if file.read(1) in (b"", b"\n") else b"\n"
        file.write(start + line.encode(errors="replace") + b"\n")


def published(analysis: Path) -> list[tuple[str, object]]:
    """The name and the digest of each version, as they were when it was published."""
    return [
        (str(entry.get("version")), entry.get("digest"))
        for entry in read(analysis)
        if entry.get("outcome") == "published"
    ]


def read(analysis: Path) -> list[dict[str, Any]]:
    """The lines that are whole."""
    entries = []
    for line in (analysis / NAME).read_bytes().splitlines() if (analysis / NAME).is_file() else ():
        with suppress(ValueError):
            entries.append(json.loads(line))
    return [entry for entry in entries if isinstance(entry, dict)]
