"""What changed between two versions, and what that did to the results."""

import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from pcacore.core.arrays import Ints
from pcacore.core.blocks import Matrix
from pcacore.core.model import angles, cosines
from pcacore.export import csv
from pcacore.ingest.dataset import Dataset, present
from pcacore.ingest.findings import RepeatedSamples
from pcacore.support.errors import UserError, VerificationError
from pcacore.support.findings import MOST_NAMED
from pcacore.support.i18n import _
from pcacore.versions.manifest import CellChange, Changes, DataChanges, Difference, Effect, Names
from pcacore.versions.version import Version

MOST_CELLS_LISTED = 50
MOST_CELLS_COUNTED = 5_000_000


def compare(old: Version, new: Version, new_dataset: Dataset | None = None, scratch: Path | None = None) -> Changes:
    """`new_dataset` spares reading the newer table again."""
    try:
        return _compare(old, new, new_dataset, scratch)
    except (ValueError, KeyError, IndexError, pl.exceptions.PolarsError) as error:
        raise VerificationError(
            _(
                "A version's files cannot be read ({cause}). Check it with `pcacore verify --recompute`.",
                cause=repr(error),
            )
        ) from None


def _compare(old: Version, new: Version, new_dataset: Dataset | None, scratch: Path | None) -> Changes:
    inputs = [{given.name: given.sha256 for given in version.manifest.inputs} for version in (old, new)]
    models = [version.manifest.model and version.manifest.model.model_dump() for version in (old, new)]
    is_read_alike = all(
        getattr(old.settings, key) == getattr(new.settings, key)
        for key in ("read", "columns", "model", "metadata", "select", "average_by")
    )
    data = added = None
    if is_read_alike and new_dataset and inputs[0].items() < inputs[1].items():
        added = _added_rows(old, new_dataset)
        data = None if added is None else _only_added(new_dataset, added)
    if data is None and not (is_read_alike and list(inputs[0].values()) == list(inputs[1].values())):
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            before = _dataset(old, Path(folder, "old"))
            after = before and (new_dataset or _dataset(new, Path(folder, "new")))
            data = _data_changes(before, after) if before and after else None
    settings = list(_differences(old.settings.as_written(), new.settings.as_written()))
    if present(new.settings.columns.ignore, [old.results.data.id_column or ""]):
        # The column that named the old samples is now ignored, so its names are not repeated.
        settings = [change for change in settings if not (change.what.startswith("exclude.") and change.new is None)]
        data = data and data.model_copy(update={"samples_removed": Names(count=data.samples_removed.count)})
    software = list(_differences(old.manifest.software, new.manifest.software))
    # A model judges each sample by itself, so those that were there before keep their statuses.
    is_judged_alike = models[0] and models[0] == models[1] and not (settings or software)
    has_every_row = new.results.data.samples == new.results.data.samples_read
    return Changes(
        settings=settings,
        software=software,
        files=list(_differences(inputs[0], inputs[1])),
        model=None if models[0] == models[1] else Difference(what="model", old=models[0], new=models[1]),
        data=data,
        effect=_effect(old, new, added if is_judged_alike and has_every_row else None),
    )


def _differences(old: Mapping[str, Any], new: Mapping[str, Any], prefix: str = "") -> Iterator[Difference]:
    for key in dict.fromkeys([*old, *new]):
        before, after = old.get(key), new.get(key)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from _differences(before, after, f"{prefix}{key}.")
        elif before != after:
            yield Difference(what=prefix + key, old=before, new=after)


def _dataset(version: Version, folder: Path) -> Dataset | None:
    folder.mkdir()
    try:
        return version.dataset(folder)
    except UserError:
        return None  # today's rules refuse a file that an earlier release read


def _added_rows(old: Version, new: Dataset) -> Ints | None:
    """When files were only added, the others need not be read again. None if they may now be read otherwise."""
    was = old.results.data
    is_new = np.array([part.file not in was.reading for part in new.parts])
    heights = np.array([len(part.sample_lines) for part in new.parts])
    is_alike = (was.variables_read, was.samples_read, was.id_column) == (
        new.variables,
        heights[~is_new].sum(),
        new.id_column,
    )
    if not is_alike or new.is_averaged or any(isinstance(finding, RepeatedSamples) for finding in new.findings):
        return None
    return np.flatnonzero(np.repeat(is_new, heights))


def _only_added(new: Dataset, added: Ints) -> DataChanges:
    return DataChanges(
        samples_added=Names(count=len(added), first=new.samples.gather(added[:MOST_NAMED]).to_list()),
        samples_removed=Names(count=0),
        variables_added=Names(count=0),
        variables_removed=Names(count=0),
        samples_changed=0,
        cells_changed=0,
        cells=[],
    )


def _names(names: pl.Series) -> Names:
    return Names(count=len(names), first=names.head(MOST_NAMED).to_list())


def _absent(names: pl.Series, among: pl.Series) -> pl.Series:
    return names.clear() if names.equals(among) else names.filter(~names.is_in(among.implode()))


def _shared(old: pl.Series, new: pl.Series) -> tuple[Ints, Ints]:
    """The positions, in each, of the names that both have."""
    if old.equals(new):
        return np.arange(len(old)), np.arange(len(new))
    frames = [names.to_frame("name").with_row_index(side) for side, names in (("old", old), ("new", new))]
    both = frames[0].join(frames[1], on="name", maintain_order="right")
    return both["old"].to_numpy().astype(np.intp), both["new"].to_numpy().astype(np.intp)


def _row_digests(values: Matrix) -> Ints:
    """One number for each row, so that rows in any order can be compared in a single pass over each table."""
    weights = np.random.default_rng(0).integers(2**63, size=values.p, dtype=np.uint64) * np.uint64(2) + np.uint64(1)

    def digest(block: np.ndarray, _span: slice) -> Ints:
        bits = np.where(np.isnan(block), np.inf, block + 0.0).view(np.uint64)
        mixed: Ints = ((bits ^ (bits >> np.uint64(32))) * weights).sum(axis=1)
        return mixed

    return np.concatenate(list(values.map(digest)))


def _data_changes(old: Dataset, new: Dataset) -> DataChanges:
    variables = pl.Series(old.variables), pl.Series(new.variables)
    old_names, new_names = old.samples.read(), new.samples.read()
    rows = _shared(old_names, new_names)
    columns = _shared(*variables)
    tables = old.values.with_columns(columns[0]), new.values.with_columns(columns[1])
    changed = np.flatnonzero(_row_digests(tables[0])[rows[0]] != _row_digests(tables[1])[rows[1]])
    looked_at = changed[: max(1, MOST_CELLS_COUNTED // max(1, tables[0].p))]
    before, after = (table.take(side[looked_at]) for table, side in zip(tables, rows, strict=True))
    places = np.argwhere((before != after) & ~(np.isnan(before) & np.isnan(after)))
    cells = [
        (rows[1][looked_at[i]], new.variables[columns[1][j]], before[i, j], after[i, j])
        for i, j in places[:MOST_CELLS_LISTED]
    ]
    count = len(places)
    others = (old.groups | old.supplementary, new.groups | new.supplementary)
    for name in (name for name in others[1] if name in others[0]):
        was, now = (pl.Series(side[name], nan_to_null=True).gather(at) for side, at in zip(others, rows, strict=True))
        differing = np.flatnonzero(was.cast(pl.String).ne_missing(now.cast(pl.String)).to_numpy())
        cells += [(rows[1][i], name, was[int(i)], now[int(i)]) for i in differing[:MOST_CELLS_LISTED]]
        count = count + len(differing)
        changed = np.union1d(changed, differing)
        looked_at = np.union1d(looked_at, differing)
    return DataChanges(
        samples_added=_names(_absent(new_names, old_names)),
        samples_removed=_names(_absent(old_names, new_names)),
        variables_added=_names(_absent(variables[1], variables[0])),
        variables_removed=_names(_absent(*variables)),
        samples_changed=len(changed),
        cells_changed=count if len(looked_at) == len(changed) else None,
        cells=[
            CellChange(sample=new_names[int(row)], variable=name, old=a if a == a else None, new=b if b == b else None)
            for row, name, a, b in cells[:MOST_CELLS_LISTED]
        ],
    )


def _statuses(version: Version, scaling: str) -> pl.LazyFrame:
    """Each sample's name, as the file has it, and its status."""
    path = version.folder / scaling / "scores.csv"
    if not path.exists():
        return pl.LazyFrame(schema={"name": pl.String, "status": pl.String})
    return csv.scan_text(path).select(name="0", status=str(csv.read_header(path).index("status")))


def _flagged(statuses: pl.LazyFrame, wanted: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The flagged samples, outliers first, and those of the wanted ones that are present. No other name is held."""
    is_flagged, is_wanted = pl.col("status") != "ok", pl.col("name").is_in(wanted.implode())
    found = statuses.filter(is_flagged | is_wanted).collect(engine="streaming")
    flagged = found.filter(is_flagged).sort("status", descending=True, maintain_order=True)
    return flagged["name"], found.filter(is_wanted)["name"]


def _effect(old: Version, new: Version, added: Ints | None) -> Effect:
    """`added` holds the new rows, when no other's status can have changed."""
    after = new.models[0]
    before = next((model for model in old.models if model.scaling == after.scaling), old.models[0])
    old_statuses, new_statuses = _statuses(old, before.scaling), _statuses(new, after.scaling)
    if added is not None and len(added):
        stretch = new_statuses.slice(int(added[0]), int(np.ptp(added)) + 1).with_row_index(offset=int(added[0]))
        old_statuses, new_statuses = old_statuses.clear(), stretch.filter(pl.col("index").is_in(added))
    new_flagged, _none = _flagged(new_statuses, pl.Series(dtype=pl.String))
    old_flagged, not_added = _flagged(old_statuses, new_flagged)
    cleared = _absent(old_flagged, new_flagged)
    if len(cleared):
        cleared = _absent(cleared, _absent(cleared, _flagged(new_statuses, cleared)[1]))
    shown = min(max(before.k, after.k, 2), MOST_NAMED)
    return Effect(
        scalings=(before.scaling, after.scaling),
        samples=(old.results.data.samples, new.results.data.samples),
        components=(before.k, after.k),
        eigenvalues=(before.eigenvalues[:shown].tolist(), after.eigenvalues[:shown].tolist()),
        angles=angles(before, after)[:shown],
        reversed=[f"PC{index + 1}" for index in np.flatnonzero(cosines(before, after)[:shown] < -0.7)],
        flagged_now=_names(csv.restored(_absent(new_flagged, old_flagged))),
        flagged_no_longer=_names(csv.restored(cleared)),
        added_and_flagged=_names(csv.restored(_absent(new_flagged, not_added))),
    )
