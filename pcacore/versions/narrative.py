"""A version's changes, in sentences: for `pcacore diff` and for the report's history."""

from collections.abc import Iterator

from pcacore.settings.schema import quoted
from pcacore.support.findings import Summary
from pcacore.support.i18n import _, listing, n_, paragraph
from pcacore.versions.manifest import Changes, DataChanges, Difference, Effect, Manifest, Names, VersionCause


def causes(found: list[VersionCause]) -> str:
    """Why a version exists, in words."""
    words = {
        "first": _("first version"),
        "data": _("data changed"),
        "settings": _("settings changed"),
        "model": _("model changed"),
        "software": _("software changed"),
        "damage": _("the previous version is damaged"),
    }
    return _(", ").join(words[cause] for cause in found)


def sentences(changes: Changes) -> Iterator[str]:
    """The changes, and then their effect."""
    if not changes.causes:
        yield _("The input, the settings and the software are the same.")
    for change in changes.settings:
        yield _("Setting `{name}`: {old} → {new}.", name=change.what, old=_value(change.old), new=_value(change.new))
    if changes.model:
        old, new = (
            f"{m['analysis']}/{m['version']}" if m else _("none") for m in (changes.model.old, changes.model.new)
        )
        if old == new:
            yield _("Model: {name} was replaced by another of that name.", name=new)
        else:
            yield _("Model: {old} → {new}.", old=old, new=new)
    yield from _files(changes.files)
    if changes.data:
        yield from _data(changes.data)
    elif {change.old for change in changes.files} != {change.new for change in changes.files}:
        yield _("The cells cannot be compared, because an input is not archived or no longer reads.")
    if changes.software:
        versions = (f"{c.what} {c.old or _('none')} → {c.new or _('none')}" for c in changes.software)
        yield _("Software: {changes}.", changes=_(", ").join(versions))
    yield from _effect(changes.effect)


def with_history(summary: Summary, manifest: Manifest) -> Summary:
    """Adds what only the earlier versions can tell."""
    news = _newly_added(manifest.changes) if manifest.model else ""
    damage = _("The previous version is damaged, so it was not compared with this one. `pcacore verify` says how.")
    warnings = list(summary.warnings)
    if "damage" in manifest.causes:
        warnings.append(damage)
    if manifest.changes:
        warnings += _reversals(manifest.changes.effect)
    return Summary([news, *summary.answer] if news else summary.answer, warnings, summary.set_aside)


def _newly_added(changes: Changes | None) -> str:
    """What a monitoring report leads with when samples were added to those it had charted before."""
    if changes is None or changes.data is None:
        return ""
    added = changes.data.samples_added
    if not 0 < added.count < changes.effect.samples[1]:
        return ""
    lead = n_(
        "{n} sample was added since the last version.", "{n} samples were added since the last version.", added.count
    )
    flagged = changes.effect.added_and_flagged
    if not flagged.count:
        return paragraph([lead, _("None is out of limits.")])
    return paragraph(
        [
            lead,
            n_(
                "{n} is out of limits: {names}.",
                "{n} are out of limits: {names}.",
                flagged.count,
                names=_names(flagged),
            ),
        ]
    )


def _names(names: Names) -> str:
    return listing(names.first, names.count)


def _value(value: object) -> str:
    text = _("none") if value is None else quoted(value)
    return text if len(text) <= 200 else f"{text[:200]}…"


def _cell(value: float | str | None) -> str:
    return (
        _("missing")
        if value in (None, "")
        else str(value).removesuffix(".0")
        if isinstance(value, float)
        else str(value)
    )


def _files(changes: list[Difference]) -> Iterator[str]:
    added = [change.what for change in changes if change.old is None]
    if added:
        yield _("Files added: {names}.", names=listing(added))
    removed = [change.what for change in changes if change.new is None]
    if removed:
        yield _("Files removed: {names}.", names=listing(removed))
    changed = [change.what for change in changes if change.old and change.new]
    if changed:
        yield _("Files changed: {names}.", names=listing(changed))


def _data(data: DataChanges) -> Iterator[str]:
    for what, names in (
        (_("Samples added"), data.samples_added),
        (_("Samples removed"), data.samples_removed),
        (_("Variables added"), data.variables_added),
        (_("Variables removed"), data.variables_removed),
    ):
        if names.first:
            yield _("{what} ({count:,}): {names}.", what=what, count=names.count, names=_names(names))
        elif names.count:
            yield _("{what}: {count:,}.", what=what, count=names.count)
    for cell in data.cells:
        yield _(
            "Sample {sample}, {variable}: {old} → {new}.",
            sample=cell.sample,
            variable=cell.variable,
            old=_cell(cell.old),
            new=_cell(cell.new),
        )
    if data.cells_changed is None:
        yield _("Cells changed in {samples:,} samples in all.", samples=data.samples_changed)
    elif data.cells_changed > len(data.cells):
        yield _(
            "Cells changed in all: {cells:,}. Samples affected: {samples:,}.",
            cells=data.cells_changed,
            samples=data.samples_changed,
        )
    elif not data.cells:
        yield _("No cell that both versions have has changed.")


def _reversals(effect: Effect) -> list[str]:
    text = _(
        "The sign of {names} is the reverse of the earlier version's: high scores now mean what low ones did.",
        names=listing(effect.reversed),
    )
    return [text] if effect.reversed else []


def _effect(effect: Effect) -> Iterator[str]:
    lines = []
    if effect.scalings[0] != effect.scalings[1]:
        lines.append(_("Leading scaling: {old} → {new}.", old=effect.scalings[0], new=effect.scalings[1]))
    if effect.samples[0] != effect.samples[1]:
        lines.append(_("Samples analysed: {old:,} → {new:,}.", old=effect.samples[0], new=effect.samples[1]))
    moved = [
        (i, a, b) for i, (a, b) in enumerate(zip(*effect.eigenvalues, strict=False), 1) if f"{a:.6g}" != f"{b:.6g}"
    ]
    if moved:
        lines.append(
            _("Eigenvalues: {changes}.", changes=_(", ").join(f"PC{i} {a:.6g} → {b:.6g}" for i, a, b in moved))
        )
    if max(effect.angles, default=0) >= 0.005:
        turns = _(", ").join(f"PC{index} {angle:.2f}°" for index, angle in enumerate(effect.angles, 1))
        lines.append(_("Directions turned by: {turns}.", turns=turns))
    lines += _reversals(effect)
    if effect.components[0] != effect.components[1]:
        lines.append(_("Retained components: {old} → {new}.", old=effect.components[0], new=effect.components[1]))
    if effect.flagged_now.count:
        lines.append(_("Newly flagged: {names}.", names=_names(effect.flagged_now)))
    if effect.flagged_no_longer.count:
        lines.append(_("No longer flagged: {names}.", names=_names(effect.flagged_no_longer)))
    yield from lines or [
        _("The eigenvalues, the directions, the retained components and the flagged samples are the same.")
    ]
