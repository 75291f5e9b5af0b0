"""Fresh projects, fresh tables, and whole processes timed from outside."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from pcacore.pipeline.starter import init
from pcacore.settings.loader import to_yaml
from pcacore.support import files

PEERS = Path(__file__).with_name("peers")
BIN = Path(sys.executable).parent
SNAKEMAKE = [str(BIN / "snakemake"), "--cores", "4"]
PCACORE = str(BIN / "pcacore")
# As a user's machine has them: bytecode cached, and the BLAS free to pick its kernel.
_UNSET = ("PYTHONDONTWRITEBYTECODE", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in _UNSET}


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    @staticmethod
    def typical(runs: Sequence["Cost"]) -> "Cost":
        return Cost(median(run.seconds for run in runs), max(run.megabytes for run in runs))


def measure(command: Sequence[object], folder: Path) -> Cost:
    """Wall time and peak resident memory. What earlier runs left to write is on the disk before the clock starts."""
    os.sync()
    with tempfile.TemporaryFile() as output, tempfile.NamedTemporaryFile("r") as peak:
        # Through GNU time, because a child of this process would start with this one's peak.
        timed = ["/usr/bin/time", "--format=%M", f"--output={peak.name}", *map(str, command)]
        started = time.perf_counter()
        status = subprocess.call(timed, cwd=folder, env=ENVIRONMENT, stdout=output, stderr=output)
        seconds = time.perf_counter() - started
        if status:
            output.seek(0)
            raise RuntimeError(f"{command} failed:\n{output.read().decode()[-3000:]}")
        return Cost(seconds, int(peak.read()) / 1024)


def make_table(rows: int, columns: int, path: Path, seed: int) -> Path:
    subprocess.run([sys.executable, PEERS / "make_table.py", str(rows), str(columns), path, str(seed)], check=True)
    return path


@contextmanager
def scratch() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="pcacore-"))
    try:
        yield folder
    finally:
        files.remove(folder)


def fresh_project(folder: Path, analyses: dict[str, dict[str, object]]) -> Path:
    files.remove(folder)
    list(init(folder))
    shutil.rmtree(folder / "config/analyses")
    for name, settings in analyses.items():
        files.write_whole(folder / f"config/analyses/{name}.yaml", to_yaml(settings))
    return folder


def row(*cells: object) -> None:
    print(
        "| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
