"""Repeatable parallel work: fixed pieces, one BLAS thread each, results merged in order."""

import contextvars
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

import polars as pl
from threadpoolctl import threadpool_limits

T = TypeVar("T")
R = TypeVar("R")

# Each worker holds a few blocks, and memory bandwidth gives out before more workers would help.
WORKERS = min(8, pl.thread_pool_size())

_blas_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_users = 0


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(WORKERS, "pcacore")


def ordered_map(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, on all workers, with few items in flight. `function` must not call this again."""
    pending: deque[Future[R]] = deque()
    for item in items:
        pending.append(_pool().submit(contextvars.copy_context().run, function, item))
        if len(pending) > WORKERS:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


@contextmanager
def repeatable() -> Iterator[None]:
    """BLAS results depend on its thread count, which is process-wide: hold it at one until the last user leaves."""
    global _blas_users
    with _blas_lock:
        if not _blas_users:
            _blas_limit.enter_context(threadpool_limits(1, "blas"))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.close()
