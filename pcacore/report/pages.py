"""The HTML pages: a report, and the index of all analyses."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pcacore.report.blocks import printable
from pcacore.report.markup import FILTERS
from pcacore.support import files
from pcacore.support.errors import UserError
from pcacore.support.i18n import _, in_language, language, n_
from pcacore.versions import log, narrative, store
from pcacore.versions.manifest import Manifest, read_manifest

if TYPE_CHECKING:
    from pcacore.report.document import Document


def report_page(document: "Document", csv_as: Literal["links", "names"] | None = "links") -> str:
    """A page that stands alone has no CSV files beside it to refer to."""
    with in_language(document.language):
        return printable(_templates().get_template("report.html").render(document=document, csv_as=csv_as))


def write_index(reports: Path) -> None:
    """Lists each analysis's newest version and last run, if that has changed."""
    analyses = [
        {
            "name": folder.name,
            "folder": newest,
            "manifest": newest and _readable(newest),
            "last_run": (runs or [{}])[-1],
        }
        for folder in sorted(reports.glob("*/"))
        for newest, runs in [(store.newest(folder), log.read(folder))]
        if newest or runs
    ]
    spoken = {manifest.language for entry in analyses if isinstance(manifest := entry["manifest"], Manifest)}
    with in_language("zh" if spoken == {"zh"} else "en"):
        page = (
            _templates()
            .get_template("index.html")
            .render(analyses=analyses, language=language(), causes=narrative.causes)
        )
    path = reports / "index.html"
    if analyses and not (path.is_file() and path.read_bytes() == page.encode()):
        files.write_whole(path, page)


def _readable(version: Path) -> Manifest | None:
    try:
        return read_manifest(version)
    except UserError:
        return None


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"_": _, "n_": n_}
    environment.filters |= FILTERS
    return environment
