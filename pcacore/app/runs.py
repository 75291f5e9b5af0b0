"""Runs of the workflow, each the same command that a person would give, in a process that outlasts a closed tab."""

import subprocess
import sys
import time
from dataclasses import dataclass

from pcacore.pipeline.keys import STEPS
from pcacore.pipeline.workspace import Workspace


@dataclass(frozen=True)
class Run:
    """Of one analysis."""

    work: Workspace
    process: "subprocess.Popen[bytes]"
    started: float

    @classmethod
    def start(cls, work: Workspace) -> "Run":
        """Its outcome goes to the analysis's log, as that of any run does."""
        started = time.time()
        # -P keeps a Python file among the user's data from being imported.
        command = [sys.executable, "-P", "-m", "pcacore", "run", str(work.analysis.file)]
        return cls(work, subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL), started)

    @property
    def is_going(self) -> bool:
        """Whether its process is alive."""
        return self.process.poll() is None

    @property
    def steps_done(self) -> int:
        """A step writes its log when it ends."""
        return max((number for number, step in enumerate(STEPS, 1) if self._has_logged(step)), default=0)

    def _has_logged(self, step: str) -> bool:
        try:
            return (self.work.root / f"{step}.log").stat().st_mtime >= self.started
        except OSError:  # Snakemake removes the last run's log as the step begins
            return False
