"""A line of progress every few seconds, for the steps that take that long."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from pcacore.support.i18n import _
from pcacore.support.terminal import say

INTERVAL_SECONDS = 2.0


@dataclass
class _Task:
    label: str
    spoke_at: float
    passes: int = 1
    share: float = 0.0


_task: ContextVar[_Task | None] = ContextVar("task", default=None)


@contextmanager
def showing(label: str) -> Iterator[None]:
    token = _task.set(_Task(label, time.monotonic()))
    try:
        yield
    finally:
        _task.reset(token)


def reached(share: float) -> None:
    """Note how far the present pass over the table has come."""
    if (task := _task.get()) is None:
        return
    task.passes += share < task.share
    task.share = share
    if time.monotonic() - task.spoke_at > INTERVAL_SECONDS:
        task.spoke_at = time.monotonic()
        line = _("{step}: pass {number}, {share:.0%}", step=task.label, number=task.passes, share=share)
        say(line, error=True)
