"""Checks an analysis's history: each version records the digest of the one before it."""

from collections.abc import Iterator
from pathlib import Path

from pcacore.support.errors import VerificationError
from pcacore.support.i18n import _
from pcacore.versions import checksums, log, store
from pcacore.versions.manifest import read_manifest


def problems(analysis: Path) -> Iterator[str]:
    """A sentence for each version that was removed, rewritten or swapped."""
    present = {folder.name: folder for folder in store.versions(analysis)}
    digests = {name: checksums.version_digest(folder) for name, folder in present.items()}
    logged = log.published(analysis)
    link = analysis / store.LATEST
    known = [
        store.version_name(number + 1)
        for number in range(min(100_000, max(map(store.number_of, present.values()), default=0)))
    ]
    for name in dict.fromkeys([*known, *dict(logged), *([link.readlink().name] if link.is_symlink() else [])]):
        if name not in present:
            yield _("{version} was removed.", version=name)
        elif any(digest != digests[name] for version, digest in logged if version == name):
            yield _("{version} is not the version that the log records: it was rewritten or swapped.", version=name)
    for name, folder in present.items():
        try:
            manifest = read_manifest(folder)
        except VerificationError:
            continue  # the version's own check says so
        expected = store.version_name(store.number_of(folder) - 1)
        if manifest.version != name:
            yield _(
                "{version} holds the version {other}: it was swapped or renamed.", version=name, other=manifest.version
            )
        elif expected in present and (manifest.previous is None or manifest.previous.digest != digests[expected]):
            yield _(
                "{version} is not the version that {later} followed: one of them was rewritten or swapped.",
                version=expected,
                later=name,
            )
