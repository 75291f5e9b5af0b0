"""The finished document: a report with its version's header, provenance and history, and numbered captions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import PurePath
from typing import Any, Literal
from urllib.parse import quote

from pcacore.report.blocks import Block, Bullets, Column, Figure, Report, Section, Table, Text
from pcacore.report.thesis import as_thesis
from pcacore.settings.loader import to_yaml
from pcacore.settings.schema import Settings
from pcacore.support.findings import Summary
from pcacore.support.i18n import Language, _, in_language, paragraph
from pcacore.versions import narrative
from pcacore.versions.manifest import Manifest
from pcacore.versions.software import software
from pcacore.versions.store import REPORTS

LINKED_VERSIONS = 5
MOST_INPUTS = 50


@dataclass(frozen=True)
class Document:
    """All that a format renders."""

    language: Language
    title: str
    byline: list[str]
    report_id: str
    author: str
    created: str | None
    summary: Summary
    lead_figure: Figure | None  # None where the order is a thesis's
    sections: list[Section]
    appendix: list[Section]
    is_short: bool
    explorer: str
    exports: list[str]
    links: dict[str, str]  # to the pages and files around it, by their text


def compose(
    report: Report, settings: Settings, manifest: Manifest | None, form: Literal["html", "docx"] = "html"
) -> Document:
    """Without a manifest, the document of an analysis that was not published."""
    with in_language(settings.language):
        byline = [settings.author or ""]
        if manifest:
            name = _("{analysis}, version {version}", analysis=manifest.analysis, version=manifest.version)
            byline = [name, _time(manifest.created), *byline, _("Report ID {id}", id=manifest.report_id)]
        provenance = Section("provenance", _("Provenance"), list(_provenance(settings, manifest)), is_folded=True)
        sections = [
            replace(section, blocks=[block for block in section.blocks if block.only_in in (None, form)])
            for section in [*report.sections, provenance]
        ]
        captions, lead = _Captions(""), None
        appendix: list[Section] = []
        if form == "docx" and not settings.model:
            sections, appendix = as_thesis(report.lead_figure, sections)
        else:
            lead = captions.figure(report.lead_figure)
        return Document(
            settings.language or "en",
            manifest.title if manifest else settings.title or PurePath(settings.data).stem,
            list(filter(None, byline)),
            manifest.report_id if manifest else _("not published"),
            settings.author or "",
            manifest.created if manifest else None,
            manifest.summary if manifest else report.summary,
            lead,
            list(map(captions.section, sections)),
            list(map(_Captions("A").section, appendix)),
            report.is_short,
            report.explorer,
            list(settings.export),
            _links(settings, manifest) if manifest else {},
        )


class _Captions:
    """Numbers the tables and the figures in the order in which it is given them."""

    def __init__(self, prefix: str) -> None:
        self._tables = (f"{prefix}{number}" for number in count(1))
        self._figures = (f"{prefix}{number}" for number in count(1))

    def section(self, section: Section) -> Section:
        return replace(section, blocks=list(map(self._block, section.blocks)))

    def figure(self, figure: Figure) -> Figure:
        caption = _("Figure {number}. {caption}", number=next(self._figures), caption=figure.caption)
        return replace(figure, caption=caption)

    def _block(self, block: Block) -> Block:
        if isinstance(block, Table):
            caption = _("Table {number}. {caption}", number=next(self._tables), caption=block.caption)
            return replace(block, caption=caption)
        return self.figure(block) if isinstance(block, Figure) else block


def _links(settings: Settings, manifest: Manifest) -> dict[str, str]:
    """A version cannot know of later ones, but the index does."""
    links = {_("All analyses and versions"): "../../index.html"}
    links |= {entry.version: f"../{quote(entry.version)}/report.html" for entry in manifest.history[-LINKED_VERSIONS:]}
    model = manifest.model and f"{manifest.model.analysis}/{manifest.model.version}"
    if model and settings.model == f"{REPORTS.as_posix()}/{model}":
        links[_("Model")] = f"../../{quote(model)}/report.html"
    extras = {"docx": ("Word", "report.docx"), "xlsx": ("Excel", "tables.xlsx"), "pdf": ("PDF", "report.pdf")}
    return links | dict(extras[name] for name in settings.export if name in extras)


def _time(created: str) -> str:
    return f"{created[:10]} {created[11:16]} UTC"


def _provenance(settings: Settings, manifest: Manifest | None) -> Iterator[Block]:
    yield Text(_("What a reviewer needs to check that these numbers follow from this input."), "guide")
    if settings.credit:
        yield Text(_("Data: {credit}", credit=settings.credit))
    if manifest:
        rows = {given.name: given.sha256 for given in manifest.inputs[:MOST_INPUTS]}
        for role, other in ((_("Model"), manifest.model), (_("Previous version"), manifest.previous)):
            rows |= {f"{role} ({other.analysis}/{other.version})": other.digest} if other else {}
        columns = [
            Column(_("Input"), list(rows), numeric=False, is_partial=len(manifest.inputs) > MOST_INPUTS),
            Column("SHA-256", list(rows.values()), numeric=False),
        ]
        note = "" if settings.archive_input else _("The input itself is not archived.")
        if manifest.is_extract:
            note = _("The input has ignored columns or hidden sheets, so only an extract of what was read is archived.")
        if columns[0].is_partial:
            note = paragraph([_("Showing {shown} of {total:,}.", shown=MOST_INPUTS, total=len(manifest.inputs)), note])
        yield Table(_("Digests"), columns, note)
        yield Text(
            _(
                "In this version's folder, `sha256sum -c SHA256SUMS` or `pcacore verify .` checks that no file has "
                "changed, and `pcacore verify . --recompute` runs the analysis again and compares every number."
            )
        )
        yield Text(_("History"), "heading")
        for entry in [manifest.entry, *reversed(manifest.history)]:
            line = _(
                "{version}, {time}, by {who}: {causes}.",
                version=entry.version,
                time=_time(entry.created),
                who=f"{entry.author} ({entry.account})" if entry.author else entry.account,
                causes=narrative.causes(entry.causes),
            )
            yield Text(paragraph([line, _("Reason: {reason}", reason=entry.reason) if entry.reason else ""]))
            if entry.changes:
                yield Bullets(list(narrative.sentences(entry.changes)))
    yield Text(_("Software"), "heading")
    versions = manifest.software if manifest else software()
    yield Text(_(", ").join(f"{name} {version}" for name, version in versions.items()), "note")
    yield Text(_("Settings"), "heading")
    written = to_yaml(
        _filled(settings.as_written() | {"plot": settings.plot.model_dump(mode="json", exclude_defaults=True)})
    )
    yield Text(written if len(written) < 20_000 else f"{written[:20_000]}\n…", "code")


def _filled(settings: dict[str, Any]) -> dict[str, Any]:
    """Without those that are blank. `ranking` is not entered, since it says something even when it is empty."""
    pruned = {
        key: _filled(value) if value and key in ("read", "columns", "filter", "metadata") else value
        for key, value in settings.items()
    }
    return {key: value for key, value in pruned.items() if value not in (None, [], {})}
