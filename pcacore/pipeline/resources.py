"""What a job asks of the machine or the cluster, by the size of its input."""

from pcacore.core.parallel import MOST_WORKERS
from pcacore.pipeline.workspace import Workspace
from pcacore.settings.schema import Settings
from pcacore.support import files

HELD_WHOLE = (".xlsx", ".xls", ".ods", ".sav", ".mat")


def threads(work: Workspace) -> int:
    """One for a small table, and more as it grows."""
    megabytes = _megabytes(work)
    return 1 if megabytes < 1 else min(MOST_WORKERS, 2 + int(megabytes / 16))


def memory_mb(work: Workspace) -> int:
    """Text and Parquet are streamed, and need room only for what is kept of each row."""
    return 1000 + int(_megabytes(work, held_whole_factor=60))


def minutes(work: Workspace) -> int:
    """A generous limit for a cluster."""
    return 10 + int(_megabytes(work) / 100)


def _megabytes(work: Workspace, held_whole_factor: int = 1) -> float:
    content = work.analysis.content
    paths = files.data_files(content.data) if isinstance(content, Settings) else []
    return (
        sum(path.stat().st_size * (held_whole_factor if path.suffix.lower() in HELD_WHOLE else 1) for path in paths)
        / 1e6
    )
