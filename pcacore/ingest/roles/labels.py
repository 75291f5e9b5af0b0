"""Labels that may not be what they seem: codes among the variables, and one group under two spellings."""

from math import lgamma

import numpy as np
import polars as pl

from pcacore.core.arrays import Floats
from pcacore.ingest.dataset import Dataset
from pcacore.ingest.findings import DesignCode, SimilarLabels
from pcacore.ingest.sequences import is_whole
from pcacore.support.findings import MOST_NAMED, Finding

MOST_COLUMNS = 300  # a wider table has a design's codes only among its first columns
FIRST_ROWS = 100


def design_codes(dataset: Dataset) -> list[Finding]:
    """A doubt about variables that run like the codes of a design."""
    first = dataset.values.with_columns(np.arange(min(dataset.values.p, MOST_COLUMNS))).read(slice(0, FIRST_ROWS))
    names = [
        dataset.variables[column]
        for column, values in enumerate(first.T if dataset.axis is None else ())
        if is_whole(values)
        and (_is_sorted(values) or _cycles(values))
        and _is_design(dataset.values.with_columns(np.array([column])).read()[:, 0], dataset.values.p)
    ][:MOST_NAMED]
    return [DesignCode(names=names, groups=[*dataset.groups, *names])] if names else []


def _is_design(values: Floats, width: int) -> bool:
    """1, 1, 2, 2; or 10, 10, 20, 20; or 1, 2, 3, 1, 2, 3."""
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) < 2 or counts.min() < 2 or not is_whole(levels):
        return False
    # Among many columns of small counts, some are in order by chance.
    orders = lgamma(len(values) + 1) - sum(map(lgamma, counts + 1))
    numbered = levels[0] in (0, 1) and (np.diff(levels) == 1).all()
    in_order = (_is_sorted(values) and (numbered or np.ptp(counts) == 0)) or (numbered and _cycles(values))
    return bool(in_order and orders > np.log(20 * width))


def _is_sorted(values: Floats) -> bool:
    return bool((np.diff(values) >= 0).all())


def _cycles(values: Floats) -> bool:
    steps = np.diff(values)
    return bool(((steps == 1) | (values[1:] == values[0]) & (values[:-1] == values.max())).all())


def similar_labels(dataset: Dataset) -> list[Finding]:
    """A warning for each grouping whose labels differ only in form."""
    findings: list[Finding] = []
    for name, cells in dataset.groups.items():
        levels = cells.unique(maintain_order=True)
        plain = levels.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"[\s\u200b\ufeff]", "")
        spellings = pl.DataFrame({"plain": plain, "level": levels}).group_by("plain", maintain_order=True).all()
        alike = [words for words in spellings["level"].to_list() if len(words) > 1]
        if alike:
            findings.append(SimilarLabels(group=name, spellings=alike[:MOST_NAMED]))
    return findings
