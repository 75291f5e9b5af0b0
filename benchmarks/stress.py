"""Kills runs at random moments, starts several at once, and fills the disk. Every version must still verify."""

import argparse
import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

from benchmarks.harness import ENVIRONMENT, PCACORE, SNAKEMAKE, fresh_project, make_table, scratch
from pcacore.audit.verify import verify
from pcacore.versions import store

NAMES = ("first", "second")


class Trial:
    def __init__(self, folder: Path, seed: int) -> None:
        self.random, self.edits = random.Random(seed), 0
        self.folder = fresh_project(folder, {name: {"data": f"{name}.csv"} for name in NAMES})
        for name in NAMES:
            make_table(60, 6, folder / f"{name}.csv", seed)
        started = time.perf_counter()
        self.finish()
        self.usual_seconds = time.perf_counter() - started

    def edit(self) -> None:
        self.edits += 1
        for name in NAMES:
            with (self.folder / f"{name}.csv").open("a") as table:
                table.write(
                    f"added{self.edits}," + ",".join(f"{self.random.uniform(0, 99):.3f}" for _ in range(6)) + "\n"
                )

    def start(self) -> "subprocess.Popen[str]":
        command = self.random.choice([SNAKEMAKE, [PCACORE, "run"]])
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(command, cwd=self.folder, env=ENVIRONMENT, text=True, start_new_session=True, **output)  # type: ignore[call-overload,no-any-return]

    def finish(self, runs: int = 1) -> None:
        """Plain runs must succeed, and leave the present data in the newest version."""
        for process in [self.start() for _ in range(runs)]:
            output = process.communicate()[0]
            assert process.returncode == 0, output
        for name in NAMES:
            archived = self.folder / "reports" / name / "latest/input" / f"{name}.csv"
            assert archived.read_bytes() == (self.folder / f"{name}.csv").read_bytes()
        self.check()

    def check(self) -> None:
        problems = [
            problem for verdict in verify(self.folder / "reports", False, None, ()) for problem in verdict.problems
        ]
        assert not problems, problems
        for name in NAMES:
            inputs = [
                (v / "input" / f"{name}.csv").read_bytes() for v in store.versions(self.folder / "reports" / name)
            ]
            assert len(set(inputs)) == len(inputs), "the same data were published twice"

    def kills(self, count: int) -> None:
        killed = 0
        while killed < count:
            self.edit()
            process = self.start()
            # Nothing is written in the first third of a run, which is imports.
            time.sleep(self.random.uniform(0.3, 1.0) * self.usual_seconds)
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
            killed += process.returncode == -signal.SIGKILL
            self.check()
            if self.random.random() < 0.25:
                self.finish()
        self.finish()

    def races(self, rounds: int) -> None:
        for _ in range(rounds):
            self.edit()
            self.finish(runs=4)

    def full_disks(self, rounds: int) -> None:
        """The project must be on a small file system of its own."""
        refused = 0
        for free in [int(400_000 * (step / rounds) ** 2) for step in range(rounds)]:
            self.edit()
            (ballast := self.folder / "ballast").write_bytes(bytes(max(0, shutil.disk_usage(self.folder).free - free)))
            process = self.start()
            process.communicate()
            refused += process.returncode != 0
            ballast.unlink()
            self.check()
            self.finish()
        assert refused, "the disk never filled"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--races", type=int, default=20)
    parser.add_argument("--full-disks", type=int, default=10, help="needs the right to mount a tmpfs")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    with scratch() as folder:
        trial = Trial(folder / "project", given.seed)
        trial.kills(given.kills)
        trial.races(given.races)
        published = sum(len(store.versions(trial.folder / "reports" / name)) for name in NAMES)
        print(f"{given.kills} kills and {given.races} rounds of 4 runs at once: {published} versions, all verified.")
        if given.full_disks:
            (disk := folder / "disk").mkdir()
            subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", disk], check=True)
            try:
                Trial(disk / "project", given.seed).full_disks(given.full_disks)
            finally:
                subprocess.run(["umount", disk], check=True)
            print(f"{given.full_disks} runs on a full or nearly full disk: all versions verified.")


if __name__ == "__main__":
    main()
