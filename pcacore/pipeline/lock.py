"""One run at a time in a project. Snakemake's own lock outlives a killed run; the system frees this one."""

from pathlib import Path

from filelock import FileLock, Timeout

from pcacore.support.i18n import _
from pcacore.support.terminal import say

_held: dict[Path, FileLock] = {}


def lock_project(work: Path) -> bool:
    """Takes the lock of a work folder until the process ends. Returns whether it had to wait for it."""
    lock = _held.setdefault(work.resolve(), FileLock(work / ".lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        say(_("Another run is using this project. Waiting for it to finish…"), error=True)
        lock.acquire()
        return True
    return False
