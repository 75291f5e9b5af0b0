"""`pcacore init`: a new project folder, from the files that ship in the package."""

import os
from collections.abc import Iterator
from importlib.resources import files as packaged
from pathlib import Path

from pcacore.support import files

STARTER = Path(__file__).parent.parent / "starter"


def init(folder: Path) -> Iterator[tuple[Path, bool]]:
    """Each file of a new project, and whether it was written: one that exists is left alone."""
    sources = {name: STARTER / name for name in files.listed(STARTER)}
    sources |= {f"profiles/{name}/config.yaml": profile(name) / "config.yaml" for name in ("default", "slurm")}
    for name, source in sources.items():
        target = folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        absent = not os.path.lexists(target)
        if absent:
            target.write_bytes(source.read_bytes())
        yield target, absent


def profile(name: str) -> Path:
    """The folder of a profile that ships in the package."""
    return Path(str(packaged("pcacore.profiles"))) / name
