"""The files that an analysis reads: finding them, noticing that they changed, and archiving them."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pcacore.settings.schema import Settings
from pcacore.support import files
from pcacore.support.errors import UserError, suggestion
from pcacore.support.i18n import _, paragraph
from pcacore.versions import store

ALWAYS_HASHED_BYTES = 8 << 20


def find(pattern: str) -> dict[str, Path]:
    """The files, by the names that they get in a version."""
    paths = files.matching(pattern)
    if not paths:
        neighbours = [path.as_posix() for path in Path(pattern).parent.glob("*")][:1000]
        problem = _("`data`: there is no file {path}. Paths start from the project folder.", path=pattern)
        raise UserError(paragraph([problem, suggestion(pattern, neighbours, cutoff=0.8)]))
    whole = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (a link keeps its own name)
    shared = os.path.commonpath([path.parent for path in whole])
    # SHA256SUMS has no plain way to hold these characters in a name.
    names = [re.sub(r"[\\\x00-\x1f\ud800-\udfff]", "_", path.relative_to(shared).as_posix()) for path in whole]
    return dict(zip(names, paths, strict=True))


def identity(path: Path) -> object:
    """Changes whenever the content does. Windows keeps no change time, and a small file is as quickly hashed."""
    return files.digest(path) if os.name == "nt" or path.stat().st_size <= ALWAYS_HASHED_BYTES else files.stamp(path)


def origins(settings: Settings) -> dict[str, Any] | None:
    """The present state of the data and of the model; None when they cannot be found."""
    try:
        model = store.resolve(Path(settings.model)) if settings.model else None
        data = [[name, identity(path)] for name, path in find(settings.data).items()]
        return {"data": data, "model": model and [model.name, files.stamps(model)]}
    except (UserError, OSError):
        return None


def archive(source: Path, target: Path | None) -> str:
    """The file's digest, taken as it is copied."""
    if target is None:
        return files.digest(source)
    with source.open("rb") as file:
        return files.write_hashed(target, iter(lambda: file.read(4 << 20), b""))


@contextmanager
def unchanged(sources: Collection[Path]) -> Iterator[None]:
    """Whatever is read inside, by however many readers, is the same bytes."""

    def state(path: Path) -> object:
        return path.exists() and [files.stamp(path.resolve()), identity(path)]

    before = list(map(state, sources))
    try:
        yield
    finally:
        # Also after an error, of which a half-written file would be the real cause.
        for path, was in zip(sources, before, strict=True):
            if state(path) != was:
                raise changed(path)


def changed(source: Path) -> UserError:
    """The error for an input that changed under the run."""
    return UserError(_("{file} changed during the run, so nothing is published. Run again.", file=source.as_posix()))


def follows_newest(model: str) -> bool:
    """Whether the setting names an analysis or its `latest`, and not a numbered version."""
    return Path(model).name == store.LATEST or not store.is_version(Path(model))


def without_machine_paths(settings: Settings, model_version: str | None) -> Settings:
    """A version holds no absolute path, and names the model's version where the settings say `latest`."""

    def portable(text: str, parts: int) -> Path:
        path = Path(text).expanduser()
        if not path.is_absolute():
            return path
        return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else Path(*path.parts[1:][-parts:])

    changes = {"data": portable(settings.data, 1).as_posix()}
    if settings.model and model_version:
        model = portable(settings.model, 2)
        if follows_newest(settings.model):
            model = (model.parent if model.name == store.LATEST else model) / model_version
        changes["model"] = model.as_posix()
    return settings.model_copy(update=changes)
