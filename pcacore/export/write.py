"""Writes a version's tables and JSON files."""

from collections.abc import Iterable
from pathlib import Path

from pcacore.core.parallel import repeatable
from pcacore.eigen.results import Analysis
from pcacore.export.csv import csv_bytes
from pcacore.export.model_file import model_bytes
from pcacore.export.results_file import results_bytes
from pcacore.export.tables import written_tables
from pcacore.support.files import write_hashed
from pcacore.support.i18n import in_language


def write_exports(results: Analysis, folder: Path) -> dict[str, str]:
    """Returns each file's SHA-256, by its path within the folder."""
    with repeatable(), in_language(results.settings.language):
        files: dict[str, Iterable[bytes | memoryview]]
        files = {f"{table.path}.csv": csv_bytes(table) for table in written_tables(results)}
        files |= {f"{model.scaling}/model.json": [model_bytes(model)] for model in results.models}
        files["results.json"] = [results_bytes(results)]
        return {name: write_hashed(folder / name, pieces) for name, pieces in files.items()}
